"""A project that was edited by hand works, or gets a message. It never ends in a traceback."""

import json
import sys
from functools import reduce
from operator import getitem
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dimred_core.cli import main
from dimred_core.methods.registry import all_methods
from dimred_core.project.archive import FORMAT_VERSION, open_project
from dimred_core.stored import tag_of

STORED = Path(__file__).with_name("stored")
RESULT = ("fitted", 0, "result")


@pytest.fixture(scope="module", params=[1, FORMAT_VERSION])
def saved(request, tmp_path_factory):
    if request.param == 1:
        return STORED / "format-1-command.dimred"
    out = tmp_path_factory.mktemp("saved")
    assert main(["run", "sample:wine", "--seeds", "2", "--out", str(out)]) == 0
    return out / "project.dimred"


def manifest_of(path):
    with ZipFile(path) as zipped:
        return json.loads(zipped.read("project.json"))


def edited(saved, folder, path, value):
    manifest = manifest_of(saved)
    reduce(getitem, path[:-1], manifest["project"])[path[-1]] = value
    with ZipFile(saved) as old, ZipFile(folder / "edited.dimred", "w") as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "project.json" else old.read(name))
    return str(folder / "edited.dimred")


def statuses(project, folder):
    words = (project, "sample:wine", "--out", str(folder / "out"))
    return {main([command, *words]) for command in ("apply", "replay")}


def choices(section, **values):
    return {"$map": [[section, {"$map": [list(item) for item in values.items()]}]]}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ((*RESULT, "model"), None),
        ((*RESULT, "method"), "tsne"),
        ((*RESULT, "method"), "pcb"),
        ((*RESULT, "requested", "k"), 0),
        ((*RESULT, "columns"), ["ash"]),
        ((*RESULT, "preparer", "numbers"), []),
        ((*RESULT, "model", "weights"), {"$array": "parts/0.npy"}),
        ((*RESULT, "model", "$class"), "os.system"),
        ((*RESULT, "surprise"), 1),
        (("fitted", 0, "baseline", "columns"), ["ash"]),
        (("fitted", 0, "seeds"), 0),
        (("fitted",), "all"),
        (("recipe", "choices"), choices("map", seeds=0)),
        (("recipe", "choices"), choices("pca", kay=2)),
    ],
    ids=str,
)
def test_an_edit_that_breaks_it_gets_a_message(saved, path, value, tmp_path, capsys):
    assert statuses(edited(saved, tmp_path, path, value), tmp_path) == {2}
    assert "damaged" in capsys.readouterr().err


def places(node, path=()):
    """Every place in a manifest, of long lists the first alone."""
    yield path
    parts = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node[:2] if isinstance(node, list) else ())
    )
    for key, part in parts:
        yield from places(part, (*path, key))


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_no_edit_ends_in_a_traceback(saved, tmp_path, data):
    path = data.draw(st.sampled_from(list(places(manifest_of(saved)["project"]))[1:]))
    value = data.draw(st.sampled_from([None, 0, -1, "x", [], True, {"$array": "parts/1.npy"}]))
    assert statuses(edited(saved, tmp_path, path, value), tmp_path) <= {0, 1, 2}


def test_a_file_cannot_have_a_module_imported(saved, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "dimred_core.workers.warming", raising=False)
    project = edited(saved, tmp_path, ("$class",), "workers.warming.Warming")
    with pytest.raises(ValueError, match="does not know"):
        open_project(Path(project))
    assert "dimred_core.workers.warming" not in sys.modules


def test_a_methods_settings_are_saved_under_its_name():
    assert [method.name for method in all_methods() if tag_of(method.settings) != method.name] == []

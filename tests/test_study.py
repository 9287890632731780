import gc
import json
import os
import pydoc
import shlex
import subprocess
import sys
import weakref
from contextlib import suppress

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array

import dimred_core as dr
from dimred_core import study as study_module
from dimred_core.cli import main
from dimred_core.methods.registry import NAMES, all_methods
from dimred_core.project.options import options_of, qualified, sections_of, with_options
from dimred_core.project.reproduce import quoted
from tests.support import EVERY_CHOICE, REFERENCE_DATA, ROOT, customers, study_of_its_kind

ANALYSES = list(dr.Study.declared())
SECTIONS = sections_of(dr.Study.declared().values())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    customers().to_csv(folder / "my customers.csv", index=False, sep=";")
    return folder


@pytest.fixture
def study(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return dr.Study("my customers.csv", **EVERY_CHOICE)


def written(folder):
    return json.loads((folder / "result.json").read_text())


def keys_of(analysis, result):
    """An analysis's part of what `run` or `review` wrote."""
    wanted = analysis.result_keys()
    found = result | result.get("results", {}).get(getattr(analysis, "method", None), {})
    return {key: (result if analysis.is_nested else found)[key] for key in wanted}, wanted


@pytest.mark.parametrize("name", ANALYSES)
def test_both_forms_of_reproduce_give_the_same_numbers(study, folder, name):
    analysis = getattr(study_of_its_kind(name) or study, name)
    command, python = analysis.reproduce()
    assert main(shlex.split(command)[1:]) == 0
    found, wanted = keys_of(analysis, written(folder / "results"))
    assert found == wanted
    exec(python, namespace := {})
    assert getattr(namespace["study"], name).summary() == analysis.summary()


@pytest.mark.parametrize("name", ["components", "map", "prediction"])
def test_reproduce_keeps_the_folds_that_change_the_answer(study, folder, name):
    assert main(shlex.split(study.reproduce(name)[0])[1:]) == 0
    by_customer = written(folder / "results")["prediction"]["all_columns"]
    assert by_customer == study.prediction.summary()["all_columns"]
    assert by_customer != study.replace(group_column="none").prediction.summary()["all_columns"]


def test_run_review_and_python_predict_with_the_same_method(tmp_path):
    flags = ["sample:wine", "--method", "svd", "--k", "3", "--target", "cultivar"]
    wanted = dr.Study("sample:wine", method="svd", k=3, target="cultivar").prediction.summary()
    assert wanted["enough_k"] == 2
    for command in ("run", "review"):
        assert main([command, *flags, "--out", str(tmp_path / command)]) == 0
        assert written(tmp_path / command)["prediction"] == wanted


def values_for(parameter):
    if parameter.choices:
        return st.sampled_from(list(parameter.choices))
    if parameter.kind in (int, float):
        low = parameter.low or 0
        return st.integers(int(np.ceil(low)), int(parameter.high or low + 50))
    words = st.text("ab -'", min_size=1)
    return {bool: st.booleans(), str: words, tuple: st.lists(words, min_size=1)}[parameter.kind]


EXACT = {name: p for cls in SECTIONS for name, p in cls.parameters().items()} | {
    qualified(method.name, name): parameter
    for method in all_methods()
    for name, parameter in method.settings.parameters().items()
}


@given(st.fixed_dictionaries({}, optional={name: values_for(p) for name, p in EXACT.items()}))
def test_any_recipe_comes_back_from_its_options(options):
    recipe = dr.Recipe()
    for name, value in options.items():
        with suppress(dr.DimredError):  # Some text must be a rule's name, say.
            recipe = with_options(recipe, {name: value}, SECTIONS, ())
    assert with_options(dr.Recipe(), options_of(recipe, SECTIONS, NAMES), SECTIONS, ()) == recipe


def test_no_two_settings_share_a_name():
    names = [name for cls in SECTIONS for name in cls.parameters()]
    plain = {name for method in all_methods() for name in method.settings.parameters()}
    assert len({*names, *plain}) == len(names) + len(plain)


@given(st.text(min_size=1).filter(lambda word: "\0" not in word))
def test_a_shell_reads_a_quoted_word_as_it_was(word):
    assert shlex.split(quoted(word)) == [word]


def test_quoting_is_the_same_on_windows_wherever_it_can_be():
    assert [quoted(x) for x in ("a.csv", "my file.csv", "a,b", "it's > 1")] == [
        "a.csv",
        '"my file.csv"',
        '"a,b"',
        '"it\'s > 1"',
    ]


def test_a_plain_name_reaches_the_methods_that_can_take_its_value():
    study = dr.Study("sample:wine", rotation="geomin_obl", k=3, seed=4, tsne_seed=5)
    assert [study.method_settings(x).rotation for x in ("efa", "pca")] == ["geomin_obl", "none"]
    assert [study.method_settings(x).k for x in ("pca", "efa", "tsne")] == [3, 3, 2]
    assert [study.method_settings(x).seed for x in ("efa", "umap", "tsne")] == [4, 4, 5]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"perplexty": 5}, "perplexty"),
        ({"metric": "gower"}, "metric must be"),
        ({"seeds": 0}, "seeds must be"),
        ({"method": "pcb"}, "pcb"),
        ({"also": "comparison"}, "no analysis called comparison"),
    ],
)
def test_a_bad_choice_is_refused_at_once(options, named):
    with pytest.raises(dr.DimredError, match=named):
        dr.Study("sample:wine", **options)


def test_a_question_that_does_not_apply_says_why():
    with pytest.raises(dr.DimredError, match="Choose a target"):
        dr.Study("sample:wine").prediction.summary()
    assert "Choose a target" in repr(dr.Study("sample:wine").prediction)
    cities = dr.Study(REFERENCE_DATA / "eurodist.csv")
    assert cities.map.method == "mds"
    with pytest.raises(dr.DimredError, match="matrix"):
        cities.components.summary()


def test_new_rows_get_the_advised_dimensions_whatever_was_looked_at_first():
    placed = dr.Study("sample:wine").place("sample:wine")
    assert list(placed.filter(like="dim")) == ["dim1", "dim2", "dim3"]
    assert list(dr.Study("sample:wine", k=2).place("sample:wine").filter(like="dim"))[-1] == "dim2"


def test_a_study_never_changes_and_a_new_one_repeats_no_work(study):
    with pytest.raises(AttributeError, match="replace"):
        study.recipe = dr.Recipe()
    frame = study.table.frame
    frame["use1"] = 0.0
    assert study.table.frame["use1"].any()
    before = study.map.result
    loadings = study.components.tables["Component loadings"]
    loadings.iloc[:] = 0
    study.components.summary()["loadings"].clear()
    assert study.components.tables["Component loadings"].any(axis=None)
    assert study.components.summary()["loadings"]

    other = study.replace(folds=3)
    assert (study.prediction.settings.folds, other.prediction.settings.folds) == (4, 3)
    assert np.shares_memory(other.map.result.points, before.points)
    assert study.replace(perplexity=9).map.result.settings.perplexity == 9


def test_a_discarded_study_is_freed_at_once():
    study = dr.Study("sample:wine")
    assert study.components.findings and study.components is study.components
    alive = weakref.ref(study)
    gc.disable()
    try:
        del study
        assert alive() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("name", [*ANALYSES, "review"])
def test_each_outcome_has_findings_tables_and_figures_and_shows_itself(study, name):
    outcome = getattr(study_of_its_kind(name) or study, name)
    assert all(finding.code and finding.text for finding in outcome.findings)
    assert all(note.code for note in outcome.notes)
    assert {type(table) for table in outcome.tables.values()} == {pd.DataFrame}
    assert {type(figure) for figure in outcome.figures.values()} == {go.Figure}
    assert outcome.findings[0].text in repr(outcome)
    assert "<b>" not in outcome._repr_html_()
    json.dumps(outcome.summary(), allow_nan=False)


def test_a_notebook_gets_the_words_and_then_the_figures(study):
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output

    shell = InteractiveShell.instance()
    try:
        with capture_output() as shown:
            shell.display_formatter.format(study.components)
    finally:
        InteractiveShell.clear_instance()
    assert "Keep 3 components" in shown.outputs[0].data["text/plain"]
    assert len(shown.outputs) > 1


def test_membership_is_under_the_inputs_index():
    frame = dr.load("sample:wine").frame.set_axis([f"wine {at}" for at in range(178)])
    membership = dr.Study(frame, where="alcohol > 12").groups.membership
    assert list(membership.index) == list(frame.index[frame["alcohol"] > 12])
    assert {"group", "group_name", "verdict"} <= set(membership)


def test_a_saved_study_places_rows_as_apply_does(study, folder):
    study.save("work.dimred")
    assert main(["apply", "work.dimred", "my customers.csv", "--out", "placed"]) == 0
    placed, applied = dr.open("work.dimred").place("my customers.csv"), "placed/coordinates.csv"
    assert placed.to_csv(index=False) == (folder / applied).read_text()
    pd.testing.assert_frame_equal(study.place("my customers.csv"), placed)
    assert dr.open("work.dimred").study().recipe == study.recipe
    assert main(["replay", "work.dimred", "my customers.csv", "--out", "again"]) == 0


@pytest.mark.parametrize(
    "data",
    [
        customers(),
        np.random.default_rng(0).normal(size=(40, 4)),
        random_array((60, 30), density=0.3, rng=0),
        pd.read_csv(REFERENCE_DATA / "eurodist.csv", index_col=0),
    ],
    ids=["frame", "array", "sparse", "matrix"],
)
def test_data_in_memory_is_saved_too(data, tmp_path):
    study = dr.Study(data, seeds=1)
    study.save(tmp_path / "work.dimred")
    again = dr.open(tmp_path / "work.dimred").study()
    assert np.array_equal(again.map.result.points, study.map.result.points)


def test_a_file_that_changes_after_it_was_read_is_not_what_is_saved(tmp_path):
    customers().to_csv(path := tmp_path / "c.csv", index=False)
    study = dr.Study(path, seeds=1)
    customers().head(50).to_csv(path, index=False)
    study.save(tmp_path / "work.dimred")
    assert len(dr.open(tmp_path / "work.dimred").study().table.frame) == len(customers())


def test_the_public_names_can_be_found_and_are_typed(tmp_path):
    assert {"Study", "fit", "load", "open", "Reducer"} <= set(dir(dr))
    assert "class Study" in pydoc.plain(pydoc.render_doc(dr))
    assert all(getattr(dr, name).__doc__ for name in dr.__all__)
    assert {*ANALYSES, "cfa", "report", "save"} <= set(dir(study_module.Study))
    assert (ROOT / "dimred_core" / "py.typed").exists()
    (tmp_path / "use.py").write_text(
        "import dimred_core as dr\nreveal_type(dr.Study('x').components.suggested_k)\ndr.Studdy\n"
    )
    options = ["--ignore-missing-imports", "--cache-dir", ROOT / ".mypy_cache"]
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", *options, tmp_path / "use.py"],
        cwd=ROOT,
        env=os.environ | {"MYPYPATH": str(ROOT)},
        capture_output=True,
        text=True,
    ).stdout
    assert 'Revealed type is "' in checked and 'int"' in checked
    assert 'has no attribute "Studdy"' in checked

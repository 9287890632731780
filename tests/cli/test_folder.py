"""A folder holds one whole run, and Dimred replaces only files that it wrote."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from dimred_core.cli import folder as folders
from dimred_core.cli import main, output
from dimred_core.study import Study
from tests.support import REFERENCE_DATA, ROOT

ARRESTS, PUPILS = (str(REFERENCE_DATA / name) for name in ("usarrests.csv", "holzinger.csv"))
PLAIN = {"coordinates.csv", "project.dimred", "result.json"}


def dimred(*words):
    return main(list(map(str, words)))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("first", "extra"),
    [
        (["run", ARRESTS, "--seeds", "2"], "groups.csv"),
        (["review", ARRESTS, "--method", "pca"], "report.html"),
        (
            ["cfa", PUPILS, "--model", "f =~ x1 + x2 + x3 + x4", "--group", "school"],
            "invariance.csv",
        ),
    ],
)
def test_a_second_run_leaves_nothing_of_the_first_but_the_users_own(first, extra, tmp_path):
    assert dimred(*first, "--out", tmp_path) == 0
    assert extra in contents(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert dimred("run", ARRESTS, "--out", tmp_path) == 0
    assert contents(tmp_path).keys() == PLAIN | {"notes.txt"}


@pytest.mark.parametrize("name", ["groups.csv", "coordinates.csv", "result.json"])
def test_the_users_own_file_is_never_replaced(name, tmp_path, capsys):
    (tmp_path / name).write_text("mine")
    assert dimred("run", ARRESTS, "--seeds", "2", "--out", tmp_path) == 2
    assert name in capsys.readouterr().err
    assert contents(tmp_path) == {name: b"mine"}


def test_a_file_that_the_user_has_changed_is_theirs(tmp_path):
    assert dimred("run", ARRESTS, "--seeds", "2", "--out", tmp_path) == 0
    (tmp_path / "groups.csv").write_text("with my remarks")
    assert dimred("run", ARRESTS, "--seeds", "2", "--out", tmp_path) == 2
    assert dimred("run", ARRESTS, "--out", tmp_path) == 0
    assert (tmp_path / "groups.csv").read_text() == "with my remarks"


def test_a_list_of_files_cannot_reach_out_of_its_folder(tmp_path):
    (precious := tmp_path / "precious.csv").write_text("mine")
    (out := tmp_path / "out").mkdir()
    listed = {"findings": [], "files": {"../precious.csv": folders._digest(precious)}}
    (out / "result.json").write_text(json.dumps(listed))
    assert dimred("run", ARRESTS, "--out", out) == 0
    assert precious.exists()


def test_a_folder_from_before_files_were_listed_can_be_used_again(tmp_path):
    assert dimred("run", ARRESTS, "--seeds", "2", "--out", tmp_path) == 0
    result = json.loads((tmp_path / "result.json").read_text())
    del result["files"]
    (tmp_path / "result.json").write_text(json.dumps(result))
    assert dimred("run", ARRESTS, "--out", tmp_path) == 0
    assert contents(tmp_path).keys() == PLAIN


@pytest.mark.parametrize("failing", ["writing", "moving"])
def test_a_failed_write_leaves_the_run_before_whole(failing, tmp_path, monkeypatch):
    assert dimred("run", ARRESTS, "--seeds", "2", "--out", tmp_path) == 0
    before, move = contents(tmp_path), folders.Path.replace

    def full(*_):
        raise OSError(28, "No space left on device")

    def full_at_the_last(source, target):
        is_last = target == tmp_path / "result.json" and source.parent.name == "new"
        return full() if is_last else move(source, target)

    if failing == "writing":
        monkeypatch.setattr(output, "write_archive", full)
    else:
        monkeypatch.setattr(folders.Path, "replace", full_at_the_last)
    assert dimred("run", ARRESTS, "--k", "3", "--out", tmp_path) == 2
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["apply", "replay"])
def test_a_projects_own_folder_is_not_written_over(command, tmp_path):
    assert dimred("run", ARRESTS, "--out", tmp_path) == 0
    before = contents(tmp_path)
    assert dimred(command, tmp_path / "project.dimred", ARRESTS, "--out", tmp_path) == 2
    assert contents(tmp_path) == before


@pytest.mark.parametrize("spelling", ["~/d/coordinates.csv", "link.csv", "d/../d/coordinates.csv"])
def test_the_input_is_known_however_it_is_spelled(spelling, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert dimred("run", ARRESTS, "--out", "d") == 0
    os.link("d/coordinates.csv", "link.csv")
    before = contents(tmp_path / "d")
    assert dimred("run", spelling, "--out", "d") == 2
    assert contents(tmp_path / "d") == before


def test_a_folder_that_cannot_be_written_is_found_before_any_work(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setattr(Study, "__init__", lambda *_: pytest.fail("The work began."))
    assert dimred("run", ARRESTS, "--out", tmp_path / "file" / "out") == 2
    assert "Nothing can be written" in capsys.readouterr().err


def test_a_model_file_past_the_limit_is_not_read(tmp_path, capsys):
    with (path := tmp_path / "model.txt").open("wb") as file:
        file.truncate(2**33)
    assert dimred("cfa", PUPILS, "--model", path, "--out", tmp_path / "out") == 2
    assert "over 1 MB" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without telling it.")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP"])
def test_a_chunked_run_that_is_ended_leaves_no_copy_of_the_data(ending, tmp_path):
    block = pd.DataFrame(np.random.default_rng(0).normal(size=(2_000, 20)).round(4))
    text = block.add_prefix("x").to_csv(index=False)
    (tmp_path / "big.csv").write_text(text + text.partition("\n")[2] * 150)
    command = [sys.executable, "-m", "dimred_core.cli", "run", "big.csv", "--chunked"]
    with subprocess.Popen(
        [*command, "--out", "out"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        while not any(tmp_path.glob("out/.dimred-*/*/column-*")) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(getattr(signal, ending))
    assert process.returncode == 128 + getattr(signal, ending)
    assert [file.name for file in tmp_path.iterdir()] == ["big.csv"]

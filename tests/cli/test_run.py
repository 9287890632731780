import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.project.archive import open_project
from tests.support import REFERENCE_DATA, ROOT, expected

ARRESTS = str(REFERENCE_DATA / "usarrests.csv")


def run(out, *arguments):
    assert main(["run", *arguments, "--out", str(out)]) == 0
    strict = {"parse_constant": pytest.fail}
    return json.loads((out / "result.json").read_text(), **strict), pd.read_csv(
        out / "coordinates.csv"
    )


def test_pca_writes_what_r_gives(tmp_path):
    summary, coordinates = run(tmp_path, ARRESTS, "--method", "pca", "--k", "4")
    from_r = expected("usarrests_pca")["scaled"]
    assert summary["eigenvalues"] == pytest.approx(from_r["eigenvalues"])
    assert np.array(summary["loadings"]) == pytest.approx(np.array(from_r["correlation_loadings"]))
    assert summary["rows"] == {"read": 50, "used": 50}
    assert list(coordinates) == ["row", "state", "dim1", "dim2", "dim3", "dim4"]
    assert coordinates.iloc[:5, 2:].to_numpy() == pytest.approx(np.array(from_r["first_scores"]))


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_seeds_bring_verdicts_and_the_first_map_is_the_one_python_gives(method, tmp_path):
    summary, coordinates = run(tmp_path, "sample:wine", "--method", method, "--seeds", "5")
    assert sum(group["verdict"] == "holds" for group in summary["groups"]) >= 2
    assert 0.5 < summary["neighbors_kept"] < 0.8
    same = dr.fit("sample:wine", method).coordinates.to_numpy()
    assert coordinates[["dim1", "dim2"]].to_numpy() == pytest.approx(same, rel=1e-6)
    assert len(pd.read_csv(tmp_path / "groups.csv")) == 178


def test_a_label_is_checked_and_a_target_predicted_and_neither_is_an_input(tmp_path):
    frame = dr.load("sample:wine").frame.assign(strong=lambda wine: (wine.alcohol > 13) * 1)
    frame.loc[3, "cultivar"] = "Cultivar C"
    frame.drop(columns="alcohol").to_csv(tmp_path / "wine.csv", index=False)
    options = ["--label", "cultivar", "--target", "strong"]
    summary, _ = run(tmp_path, str(tmp_path / "wine.csv"), *options)
    assert 3 in summary["suspect_rows"]
    assert summary["prediction"]["all_columns"] > 0.8
    assert not {"cultivar", "strong"} & set(summary["columns"])


def test_rows_keep_their_numbers_when_others_are_dropped(tmp_path):
    summary, coordinates = run(tmp_path, str(REFERENCE_DATA / "bfi.csv"), "--missing", "drop")
    complete = pd.read_csv(REFERENCE_DATA / "bfi.csv")[summary["columns"]].dropna().index
    assert list(coordinates["row"]) == list(complete)


def test_a_flag_of_another_method_is_reported(tmp_path):
    summary, _ = run(tmp_path, ARRESTS, "--perplexity", "5", "--seed", "3")
    assert [note["text"] for note in summary["notes"] if "ignored" in note["text"]] == [
        "--perplexity was ignored, because PCA has no such setting."
    ]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["nowhere.csv"], "nowhere.csv"),
        (["sample:wines"], "wine"),
        ([ARRESTS, "--method", "pcb"], "pcb"),
        ([ARRESTS, "--k", "0"], "k must be"),
        ([ARRESTS, "--seeds", "0"], "seeds must be"),
        ([ARRESTS, "--method", "tsne", "--perplexity", "nan"], "perplexity must be"),
        ([ARRESTS, "--columns", "Murdr"], "Murder"),
        ([ARRESTS, "--method", "tsne", "--chunked"], "Only PCA"),
        ([str(REFERENCE_DATA), "--with-data"], "not a folder"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_writes_nothing(arguments, named, tmp_path, capsys):
    assert main(["run", *arguments, "--out", str(tmp_path / "out")]) == 2
    assert named in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_project_holds_the_file_only_when_asked_to(tmp_path):
    run(tmp_path, ARRESTS)
    bare = open_project(tmp_path / "project.dimred")
    assert bare.source is None
    assert not bare.model().baseline.keeps_rows
    run(tmp_path, ARRESTS, "--with-data")
    assert open_project(tmp_path / "project.dimred").source.content == Path(ARRESTS).read_bytes()


def test_the_input_is_never_overwritten(tmp_path):
    run(tmp_path, ARRESTS)
    before = (tmp_path / "coordinates.csv").read_bytes()
    assert main(["run", str(tmp_path / "coordinates.csv"), "--out", str(tmp_path)]) == 2
    assert (tmp_path / "coordinates.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pandas", "streamlit"}),
        (["run", ARRESTS, "--out", "out"], {"numba", "umap", "sklearn", "plotly", "streamlit"}),
    ],
)
def test_a_command_imports_no_more_than_it_needs(arguments, unwanted, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "dimred_core.cli", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "argparse" in imported
    assert not imported & unwanted


def test_an_error_cannot_steer_the_terminal(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("a\x1b[2Jb,c\n1,2\n3,5\n4,4\n")
    assert (
        main(["run", str(tmp_path / "t.csv"), "--label", "zzz", "--out", str(tmp_path / "o")]) == 2
    )
    assert "a [2Jb" in capsys.readouterr().err

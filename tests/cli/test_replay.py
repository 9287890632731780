import json
from dataclasses import replace

import pandas as pd
import pytest

from dimred_core.cache import STORE
from dimred_core.cli import main
from dimred_core.project.archive import open_project, save_project
from tests.support import REFERENCE_DATA, ROOT

ARRESTS = REFERENCE_DATA / "usarrests.csv"


def replay(tmp_path, file, *options):
    assert main(["run", str(ARRESTS), *options, "--out", str(tmp_path)]) == 0
    STORE.clear()
    status = main(
        ["replay", str(tmp_path / "project.dimred"), str(file), "--out", str(tmp_path / "again")]
    )
    return status, json.loads((tmp_path / "again" / "result.json").read_text())["replay"]


@pytest.mark.parametrize(
    "options",
    [
        ["--scaling", "robust", "--exclude", "Rape", "--target", "UrbanPop"],
        ["--method", "tsne", "--perplexity", "7", "--seed", "4", "--seeds", "3"],
        ["--chunked"],
    ],
)
def test_the_same_file_matches(options, tmp_path):
    matches = {"data_matches": True, "result_matches": True, "differences": {}}
    assert replay(tmp_path, ARRESTS, *options) == (0, matches)


@pytest.mark.parametrize("options", [[], ["--chunked"]])
def test_one_changed_cell_is_found_and_what_it_moved_is_named(options, tmp_path, capsys):
    frame = pd.read_csv(ARRESTS)
    frame.loc[7, "Murder"] += 0.1
    frame.to_csv(tmp_path / "changed.csv", index=False)
    status, verdict = replay(tmp_path, tmp_path / "changed.csv", *options)
    assert (status, verdict["data_matches"]) == (1, False)
    assert {"coordinates", "eigenvalues"} <= set(verdict["differences"]["pca"])
    said = capsys.readouterr().out
    assert "The pca result differs in coordinates" in said
    assert "method has changed" not in said


def test_a_changed_label_is_other_data_with_the_same_result(tmp_path):
    (tmp_path / "renamed.csv").write_text(ARRESTS.read_text().replace("Alabama", "AL"))
    status, verdict = replay(tmp_path, tmp_path / "renamed.csv")
    assert (status, verdict["data_matches"], verdict["result_matches"]) == (0, False, True)


def test_a_map_from_before_the_method_changed_is_said_to_differ_for_that_reason(tmp_path, capsys):
    old = open_project(ROOT / "tests" / "project" / "stored" / "format-2.dimred")
    fitted = tuple(one for one in old.fitted if one.result.method in ("svd", "tsne"))
    save_project(replace(old, fitted=fitted), tmp_path / "old.dimred")
    (tmp_path / "stored.csv").write_bytes(old.source.content)
    files = [str(tmp_path / name) for name in ("old.dimred", "stored.csv")]
    assert main(["replay", *files, "--out", str(tmp_path / "again")]) == 1
    said = " ".join(capsys.readouterr().out.split())
    assert "This file matches the data" in said
    assert "tsne method has changed" in said
    assert "svd method has changed" not in said

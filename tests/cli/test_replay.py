import json

import pandas as pd
import pytest

from dimred_core.cache import STORE
from dimred_core.cli import main
from tests.support import REFERENCE_DATA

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
    assert "The pca result differs in coordinates" in capsys.readouterr().out


def test_a_changed_label_is_other_data_with_the_same_result(tmp_path):
    (tmp_path / "renamed.csv").write_text(ARRESTS.read_text().replace("Alabama", "AL"))
    status, verdict = replay(tmp_path, tmp_path / "renamed.csv")
    assert (status, verdict["data_matches"], verdict["result_matches"]) == (0, False, True)

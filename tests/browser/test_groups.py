from io import BytesIO

import numpy as np
import pandas as pd

from benchmarks.group_tables import planted


def test_groups_are_judged_named_and_exported_and_labels_checked(app, tmp_path):
    values, truth = planted(np.random.default_rng(0), 400, 5, "unequal", 10)
    kinds = np.array(["ash", "birch", "cedar", "elm"])[truth]
    wrong = np.flatnonzero(truth == 0)[0]
    kinds[wrong] = "birch"
    frame = pd.DataFrame(values, columns=list("abcde")).assign(kind=kinds)
    frame.to_csv(tmp_path / "trees.csv", index=False)
    app.upload(tmp_path / "trees.csv")
    app.go("Groups")
    assert app.finding().startswith("All 4 groups hold.")
    assert "The groups differ in kind" in app.text()

    app.choose("Look at", "Group 2")
    app.type("Name this group", "*Tall* <trees>")
    assert "*Tall* <trees> (100 rows) holds" in app.text()
    members = pd.read_csv(BytesIO(app.download("This group's members")))
    assert members["row"].tolist() == np.flatnonzero(truth == 1).tolist()
    assert set(members["group_name"]) == {"*Tall* <trees>"}

    app.tab("Label check")
    suspects = pd.read_csv(BytesIO(app.download("Every suspect row")))
    assert suspects[["row", "likely_label"]].to_numpy().tolist() == [[wrong, "ash"]]
    app.tab("Components and factors")
    assert "Groups on the components" in app.text()


def test_noise_has_no_groups_to_describe(app, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 20))).add_prefix("x")
    noise.to_csv(tmp_path / "noise.csv", index=False)
    app.upload(tmp_path / "noise.csv")
    app.go("Groups")
    assert app.finding().startswith("No groups")
    assert "Name this group" not in app.text()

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

    app.choose("Look at", "2. ")
    app.type("Name this group", "*Tall* <trees>")
    assert "“*Tall* <trees>” (100 rows) holds" in app.text()
    members = pd.read_csv(BytesIO(app.download("This group's members")))
    assert members["row"].tolist() == np.flatnonzero(truth == 1).tolist()
    assert set(members["group_name"]) == {"*Tall* <trees>"}

    app.tab("Label check")
    assert "All 4 classes of kind stand apart" in app.text()
    suspects = pd.read_csv(BytesIO(app.download("Every suspect row")))
    assert suspects[["row", "likely_label"]].to_numpy().tolist() == [[wrong, "ash"]]
    app.tab("Components and factors")
    assert "Groups on the components" in app.text()


def test_noise_has_no_groups_to_describe(app, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 20))).add_prefix("x")
    noise.to_csv(tmp_path / "noise.csv", index=False)
    app.upload(tmp_path / "noise.csv")
    app.go("Groups")
    assert app.finding().startswith("No separate groups could be shown")
    assert "Name this group" not in app.text()
    app.slide("Number of groups", 2)
    assert app.finding().startswith("Of these 3 groups")
    assert pd.read_csv(BytesIO(app.download("Every row with its group")))["group"].nunique() == 3


def test_groups_are_split_merged_and_drawn_by_hand(app, tmp_path):
    values, _ = planted(np.random.default_rng(0), 400, 5, "unequal", 10)
    pd.DataFrame(values, columns=list("abcde")).to_csv(tmp_path / "trees.csv", index=False)
    app.upload(tmp_path / "trees.csv")
    app.go("Groups")
    app.page.get_by_role("button", name="Merge with").click()
    with app.acting() as page:
        page.locator(".st-key-merge-with-2 button").filter(visible=True).click()
    assert app.finding().startswith("All 3 groups hold.")
    assert "(320 rows) holds" in app.text()
    app.click("Split in two")
    assert app.finding().startswith("All 4 groups hold.")
    app.click("Discard my 2 edits")

    app.go("Map")
    largest = max(app.traces("map"), key=lambda trace: len(trace["x"]))
    x, y = np.array(largest["x"]), np.array(largest["y"])
    left, right, low, high = x.min() - 0.1, np.median(x), y.min() - 0.1, y.max() + 0.1
    app.lasso("map", [(left, low), (right, low), (right, high), (left, high)])
    app.click("Make these a group")
    assert app.finding().startswith("Of these 5 groups, 3 hold")

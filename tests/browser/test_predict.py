from io import BytesIO

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.data.dependence import RowSettings
from tests.support import REFERENCE_DATA


def shops(rows, seed):
    rng = np.random.default_rng(seed)
    size = rng.normal(size=(rows, 1))
    frame = pd.DataFrame((size + 0.6 * rng.normal(size=(rows, 6))).round(3)).add_prefix("sales_")
    return frame.assign(
        closed=np.where(size[:, 0] + rng.normal(size=rows) < 0, "closed", "open"),
        side=rng.choice(["east", "west"], rows),
    )


@pytest.fixture
def saved(tmp_path):
    def save(frame, name):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def test_from_choosing_a_target_to_a_model_without_its_leak(app, saved):
    frame = shops(300, 0)
    app.upload(saved(frame.assign(refund=(frame.closed == "closed") * 25.5), "shops.csv"))
    app.go("Predict")
    app.choose("Target", "closed")
    assert "refund gives closed away" in app.finding()
    app.click("Leave out refund")
    assert "1 component does about as well as all of the columns" in app.finding()
    (line,) = [trace for trace in app.traces("prediction") if trace["name"] == "Components"]
    assert line["x"] == [1, 2, 3, 4, 5, 6]

    app.tab("Proxies")
    app.choose("Protected attribute", "side")
    assert "cannot recover side" in app.text()
    app.choose("Target", "side")
    assert "Nothing here predicts side" in app.finding()

    app.choose("Target", "sales_0")
    app.page.get_by_text("More settings").click()
    app.choose("The target holds", "An amount")
    app.choose(RowSettings.parameters()["group_column"].label, "side")
    app.choose("Target", "side")
    assert "Nothing here predicts side" in app.finding() and "AUC" in app.finding()
    assert "Kept out of the inputs: sales_0" in app.page.get_by_test_id("stSidebar").inner_text()


def test_new_rows_are_drawn_checked_and_downloaded(app, saved):
    old, new = saved(shops(300, 0), "shops.csv"), shops(80, 1)
    app.upload(old)
    app.go("Predict")
    app.click("see where new rows fall")
    app.choose("Place them with", "PCA")
    app.upload(saved(new.drop(columns="sales_4"), "short.csv"))
    assert "needs: sales_4" in app.text()

    new["sales_2"] += 1.5
    new.loc[9, "sales_0"] = 60
    app.upload(saved(new, "new.csv"))
    app.visit(app.page.url)
    assert "The 80 new rows have shifted, in sales_2." in app.finding()
    assert sum(len(trace["x"]) for trace in app.traces("new-rows")) == 380
    placed = pd.read_csv(BytesIO(app.download("Download the new rows")))
    np.testing.assert_allclose(placed[["dim1", "dim2"]], dr.fit(old).transform(new))
    assert placed["unusual"][9]
    app.tab("Unusual rows")
    assert pd.read_csv(BytesIO(app.download(f"Download {placed.unusual.sum()} row")))["row"][0] == 9
    app.tab("Checks")
    assert "at most 5%" in app.text()


def test_a_project_without_its_data_places_new_rows(app, saved, tmp_path):
    assert main(["run", str(saved(shops(300, 0), "shops.csv")), "--out", str(tmp_path)]) == 0
    app.upload(tmp_path / "project.dimred")
    app.go("Predict")
    app.upload(saved(shops(80, 1), "new.csv"))
    assert "no sign of a shift in the 80 new rows" in app.finding()


def test_a_matrix_is_pointed_to_the_map(app):
    app.upload(REFERENCE_DATA / "eurodist.csv")
    app.go("Predict")
    assert "This file is a matrix" in app.text()

"""From a Parquet column of vectors to suspect labels, a saved project and new rows."""

import json
from io import BytesIO

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from dimred_core.cli import main


def test_the_whole_job(app, tmp_path):
    digits = load_digits()
    some = np.flatnonzero(np.isin(digits.target, [0, 4, 6, 7]))
    images = pd.DataFrame({"image": list(digits.data[some]), "label": digits.target[some]})
    images = images.sample(frac=1, random_state=0, ignore_index=True)
    wrong = images.index[images["label"] == 0][:5]
    images.loc[wrong, "label"] = 7
    images[:600].to_parquet(tmp_path / "images.parquet")
    images[600:].to_parquet(tmp_path / "new.parquet")

    app.upload(tmp_path / "images.parquet")
    app.go("Map")
    assert "hold" in app.finding()
    app.choose("Colour by", "label")
    zeros = next(trace for trace in app.traces("map") if trace["name"] == "0")
    (left, right), (low, high) = (np.array([min(zeros[a]) - 1, max(zeros[a]) + 1]) for a in "xy")
    app.lasso("map", [(left, low), (right, low), (right, high), (left, high)])
    assert set(wrong) <= set(pd.read_csv(BytesIO(app.download("rows")))["row"])

    app.go("Groups")
    app.tab("Label check")
    assert set(wrong) <= set(pd.read_csv(BytesIO(app.download("suspect")))["row"])

    app.go("Report")
    app.tab("Save the project")
    app.choose("Model that dimred apply uses unless told otherwise", "t-SNE")
    (tmp_path / "images.dimred").write_bytes(app.download("Download the project"))
    files = [str(tmp_path / name) for name in ("images.dimred", "new.parquet")]
    assert main(["apply", *files, "--out", str(tmp_path)]) == 0
    placed = json.loads((tmp_path / "result.json").read_text())
    assert (placed["method"], placed["drift"]["shifted"]) == ("tsne", False)

    app.go("Predict")
    with app.acting() as page:
        page.get_by_text("Place new rows").click()
    app.upload(tmp_path / "new.parquet")
    assert sum(len(trace["x"]) for trace in app.traces("new-rows")) == len(images)

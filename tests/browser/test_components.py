import io

import numpy as np
import pandas as pd

from tests.support import REFERENCE_DATA, expected


def test_components_are_counted_named_and_explored(app):
    app.open_sample("wine")
    app.go("Components")
    assert app.finding().startswith("Keep 3 components")
    assert "Chance" in [trace["name"] for trace in app.traces("scree")]
    assert "Every test agrees on 3 components" in app.text()

    app.slide("Components (k)", 1)
    app.type("Name for Component 1", "<b>Phenols</b>")
    assert "<b>Phenols</b> (36%)" in app.chart("scores").inner_text()
    loadings = pd.read_csv(io.BytesIO(app.download("Download CSV")), index_col=0)
    assert list(loadings) == ["<b>Phenols</b>", "Component 2", "Component 3", "Component 4"]

    app.click("Use the advised 3")
    charts = {
        "Top columns": "top-columns",
        "Biplot and circle": "circle",
        "Across groups": "across",
        "What is lost": "lost-columns",
    }
    for tab, key in charts.items():
        app.tab(tab)
        assert app.traces(key)


def test_an_upload_shows_the_variance_that_r_gives(app):
    app.upload(REFERENCE_DATA / "usarrests.csv")
    app.go("Components")
    app.choose("Scaling", "None")
    shares = app.traces("scree")[0]["y"]
    assert np.allclose(shares, expected("usarrests_pca")["unscaled"]["proportion"])

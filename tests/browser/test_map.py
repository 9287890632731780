"""From an upload to a checked map."""

from io import BytesIO

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_wine


@pytest.fixture
def wine_file(tmp_path):
    wine = load_wine(as_frame=True)
    wine.data.assign(kind=np.array(list("ABC"))[wine.target]).to_csv(
        tmp_path / "wine.csv", index=False
    )
    return tmp_path / "wine.csv"


def drawn(app, key):
    return sorted((x, y) for t in app.traces(key) for x, y in zip(t["x"], t["y"], strict=True))


def workers(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "dimred_core.workers.process" in child.cmdline()]


def test_an_upload_leads_to_a_scree_plot_loadings_five_seeds_and_a_summary(app, wine_file):
    app.upload(wine_file)
    assert "178 rows read, 178 used" in app.text()
    assert len(drawn(app, "first-picture")) == 178

    app.go("Components")
    expect(app.chart("scree")).to_contain_text("90%")
    expect(app.page.get_by_role("region", name="loadings")).to_be_visible()
    app.slide("Components (k)", 1)
    loadings = pd.read_csv(BytesIO(app.download("Download CSV")), index_col=0)
    assert loadings.shape == (13, 4)
    assert abs(loadings.loc["flavanoids"].iloc[0]) == pytest.approx(0.917, abs=1e-3)

    app.go("Map")
    assert {trace["type"] for trace in app.traces("map")} == {"scattergl"}
    for words in ("not measurements", "neighbours kept", "Noise twin"):
        assert words in app.text()
    app.enlarge("Noise twin")
    assert sum(len(trace["x"]) for trace in app.traces("twin")) == 2 * 178
    app.enlarge("Other seeds")
    assert len({trace["axis"] for trace in app.traces("seeds")}) == 5
    app.enlarge("Scores")
    for words in ("Neighbours kept", "Trustworthiness", "Continuity", "Large distances kept"):
        assert words in app.text()
    for words in ("Agreement between seeds", "Chance: 0.50"):
        assert words in app.text()
    app.click("Back to the map")

    maps = [drawn(app, "map")]
    for change in (
        lambda: app.slide("Perplexity", -1),
        lambda: app.choose("Scaling", "Robust"),
        lambda: app.choose("Method", "UMAP"),
        lambda: app.slide("Neighbours", 1),
        lambda: app.slide("Minimum distance", 1),
    ):
        change()
        assert drawn(app, "map") not in maps
        maps.append(drawn(app, "map"))
    app.slide("Seeds", -1)
    app.enlarge("Other seeds")
    assert len({trace["axis"] for trace in app.traces("seeds")}) == 4


def test_a_colour_change_and_a_page_switch_need_no_worker(app, server, wine_file):
    app.upload(wine_file)
    app.go("Map")
    app.slide("Perplexity", 2)
    before = drawn(app, "map")
    paused = workers(server)
    try:
        for worker in paused:
            worker.suspend()
        app.choose("Colour by", "kind")
        assert [trace["name"] for trace in app.traces("map")] == ["A", "B", "C"]
        app.choose("Colour by", "How faithfully placed")
        app.go("Overview")
        app.go("Map")
    finally:
        for worker in paused:
            worker.resume()
    assert drawn(app, "map") == before
    assert [worker.pid for worker in workers(server)] == [worker.pid for worker in paused]


def test_a_large_table_is_sampled_settles_in_view_and_survives_a_stop_and_a_crash(app, server):
    app.open_sample("subscribers")
    app.go("Map")
    assert "a random 10,000 of the 50,000 rows" in app.text()
    assert "10,000 rows are dots; the shading beneath is all 50,000" in app.text()
    expect(app.chart("map").locator(".imagelayer image")).to_have_count(1)
    app.type("Search the rows", "49999")
    assert "match" in app.text() and "Row 49999" in app.text()
    page = app.page
    app.slider("Perplexity").press("End")  # for a layout that lasts some seconds
    page.get_by_role("button", name="Map all rows", exact=True).click()
    expect(page.get_by_text("50,000 used")).to_be_visible()
    page.wait_for_function("document.querySelector('[data-chart=map][data-state=passing]')")
    page.get_by_role("button", name="Stop").first.click()
    expect(page.get_by_text("Stopped. Your data")).to_be_visible()

    for worker in workers(server):
        worker.suspend()  # so that the next job is surely unfinished when they are killed
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_role("button", name="Stop").first).to_be_visible()
    page.wait_for_timeout(2_000)
    for worker in workers(server):
        worker.kill()
    expect(page.get_by_text("A new one has taken its place")).to_be_visible()
    app.go("Overview")
    assert "Keep 0 components" in app.finding()


def test_a_lasso_selects_rows_on_every_panel_and_a_row_can_be_found(app, wine_file):
    app.upload(wine_file)
    app.go("Map")
    points = np.array(drawn(app, "map"))
    (left, low), (_, high) = points.min(axis=0) - 0.3, points.max(axis=0) + 0.3
    widest = np.diff(points[60:120, 0]).argmax() + 60
    cut = points[widest : widest + 2, 0].mean()
    app.lasso("map", [(left, low), (cut, low), (cut, high), (left, high)])
    selected = pd.read_csv(BytesIO(app.download("rows")))
    assert abs(len(selected) - (points[:, 0] < cut).sum()) <= 2
    assert f"{len(selected)} rows selected" in app.text()
    app.enlarge("Other seeds")
    highlighted = (
        app.chart("seeds")
        .locator(".js-plotly-plot")
        .evaluate("plot => plot.data.reduce((sum, trace) => sum + trace.selectedpoints.length, 0)")
    )
    assert highlighted == 5 * len(selected)

    app.click("Back to the map")
    app.type("Search the rows", "17")
    app.click("Neighbours of row 17")
    assert "16 rows selected" in app.text()
    assert app.download("SVG").startswith(b"<svg")
    assert app.download("PNG").startswith(b"\x89PNG")

"""Asking a map who its rows are: by click, lasso, search and drill."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

COMPLAINT = "The parcel came late and the box was wet through. " * 9 + "<b>Never</b> again, zebra."


@pytest.fixture
def shops(tmp_path):
    """Three far groups of 80. The first is two of 40, which lie much closer."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(240, 6)) + 40 * np.eye(6)[np.repeat([0, 1, 2], 80)]
    values[:40, 1:3] += 8
    frame = pd.DataFrame(values.round(2), columns=list("abcdef"))
    frame["region"] = np.tile(["north", "south", "east"], 80)
    frame["comment"] = [f"Order {row} was handled well enough" for row in range(240)]
    frame.loc[200, "comment"] = COMPLAINT
    frame.to_csv(tmp_path / "shops.csv", index=False)
    return tmp_path / "shops.csv"


def selected_rows(app):
    return pd.read_csv(BytesIO(app.download("rows")))


def everything(app, key="map", axis="x"):
    traces = [trace for trace in app.traces(key) if trace["axis"] == axis]
    x, y = (np.concatenate([trace[name] for trace in traces]) for name in "xy")
    left, right, low, high = x.min() - 0.1, x.max() + 0.1, y.min() - 0.1, y.max() + 0.1
    return [(left, low), (right, low), (right, high), (left, high)]


def place_of(app, row):
    script = """(plot, row) => plot._fullData.flatMap(t => [...t.customdata].flatMap(
        (number, at) => number === row ? [[t.x[at], t.y[at]]] : []))"""
    return app.pixels("map", app.chart("map").locator(".js-plotly-plot").evaluate(script, row))[0]


def test_a_click_a_search_and_a_lasso_say_who_the_rows_are_beside_the_map(app, shops):
    app.upload(shops)
    app.go("Map")
    who = app.page.locator(".st-key-selection")

    app.page.mouse.move(*place_of(app, 200))
    lines = app.chart("map").locator(".hoverlayer .line")
    expect(lines.first).to_have_text("Row 200")
    assert COMPLAINT in " ".join(lines.all_text_contents())
    with app.acting() as page:
        page.mouse.click(*place_of(app, 200))
    expect(who).to_contain_text("80 rows selected")
    expect(who).to_contain_text(COMPLAINT)
    expect(who).to_contain_text("higher c")
    expect(who).to_be_in_viewport(ratio=1)
    assert selected_rows(app)["row"].tolist() == list(range(160, 240))

    app.type("Search the rows", "ZEBRA")
    expect(who).to_contain_text("1 row matches")
    expect(who).to_contain_text(COMPLAINT)
    app.type("Search the rows", "south")
    assert selected_rows(app)["row"].tolist() == list(range(1, 240, 3))
    marked = "plot => plot.data.reduce((sum, trace) => sum + trace.selectedpoints.length, 0)"
    assert app.chart("map").locator(".js-plotly-plot").evaluate(marked) == 80
    app.type("Search the rows", "no such thing")
    assert "No row on this map matches" in app.text()

    app.choose("Colour by", "region")
    corners = everything(app)
    app.click("Hide north")
    app.lasso("map", corners)
    assert selected_rows(app)["region"].value_counts().to_dict() == {"south": 80, "east": 80}


def test_a_lasso_can_start_on_a_name(app, shops):
    app.upload(shops)
    app.go("Map")
    name = app.chart("map").locator(".annotation-text-g").first.bounding_box()
    corners = app.pixels("map", everything(app))
    with app.acting() as page:
        page.mouse.move(name["x"] + name["width"] / 2, name["y"] + name["height"] / 2)
        page.mouse.down()
        for corner in [*corners, corners[0]]:
            page.mouse.move(*corner, steps=2)
        page.mouse.up()
    assert len(selected_rows(app)) == 240


def test_a_drill_judges_only_its_rows_survives_a_reload_and_has_a_way_back(app, shops):
    app.upload(shops)
    app.go("Map")
    whole = app.finding()
    script = """plot => plot._fullData.flatMap(t => [...t.customdata].flatMap(
        (number, at) => number < 80 ? [[t.x[at], t.y[at]]] : []))"""
    points = np.array(app.chart("map").locator(".js-plotly-plot").evaluate(script))
    (left, low), (right, high) = points.min(axis=0) - 0.4, points.max(axis=0) + 0.4
    app.lasso("map", [(left, low), (right, low), (right, high), (left, high)])
    app.click("Drill in")
    assert app.finding().startswith("Both groups hold")
    app.visit(app.page.url)
    assert "240 rows read, 80 used" in app.text()
    app.click_group(1)
    assert set(selected_rows(app)["row"]) in (set(range(40)), set(range(40, 80)))

    # Forty rows allow a perplexity of 13, and the slider says so.
    app.click("Drill in")
    assert app.slider("Perplexity").input_value() == "13"
    app.click("Back one step")
    assert app.slider("Perplexity").input_value() == "26"
    app.click("Back to all rows")
    assert app.finding() == whole
    assert app.slider("Perplexity").input_value() == "30"


def test_repeats_lower_the_slider_too_and_the_guide_names_its_methods(app, tmp_path):
    distinct = np.random.default_rng(0).normal(size=(10, 4)).round(2)
    repeats = pd.DataFrame(np.repeat(distinct, 12, axis=0), columns=list("abcd"))
    repeats.to_csv(tmp_path / "repeats.csv", index=False)
    app.upload(tmp_path / "repeats.csv")
    app.go("Map")
    assert app.slider("Perplexity").input_value() == "3"
    app.page.get_by_role("button", name="Which method?").click()
    app.click("Use nonmetric MDS")
    assert "stress" in app.finding()


def test_rows_in_time_are_joined_in_their_order(app, tmp_path):
    rng = np.random.default_rng(0)
    walk = pd.DataFrame(rng.normal(size=(120, 4)).cumsum(axis=0).round(2), columns=list("abcd"))
    walk["date"] = pd.date_range("2020-01-01", periods=120)
    walk = walk.sample(frac=1, random_state=0, ignore_index=True)
    walk.to_csv(tmp_path / "walk.csv", index=False)
    app.upload(tmp_path / "walk.csv")
    app.go("Map")
    script = """plot => Object.fromEntries(plot._fullData.filter(t => t.customdata).flatMap(
        t => [...t.customdata].map((row, at) => [row, t.x[at]])))"""
    x_of = app.chart("map").locator(".js-plotly-plot").evaluate(script)
    assert app.traces("map")[0]["x"][:120] == [x_of[str(row)] for row in walk["date"].argsort()]
    app.toggle("Path in time")
    assert sum(len(trace["x"]) for trace in app.traces("map")) == 120

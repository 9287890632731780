import numpy as np


def test_a_lasso_in_one_panel_selects_in_all_and_a_swept_setting_is_adopted(app):
    app.open_sample("wine")
    app.go("Compare")
    assert "keeps the most neighbours" in app.finding()

    second = [trace for trace in app.traces("compare") if trace["axis"] == "x2"]
    x, y = (np.concatenate([trace[axis] for trace in second]) for axis in "xy")
    left, right, low, high = 0, x.max() + 0.1, y.min() - 0.1, y.max() + 0.1
    app.lasso("compare", [(left, low), (right, low), (right, high), (left, high)], panel="x2y2")
    plot = app.chart("compare").locator(".js-plotly-plot")
    marked = plot.evaluate(
        """plot => ['x', 'x2'].map(axis => plot._fullData.filter(t => t.xaxis === axis)
            .reduce((sum, t) => sum + t.selectedpoints.length, 0))"""
    )
    assert marked[0] == marked[1]
    assert abs(marked[0] - np.sum(x > 0)) <= 2  # The mouse moves by whole pixels.
    app.click(f"Clear the {marked[0]} selected rows")

    with app.acting() as page:
        page.get_by_test_id("stRadio").get_by_text("Setting", exact=True).click()
    app.type("Perplexity", "ten")
    assert "perplexity must be a number" in app.text()
    assert "Check the columns" not in app.text()
    app.type("Perplexity", "10, 20")
    assert {trace["axis"] for trace in app.traces("compare")} == {"x", "x2"}
    assert_adopted(app, "perplexity 20", "x2")
    assert app.slider("Perplexity").input_value() == "20"


def assert_adopted(app, title, axis):
    def places(traces):
        return sorted(pair for t in traces for pair in zip(t["x"], t["y"], strict=True))

    panel = places(trace for trace in app.traces("compare") if trace["axis"] == axis)
    with app.acting() as page:
        page.locator(".st-key-adopt").get_by_role("button", name=title).click()
    app.chart("map").wait_for()
    app.settle()
    assert places(app.traces("map")) == panel


def test_another_method_or_preparation_is_adopted_as_that_very_picture(app):
    app.open_sample("wine")
    app.go("Compare")
    assert_adopted(app, "PCA", "x2")
    app.go("Compare")
    with app.acting() as page:
        page.get_by_test_id("stRadio").get_by_text("Preparation", exact=True).click()
    assert_adopted(app, "robust", "x2")

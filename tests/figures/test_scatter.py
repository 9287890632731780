import json

import numpy as np
import pandas as pd

import dimred_core as dr
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.figures.anonymous import anonymous_figure
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.scatter import MOST_DRAWN, Panel, map_chart

POINTS = np.random.default_rng(0).normal(size=(100, 2))


def traces(values, points=POINTS):
    return map_chart([Panel(points, coloring=Coloring("By", values))], "Map").figure.data


def test_categories_differ_in_colour_and_shape_and_no_row_is_lost():
    drawn = traces(np.array(["a", "b", "c", None] * 25))
    assert [trace.name for trace in drawn] == ["Missing", "a", "b", "c"]
    assert len({t.marker.color for t in drawn}) == 4
    assert len({t.marker.symbol for t in drawn[1:]}) == 3
    assert sum(len(trace.x) for trace in drawn) == 100


def test_one_wild_value_does_not_flatten_the_colour_scale():
    values = np.r_[np.linspace(0, 1, 999), 1e6]
    assert traces(values, np.tile(POINTS, (10, 1)))[0].marker.cmax < 1.01


def test_a_key_never_lists_peoples_names():
    assert [trace.name for trace in traces([f"Person {row}" for row in range(100)])] == ["Others"]


def test_a_large_map_says_that_it_draws_a_sample():
    chart = map_chart([Panel(np.zeros((MOST_DRAWN + 1, 2)))], "Map")
    assert len(chart.figure.data[0].x) == MOST_DRAWN
    assert "a lasso covers them all" in chart.caption


def test_hover_text_is_escaped_and_can_be_taken_out():
    frame = pd.DataFrame(POINTS, columns=["x", "y"]).assign(note="<b>%{x}</b>")
    chart = map_chart([Panel(POINTS)], "Map", prepared=prepare(dr.load(frame), Preparation()))
    assert chart.figure.data[0].hovertext[0] == "<br>note: &lt;b&gt;%&#123;x}&lt;/b&gt;"
    rules = {"names_rows": False, "names_categories": True, "exact": False}
    bare = anonymous_figure(json.loads(chart.figure.to_json()), **rules)["data"][0]
    assert not {"hovertext", "customdata"} & set(bare)

import json
from base64 import b64decode
from io import BytesIO

import numpy as np
import pandas as pd
from PIL import Image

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


def test_a_large_map_draws_a_sample_over_the_density_of_every_row():
    points = np.random.default_rng(0).normal(size=(MOST_DRAWN, 2))
    drawn = map_chart([Panel(points)], "Map").figure.data[0].x
    undrawn = np.flatnonzero(~np.isin(points[:, 0].astype(np.float32), drawn))[0]
    points[undrawn] = 20, -10
    chart = map_chart([Panel(points)], "Map")
    assert chart.figure.data[0].x.max() < 20
    assert "the shading beneath is all 40,000" in chart.caption
    image = chart.figure.layout.images[0]
    opacity = np.array(Image.open(BytesIO(b64decode(image.source.partition(",")[2]))))[..., 3]

    def shade_at(x, y):
        shares = (image.y - y) / image.sizey, (x - image.x) / image.sizex
        return opacity[tuple(int(share * len(opacity)) for share in shares)]

    assert shade_at(0, 0) > shade_at(20, -10) > shade_at(12, -6) == 0
    found = map_chart([Panel(points)], "Map", selected=np.array([undrawn])).figure.data[0]
    assert found.x[found.selectedpoints[0]] == 20


def test_hover_text_is_escaped_and_can_be_taken_out():
    frame = pd.DataFrame(POINTS, columns=["x", "y"]).assign(note="<b>%{x}</b>")
    chart = map_chart([Panel(POINTS)], "Map", prepared=prepare(dr.load(frame), Preparation()))
    assert chart.figure.data[0].hovertext[0] == "<br>note: &lt;b&gt;%&#123;x}&lt;/b&gt;"
    rules = {"names_rows": False, "names_categories": True, "exact": False}
    bare = anonymous_figure(json.loads(chart.figure.to_json()), **rules)["data"][0]
    assert not {"hovertext", "customdata"} & set(bare)


def test_long_codes_keep_their_own_names_in_the_key():
    key = Coloring("day", [20240101.0, 20240102.0]).key
    assert [trace["name"] for _, trace in key] == ["20240101", "20240102"]

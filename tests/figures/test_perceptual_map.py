from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import dimred_core as dr
from dimred_core.data.preparation import Preparation
from dimred_core.figures.coloring import column_coloring
from dimred_core.figures.perceptual_map import perceptual_map, place_labels, point_names
from dimred_core.methods.fitting import prepare_for
from tests.support import REFERENCE_DATA, shoppers

ROOM = np.array([700, 410])


def prepared(data):
    return prepare_for("mds", dr.load(data), Preparation())


@given(st.integers(0, 1_000), st.integers(2, 12), st.sampled_from([0, 5, 30, 80]))
def test_a_dozen_labels_all_fit_and_cover_nothing_however_close_their_points(seed, count, spread):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-spread, spread, (count, 2))
    sizes = np.column_stack([rng.uniform(30, 110, count), np.full(count, 18)])
    placed = place_labels(points, sizes, ROOM)
    assert len(placed) == count
    shift, lift = [0.5, 0.385], [0, 0.075]  # as Plotly draws them
    boxes = {at: spot + (side * shift + lift) * sizes[at] for at, (spot, side) in placed.items()}
    for a, b in combinations(boxes, 2):
        assert (np.abs(boxes[a] - boxes[b]) >= (sizes[a] + sizes[b]) / 2).any()
    for at, center in boxes.items():
        assert (np.abs(points - center) > sizes[at] / 2).any(axis=1).all()
        assert (np.abs(center) + sizes[at] / 2 <= ROOM / 2).all()


def test_points_are_named_for_a_matrix_and_for_a_small_table_of_named_rows():
    assert point_names(prepared(REFERENCE_DATA / "eurodist.csv"))[0] == "Athens"
    assert point_names(prepared(REFERENCE_DATA / "usarrests.csv"))[0] == "Alabama"
    assert point_names(prepared(dr.load("sample:wine").frame[::4])) is None  # only a category
    assert point_names(prepared("sample:products")) is None


def test_names_stay_text_and_those_left_out_are_counted():
    names = [f"<b>A rather long name {number}</b>" for number in range(150)]
    points = np.random.default_rng(0).normal(size=(150, 2))
    square = pd.DataFrame(np.linalg.norm(points[:, None] - points, axis=2), names, names)
    chart = perceptual_map(prepared(square), dr.fit(square, "mds"), names)
    shown = chart.figure.data[-1].hovertext
    assert shown and all(name.startswith("&lt;b&gt;") for name in shown)
    assert f"{150 - len(shown)} names did not fit" in chart.caption


def test_the_caution_about_the_target_stays_in_the_caption():
    study = dr.Study(shoppers().head(20), target="left")
    prepared, names = study.prepared(), list("abcdefghijklmnopqrst")
    coloring = column_coloring(prepared, "left")
    assert (
        coloring.remark
        in perceptual_map(prepared, study.components.result, names, coloring).caption
    )

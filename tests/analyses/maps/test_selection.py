import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, Delaunay

import dimred_core as dr
from dimred_core.analyses.maps.selection import inside, search_rows
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare


@given(st.integers(0, 1_000))
def test_a_lasso_takes_exactly_the_points_inside(seed):
    rng = np.random.default_rng(seed)
    points, corners = rng.normal(size=(500, 2)), rng.normal(size=(8, 2))
    expected = np.flatnonzero(Delaunay(corners).find_simplex(points) >= 0)
    assert list(inside(points, corners[ConvexHull(corners).vertices])) == list(expected)


def test_the_notch_of_a_lasso_is_outside():
    notched = np.array([[0, 0], [4, 0], [4, 4], [2, 1], [0, 4]])
    assert list(inside(np.array([[2, 0.5], [2, 3], [3.8, 3]]), notched)) == [0, 2]


def test_search_puts_the_exact_match_first_and_takes_text_literally():
    names = ["Anna (b)", "ann", "Bo", "Cy"]
    frame = pd.DataFrame({"name": names, "x": [1.5, 2.1, 0.3, 4.4], "y": [2.2, 0.1, 3.3, 1.2]})
    prepared = prepare(dr.load(frame), Preparation())
    assert list(search_rows(prepared, " ANN")) == [1, 0]
    assert list(search_rows(prepared, "(b")) == [0]
    assert list(search_rows(prepared, "3")) == [3]
    assert list(search_rows(prepared, ".*")) == []

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from dimred_core.methods.engines import search
from dimred_core.methods.neighbors import EXACT_ROWS, METRICS, nearest, nearest_to
from dimred_core.work import work_context

SCIPY_NAMES = {"euclidean": "euclidean", "cosine": "cosine", "manhattan": "cityblock"}


def clumps(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    centers = 3 * random.normal(size=(12, columns))
    return centers[random.integers(12, size=rows)] + random.normal(size=(rows, columns))


def exact(values, k, metric="euclidean", rows=None):
    distances = cdist(values[:rows], values, SCIPY_NAMES[metric])
    np.fill_diagonal(distances, np.inf)
    indices = np.argsort(distances, kind="stable")[:, :k]
    return indices, np.take_along_axis(distances, indices, axis=1)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("columns", "k"), [(2, 15), (3, 300), (30, 40)])
def test_matches_a_comparison_of_every_pair(metric, columns, k):
    values = clumps(3_000, columns)
    found = nearest(values, k, metric)
    indices, distances = exact(values, k, metric, rows=200)
    np.testing.assert_allclose(found.distances[:200], distances, rtol=1e-4, atol=1e-6)
    assert (found.indices[:200] == indices).mean() > 0.995


@given(
    rows=st.integers(1, 700),
    columns=st.integers(1, 6),
    levels=st.integers(1, 9),
    k=st.integers(1, 80),
    metric=st.sampled_from(["euclidean", "manhattan"]),
)
def test_ties_and_copies_come_in_the_order_of_the_rows(rows, columns, levels, k, metric):
    values = np.random.default_rng(rows).integers(levels, size=(rows, columns))
    indices, _ = exact(values, min(k, rows - 1), metric)
    np.testing.assert_array_equal(nearest(values, k, metric).indices, indices)


def test_thousands_of_copies_of_a_row():
    values = np.random.default_rng(0).integers(2, size=(6_000, 1))
    np.testing.assert_array_equal(nearest(values, 5).indices[:50], exact(values, 5, rows=50)[0])


@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e9), (1e-25, 0), (1e-200, 0), (1e200, 0)])
def test_offsets_and_units_change_nothing(scale, offset):
    values = clumps(300, 4)
    plain, moved = nearest(values, 5), nearest(values * scale + offset, 5)
    np.testing.assert_array_equal(moved.indices, plain.indices)
    np.testing.assert_allclose(moved.distances / scale, plain.distances, rtol=1e-4)


def test_one_wild_row_does_not_blur_the_others():
    values = clumps(900, 4)
    found = nearest(np.vstack([values, np.full(4, 1e30)]), 5)
    np.testing.assert_array_equal(found.indices[:-1], exact(values, 5)[0])


def test_a_zero_row_is_at_a_right_angle_to_all_others():
    found = nearest(np.array([[0, 0], [1, 0], [2, 2], [-1, 0]]), 3, "cosine")
    np.testing.assert_allclose(found.distances[0], 1, rtol=1e-6)
    assert found.indices[1].tolist() == [2, 0, 3]


def test_a_query_does_not_depend_on_its_batch():
    values, queries = clumps(2_000, 10), 2 * clumps(500, 10, seed=1)
    together = nearest_to(queries, values, 7)
    np.testing.assert_array_equal(together.indices, np.argsort(cdist(queries, values))[:, :7])
    for rows in (slice(3, 4), slice(100, 171), slice(0, 0)):
        alone = nearest_to(queries[rows], values, 7)
        np.testing.assert_array_equal(alone.distances, together.distances[rows])


def test_a_large_table_has_nearly_all_of_its_neighbours_found():
    values = np.random.default_rng(0).normal(size=(EXACT_ROWS * 3 // 2, 16))
    found = nearest(values, 15).indices[:100]
    assert (found[:, :, None] == exact(values, 15, rows=100)[0][:, None]).any(2).mean() > 0.99


def test_an_approximate_search_is_the_same_for_any_k_and_threads(monkeypatch):
    monkeypatch.setattr("dimred_core.methods.neighbors.EXACT_ROWS", 5 * search._CELL_ROWS)
    values = np.random.default_rng(0).normal(size=(5_000, 20))
    with work_context(threads=1):
        few = nearest(values, 5)
    with work_context(threads=3):
        many = nearest(values, 60).first(5)
    assert (few.indices[:100] != exact(values, 5, rows=100)[0]).any()
    np.testing.assert_array_equal(few.indices, many.indices)
    np.testing.assert_array_equal(few.distances, many.distances)


def test_a_search_goes_on_until_it_has_k(monkeypatch):
    monkeypatch.setattr("dimred_core.methods.neighbors.EXACT_ROWS", search._CELL_ROWS)
    found = nearest(clumps(1_500, 5), 1_400)
    assert all(len(set(line)) == 1_400 for line in found.indices[::50])


def test_settings_can_be_read_without_importing_numba():
    code = (
        "import sys, dimred_core.methods.tsne, dimred_core.methods.umap;"
        "sys.exit('numba' in sys.modules or 'umap' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("columns", [2, 12])
def test_a_quick_search_misses_few_and_is_the_same_for_any_k(columns):
    values = np.random.default_rng(0).normal(size=(12_000, columns))
    found = nearest(values, 15, quick=True).indices
    true = exact(values, 15, rows=300)[0]
    assert (found[:300, :, None] == true[:, None]).any(2).mean() > 0.97
    np.testing.assert_array_equal(nearest(values, 60, quick=True).first(15).indices, found)

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from threadpoolctl import threadpool_limits

import dimred_core as dr
from benchmarks.map_tables import word_counts
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.methods import map_space
from dimred_core.methods.map_space import COMPONENTS, space_neighbors, space_of
from dimred_core.methods.neighbors import nearest
from dimred_core.work import fan_out, work_context


def low_rank(rows, columns, rank=10):
    random = np.random.default_rng(0)
    return random.normal(size=(rows, rank)) @ random.normal(size=(rank, columns))


def distances_in(space, metric="euclidean"):
    return pdist(space.values, metric) * space.projection.rescaling.scale


def test_wide_rows_are_reduced_with_a_note_and_keep_their_distances():
    values = low_rank(300, 500) + 1e9
    space = space_of(values, "euclidean")
    assert space.values.shape == (300, COMPONENTS)
    assert "500 columns were reduced by PCA" in space.notes[0].text
    assert "100% of the variance" in space.notes[0].text
    np.testing.assert_allclose(distances_in(space), pdist(values), rtol=1e-4)


def test_the_reduction_holds_nearly_as_much_as_exact_pca():
    values = np.random.default_rng(0).normal(size=(600, 400)) / np.arange(1, 401) ** 0.5
    best = (np.linalg.svd(values - values.mean(axis=0))[1][:COMPONENTS] ** 2).sum() / 600
    space = space_of(values, "euclidean")
    assert space.values.var(axis=0).sum() * space.projection.rescaling.scale**2 > 0.99 * best


def test_a_sparse_reduction_holds_nearly_as_much_as_the_exact_svd():
    values = word_counts(600, 800)
    best = (np.linalg.svd(values.toarray(), compute_uv=False)[:COMPONENTS] ** 2).sum()
    axes = space_of(values, "euclidean").projection.axes
    np.testing.assert_allclose(axes.T @ axes, np.eye(COMPONENTS), atol=1e-5)
    assert ((values @ axes) ** 2).sum() > 0.98 * best


def test_the_reduction_is_the_same_on_any_number_of_threads():
    values = low_rank(700, 300, 200)
    with threadpool_limits(1), work_context(threads=1):
        alone = space_of(values, "euclidean")
    with threadpool_limits(2):
        np.testing.assert_array_equal(space_of(values, "euclidean").values, alone.values)


def test_manhattan_rows_are_not_rotated():
    values = low_rank(50, 500)
    space = space_of(values, "manhattan")
    assert not space.notes
    np.testing.assert_allclose(distances_in(space, "cityblock"), pdist(values, "cityblock"), 1e-5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("columns", [12, 300])
def test_cosine_becomes_the_chord_between_directions(form, columns):
    values = low_rank(80, columns)
    space = space_of(form(values), "cosine")
    np.testing.assert_allclose(distances_in(space) ** 2 / 2, pdist(values, "cosine"), rtol=1e-4)


@pytest.mark.parametrize("columns", [3, 301])
def test_equal_rows_become_one(columns):
    copies = np.r_[np.arange(11), np.random.default_rng(0).integers(11, size=490)]
    space = space_of(low_rank(11, columns)[copies], "euclidean")
    np.testing.assert_array_equal(space.positions, copies)
    assert "490 rows repeat an earlier row" in space.notes[-1].text


def test_a_row_equals_its_multiples_under_cosine():
    values = low_rank(5, 4)
    space = space_of(np.vstack([values, 0.1 * values, 7 * values]), "cosine")
    assert space.positions.tolist() == [0, 1, 2, 3, 4] * 3


def test_one_search_serves_every_thread_and_every_smaller_k(monkeypatch):
    searches = []

    def counted_search(values, k, *how):
        searches.append(k)
        return nearest(values, k, *how)

    monkeypatch.setattr(map_space, "nearest", counted_search)
    prepared = prepare(dr.load(low_rank(400, 7)), Preparation())
    with work_context(threads=3):
        fan_out(lambda _: space_neighbors(prepared, "euclidean", 40), range(3), text="")
    sliced = space_neighbors(prepared, "euclidean", 20)
    assert searches == [40]
    np.testing.assert_array_equal(sliced.indices, nearest(prepared.values, 20).indices)
    assert space_neighbors(prepared, "euclidean", 60).indices.shape == (400, 60)

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import TruncatedSVD

import dimred_core as dr
from dimred_core.methods.svd import truncated_svd


@pytest.mark.parametrize("shape", [(80, 30), (30, 80), (900, 700), (700, 900)], ids=str)
def test_it_matches_scikit_learn(shape):
    values = sparse.random_array(shape, density=0.1, format="csr", rng=0)
    theirs, ours = TruncatedSVD(4, algorithm="arpack").fit(values), truncated_svd(values, 4)
    np.testing.assert_allclose(ours.singular_values, theirs.singular_values_)
    np.testing.assert_allclose(ours.shares, theirs.explained_variance_ratio_, rtol=1e-5)
    np.testing.assert_allclose(
        np.abs(ours.place(values)), np.abs(theirs.transform(values)), atol=1e-5
    )


def test_it_stops_at_the_rank():
    two_rows = sparse.random_array((2, 800), density=0.1, format="csr", rng=0)
    assert truncated_svd(two_rows[np.arange(700) % 2], 5).weights.shape == (800, 2)


def test_a_sparse_table_is_never_made_dense():
    values = sparse.random_array((10_000, 5_000), density=0.01, format="csr", rng=0)
    tracemalloc.start()
    try:
        result = dr.fit(values, "svd", k=10)
        placed = result.transform(values)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6  # dense, it would be 400e6
    np.testing.assert_allclose(placed, result.points, atol=1e-9)


def test_a_column_of_timestamps_hides_no_component():
    values = np.random.default_rng(0).normal(size=(100, 4)) + np.array([1.7e9, 0, 0, 0])
    model = truncated_svd(values, 4)
    np.testing.assert_allclose(model.singular_values, np.linalg.svdvals(values), rtol=1e-5)
    assert model.shares.sum() == pytest.approx(1)

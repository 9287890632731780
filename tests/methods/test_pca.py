from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core.methods.orientation import fixed_signs
from dimred_core.methods.pca import axes_from_covariance, principal_axes
from tests.support import REFERENCE_DATA, expected


def correlated(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, 2)) @ rng.normal(size=(2, columns)) + rng.normal(
        size=(rows, columns)
    )


@pytest.mark.parametrize(("case", "scaling"), [("scaled", "standard"), ("unscaled", "none")])
def test_matches_prcomp(case, scaling):
    r = expected("usarrests_pca")[case]
    result = dr.fit(REFERENCE_DATA / "usarrests.csv", "pca", k=4, scaling=scaling)
    assert_allclose(result.model.eigenvalues, r["eigenvalues"], rtol=1e-6)
    assert_allclose(result.model.variance_shares(), r["proportion"], rtol=1e-6)
    assert_allclose(result.model.weights, r["weights"], rtol=1e-6)
    assert_allclose(result.model.loadings, r["correlation_loadings"], rtol=1e-6)
    assert_allclose(result.points[:5], r["first_scores"], rtol=1e-6)


@given(st.integers(2, 30), st.integers(1, 30), st.integers(0, 99), st.booleans(), st.booleans())
def test_any_shape_agrees_with_the_svd(rows, columns, seed, repeated, unequal):
    values = correlated(rows, columns, seed)
    if repeated:
        values = np.tile(np.column_stack([values, values[:, 0], np.full(rows, 0.1)]), (2, 1))
    if unequal:
        values[:, 0] *= 1e5
    model = principal_axes(values)
    singular = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)
    count = min(len(values) - 1, values.shape[1])
    assert_allclose(model.eigenvalues, singular[:count] ** 2 / (len(values) - 1), 1e-6, 1e-9)
    assert_allclose(model.weights.T @ model.weights, np.eye(count), atol=1e-8)
    assert_allclose(model.reconstruct(model.place(values)), values, rtol=1e-6, atol=1e-6)
    assert np.isfinite(model.loadings).all()


@pytest.mark.parametrize("shape", [(5_000, 8), (8, 40)])
def test_a_large_offset_changes_nothing(shape):
    values = np.round(correlated(*shape) * 64) / 64  # so that adding the offset is exact
    near, far = principal_axes(values), principal_axes(values + 1.7e12)
    assert_allclose(far.eigenvalues, near.eigenvalues, rtol=1e-10)
    assert_allclose(far.weights, near.weights, atol=1e-9)


def log_determinant(matrix):
    total = Decimal(0)
    while len(matrix):
        total += matrix[0, 0].ln()
        matrix = matrix[1:, 1:] - np.outer(matrix[1:, 0], matrix[0, 1:]) / matrix[0, 0]
    return float(total)


@pytest.mark.parametrize("shape", [(200, 30), (28, 32)])
def test_small_components_survive_wildly_unequal_scales(shape):
    rows, columns = shape
    values = correlated(*shape) * np.random.default_rng(1).permutation(np.logspace(-9, 12, columns))
    model = principal_axes(values)
    with localcontext(prec=120):
        exact = np.vectorize(Decimal)(values)
        exact -= exact.sum(axis=0) / rows
        if rows > columns:
            volume = log_determinant(exact.T @ exact)
        else:  # Centred rows sum to zero, so any one can go, for a factor of n.
            volume = log_determinant(exact[1:] @ exact[1:].T) + np.log(rows)
    assert np.log(model.eigenvalues * (rows - 1)).sum() == pytest.approx(volume, abs=1e-7)
    assert_allclose((model.loadings**2).sum(axis=1), 1, atol=1e-6)


def test_signs_do_not_hang_on_rounding_when_a_sum_is_zero():
    for seed in range(20):
        pair = correlated(40, 2, seed)
        weights = dr.fit(pair, "pca").model.weights
        assert (weights[0] > 0).all()
    assert fixed_signs(np.array([[1e-17, 1.0], [-1.0, -3.0], [1.0, 1.0]])).tolist() == [-1, -1]


def test_a_covariance_gives_the_same_model_as_its_rows():
    values = correlated(6, 9)
    model = axes_from_covariance(values.mean(axis=0), np.cov(values.T), rows=6)
    assert_allclose(model.place(values), principal_axes(values).place(values), atol=1e-9)


def test_a_correlation_matrix_gives_the_same_loadings_as_its_rows():
    frame = pd.read_csv(REFERENCE_DATA / "usarrests.csv", index_col=0)
    result = dr.fit(frame.corr(), "pca", k=4, input="correlation", n=50)
    assert_allclose(
        result.points, expected("usarrests_pca")["scaled"]["correlation_loadings"], 1e-6
    )
    with pytest.raises(dr.DimredError, match="matrix"):
        result.model.place(frame.to_numpy())


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.ones((1, 3)), "2 rows"),
        (np.full((9, 3), 0.1), "do not differ"),
        (np.full((3, 9), 0.1), "do not differ"),
        (correlated(9, 3) * 1e200, "too large"),
    ],
)
def test_impossible_tables_are_refused(values, cause):
    with pytest.raises(dr.DimredError, match=cause):
        principal_axes(values)

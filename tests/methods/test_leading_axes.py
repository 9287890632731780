from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core.methods.leading_axes import leading_axes
from dimred_core.methods.pca import principal_axes


@cache
def planted(decay=0.5):
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(1_000, 40)) * np.arange(1, 41) ** -decay
    return traits @ rng.normal(size=(40, 1_100)) + 0.3 * rng.normal(size=(1_000, 1_100))


@cache
def exact():
    return principal_axes(planted(), 8)


@pytest.mark.parametrize("rotation", ["none", "oblimin"])
def test_a_large_table_gets_the_same_components_without_the_rest(rotation):
    table = dr.load(planted())
    quick, whole = (dr.fit(table, k=6, rotation=rotation, solver=x) for x in ("auto", "exact"))
    assert (len(quick.model.eigenvalues), len(whole.model.eigenvalues)) == (6, 999)
    assert_allclose(quick.model.variance_shares(), whole.model.variance_shares()[:6], rtol=1e-5)
    assert_allclose(quick.model.eigenvalues, whole.model.eigenvalues[:6], rtol=1e-9)
    assert_allclose(quick.model.loadings, whole.model.loadings, atol=1e-5)
    assert_allclose(quick.transform(planted()[:5]), quick.points[:5], atol=1e-9)
    assert quick.notes == whole.notes


@settings(max_examples=8)
@given(st.sampled_from([1e-8, 1.0, 1e8]), st.sampled_from([0, 1e9]), st.integers(1, 8))
def test_units_and_offsets_cost_no_accuracy(unit, offset, k):
    found = leading_axes((planted() + offset) * unit, k, None)
    assert_allclose(found.eigenvalues, exact().eigenvalues[:k] * unit**2, rtol=1e-6)
    assert_allclose(abs(found.axes), abs(exact().weights[:, :k]), atol=1e-5)


def test_weights_are_honoured():
    cases = np.random.default_rng(0).integers(1, 6, 1_000).astype(float)
    wanted = principal_axes(planted(), 4, cases).eigenvalues[:4]
    assert_allclose(leading_axes(planted(), 4, cases).eigenvalues, wanted, rtol=1e-9)


def test_directions_in_noise_are_said_to_be_approximate_and_keep_more_than_scikit_learns():
    from sklearn.decomposition import PCA

    noise = np.random.default_rng(0).normal(size=(1_000, 1_100))
    result = dr.fit(noise, k=5, scaling="none")
    assert "components-approximate" in {note.code for note in result.notes}
    peer = PCA(5, random_state=0).fit(noise)
    assert result.model.variance_shares().sum() > peer.explained_variance_ratio_.sum()


def test_what_single_precision_cannot_resolve_is_left_to_the_exact_route():
    assert leading_axes(planted() * np.r_[1e6, np.ones(1_099)], 3, None) is None
    assert leading_axes(planted()[:, :2] @ planted()[:2], 5, None) is None
    assert leading_axes(planted()[:500], 2, None) is None


def test_a_study_of_a_wide_table_still_has_every_eigenvalue():
    summary = dr.Study(planted()).components.summary()
    assert summary["suggested_k"] == 40 and len(summary["eigenvalues"]) == 999
    assert sum(summary["eigenvalues"]) == pytest.approx(1_100)

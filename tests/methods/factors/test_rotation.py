import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core.methods.factors.rotation import ROTATIONS, rotate
from dimred_core.methods.orientation import matched_axes
from tests.support import REFERENCE_DATA, expected

VARIANTS = expected("factor_variants")["exploratory"]
UNROTATED = np.array(expected("bfi_efa")["solutions"]["minres"]["none"]["pattern"])


@pytest.mark.parametrize("method", VARIANTS["rotations"])
def test_the_less_common_rotations_match_gparotation(method):
    assert_allclose(rotate(UNROTATED, method).pattern, VARIANTS["rotations"][method], atol=0.002)


@pytest.mark.parametrize("method", ["oblimin", "geomin_obl"])
def test_random_starts_escape_a_local_minimum(method):
    case = VARIANTS["eight_factors"]
    rotated = rotate(np.array(case["unrotated"]), method)
    assert_allclose(rotated.pattern, case[method], atol=0.002)
    assert rotated.starts_at_best < rotated.starts


def test_promax_of_components_matches_psych_principal():
    choice = {"columns": "A1:O5", "missing": "drop", "k": 5, "rotation": "promax"}
    ours = dr.fit(REFERENCE_DATA / "bfi.csv", "pca", **choice).model.loadings
    theirs = np.array(expected("estimators")["principal_promax"])
    assert_allclose(matched_axes(ours, theirs.T @ ours), theirs, atol=0.002)


def test_oblimax_says_that_it_runs_quartimax():
    found = dr.fit("sample:survey", "efa", rotation="oblimax")
    assert found.settings.rotation == "quartimax"
    assert "rotation-withdrawn" in {note.code for note in found.notes}


@given(st.integers(0, 10_000), st.integers(1, 4), st.sampled_from(list(ROTATIONS)))
def test_a_rotation_keeps_the_model_and_is_sorted_and_signed(seed, factors, method):
    loadings = np.random.default_rng(seed).uniform(-0.5, 0.5, (10, factors))
    rotated = rotate(loadings, method, starts=2)
    assert_allclose(rotated.structure @ rotated.pattern.T, loadings @ loadings.T, atol=1e-8)
    assert_allclose(np.diag(rotated.phi), 1, atol=1e-8)
    assert np.all(np.diff(rotated.explained) <= 1e-9)
    assert np.all(rotated.pattern.sum(axis=0) >= 0)


@pytest.mark.parametrize("method", ["varimax", "promax", "oblimin_kaiser"])
def test_an_empty_row_and_an_empty_factor_stay_empty(method):
    padded = np.pad(UNROTATED, ((0, 1), (0, 1)))
    pattern = rotate(padded, method).pattern
    assert np.isfinite(pattern).all()
    assert not pattern[-1].any() and not pattern[:, -1].any()

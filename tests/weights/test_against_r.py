import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dimred_core as dr
from tests.analyses.confirmation.support import assert_fit
from tests.weights.support import BFI, ITEMS, WHOLE, R, codes

WEIGHTED = {"weight": "w", "columns": ITEMS}


def test_components_match_factominer():
    components = dr.Study(WHOLE, **WEIGHTED, pca_k=2).components
    assert_allclose(components.summary()["eigenvalues"], R["eigenvalues"], rtol=1e-6)
    assert_allclose(abs(components.model.loadings), np.abs(R["loadings"]), atol=1e-6)
    contributions = components.row_details().filter(like="contribution")
    assert_allclose(contributions[:5], R["contributions"], rtol=1e-5)


def test_mixed_columns_match_factominer():
    model = dr.fit(WHOLE, **WEIGHTED, categorical=["gender"]).model
    assert_allclose(model.eigenvalues[:5], R["mixed_eigenvalues"], rtol=1e-6)


def test_unscaled_components_match_cov_wt():
    model = dr.fit(WHOLE, **WEIGHTED, scaling="none").model
    assert_allclose(model.mean, R["mean"], rtol=1e-6)
    assert_allclose(model.eigenvalues, np.linalg.eigvalsh(R["covariance"])[::-1], rtol=1e-5)


def test_factors_and_reliability_match_psych():
    model = dr.fit(WHOLE, "efa", **WEIGHTED).model
    assert_allclose(model.communalities, R["communalities"], atol=1e-4)
    assert abs(model.phi[0, 1]) == pytest.approx(abs(R["phi"]), abs=1e-3)
    assert model.scales[0].alpha == pytest.approx(R["alpha"], 1e-6)


def test_polychoric_correlations_match_lavaan():
    model = dr.fit(WHOLE, "efa", **WEIGHTED, correlation="polychoric").model
    assert_allclose(model.screening.correlations.matrix, R["polychoric"], atol=1e-5)


@pytest.mark.parametrize("name", R["models"])
def test_models_match_lavaan(name):
    case = R["models"][name]
    outcome = dr.Study(BFI, **case["choices"]).confirmation
    wanted = pd.DataFrame(case["parameters"]).set_index([0, 1, 2])
    ours = outcome.tested.parameters.set_index(["left", "operator", "right"])
    assert_allclose(ours.loc[wanted.index, ["estimate", "se", "standardized"]], wanted, atol=1e-4)
    assert_fit(outcome.tested.fit, case["fit"])
    assert ("cluster-robust" in codes(outcome)) == (case["choices"]["group_column"] == "site")
    assert "dependence-ignored" not in codes(outcome)


@pytest.mark.parametrize("name", R["invariance"])
def test_invariance_matches_lavaan(name):
    case = R["invariance"][name]
    steps = dr.Study(BFI, **case["choices"], group="gender").confirmation.invariance.steps
    for level, wanted in case["levels"].items():
        assert_fit(next(step.fit for step in steps if step.name == level), wanted)

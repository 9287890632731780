import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA

import dimred_core as dr
from tests.methods.fits import examined, said


def planted(count, width, missing, seed=0):
    rng = np.random.default_rng(seed)
    pattern = rng.normal(size=(width, 2)) * [2, 1]
    whole = rng.normal(size=(count, 2)) @ pattern.T + rng.normal(0, 0.5, (count, width)) + 7
    return whole, np.where(rng.random(whole.shape) < missing, np.nan, whole), pattern


def test_complete_rows_give_pca_and_its_noise_variance():
    whole, _, _ = planted(200, 8, 0)
    result = dr.fit(whole, "ppca", scaling="none")
    np.testing.assert_allclose(
        result.points, dr.fit(whole, "pca", scaling="none").points, atol=1e-9
    )
    assert result.model.noise == pytest.approx(PCA(2).fit(whole).noise_variance_)


def test_an_optimiser_cannot_improve_its_likelihood():
    _, gappy, _ = planted(80, 4, 0.15)
    model, seen = dr.fit(gappy, "ppca", k=1, scaling="none").model, ~np.isnan(gappy)

    def misfit(flat):
        covariance = np.outer(flat[4:8], flat[4:8]) + flat[8] ** 2 * np.eye(4)
        return -sum(
            multivariate_normal.logpdf(
                gappy[(seen == kept).all(axis=1)][:, kept],
                flat[:4][kept],
                covariance[kept][:, kept],
            ).sum()
            for kept in np.unique(seen[seen.any(axis=1)], axis=0)
        )

    ours = np.concatenate([model.mean, model.pattern[:, 0], [np.sqrt(model.noise)]])
    assert misfit(ours) - minimize(misfit, ours, options={"maxiter": 5}).fun < 1e-3


def test_with_four_cells_in_ten_missing_it_beats_filling_them():
    whole, gappy, pattern = planted(1_000, 20, 0.4)
    result, examination = examined(gappy, "ppca", scaling="none")
    truth, filled = (dr.fit(values, "pca", scaling="none") for values in (whole, gappy))
    errors = [np.mean((np.abs(r.points) - np.abs(truth.points)) ** 2) for r in (result, filled)]
    assert errors[0] < errors[1] / 10
    assert subspace_angles(result.model.weights, pattern).max() < 0.03
    assert result.model.noise == pytest.approx(0.25, rel=0.05)
    assert "observed cells only" in said(result) and examination.finding.tone == "found"


def test_an_empty_new_row_gets_no_place():
    whole, gappy, _ = planted(100, 5, 0.1)
    whole[0] = np.nan
    placed = dr.fit(gappy, "ppca").transform(whole[:3])
    assert placed.isna().to_numpy().tolist() == [[True, True], [False, False], [False, False]]


@pytest.mark.parametrize("shape", [(12, 60), (60, 8), (1_000, 10)], ids=str)
def test_noise_is_no_finding(shape):
    noise = np.random.default_rng(0).normal(size=shape)
    assert examined(noise, "ppca")[1].finding.tone == "nothing"

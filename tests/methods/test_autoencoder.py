import numpy as np
import pytest

from tests.methods.fits import examined, frame_of


def arc(count, seed):
    rng = np.random.default_rng(seed)
    angle = rng.uniform(-2, 2, count)
    curve = np.column_stack([np.sin(angle), np.cos(angle), angle / 2, np.abs(angle)])
    return curve + rng.normal(0, 0.02, curve.shape)


def test_it_beats_pca_on_a_curve_and_reports_an_error_that_fresh_rows_confirm():
    result, examination = examined(arc(1_500, 0), "autoencoder", k=1, scaling="none")
    errors = result.model.summary()["held_out_error"]
    assert errors["autoencoder"] < errors["pca"] / 10 and examination.finding.tone == "found"
    fresh = arc(2_000, 1)
    rebuilt = result.model.reconstruct(result.transform(fresh).to_numpy())
    lost = np.mean((fresh - rebuilt) ** 2) / fresh.var(axis=0).mean()
    assert lost == pytest.approx(errors["autoencoder"], rel=0.4)
    curve = frame_of(examination, "Loss curve")["Training rows"]
    assert curve.iloc[0] == pytest.approx(100 * errors["pca"], rel=0.2)
    assert curve.min() == pytest.approx(100 * lost, rel=0.4)


@pytest.mark.parametrize("width", [20, 150])
def test_on_flat_data_it_is_as_good_as_pca_and_claims_no_more(width):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, 2)) @ rng.normal(size=(2, width)) + rng.normal(size=(600, width))
    result, examination = examined(values, "autoencoder")
    errors = result.model.summary()["held_out_error"]
    assert errors["autoencoder"] == pytest.approx(errors["pca"], rel=0.03)
    assert examination.finding.tone == "nothing"


@pytest.mark.parametrize("width", [3, 20])
def test_noise_is_no_finding(width):
    noise = np.random.default_rng(0).normal(size=(2_000, width))
    assert examined(noise, "autoencoder")[1].finding.tone == "nothing"

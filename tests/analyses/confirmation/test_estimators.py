import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from dimred_core import DimredError, load
from dimred_core.analyses.confirmation.recommendation import recommend
from dimred_core.analyses.confirmation.settings import CfaSettings
from tests.analyses.confirmation.support import (
    ABILITIES,
    BFI,
    LAVAAN,
    PUPILS,
    TABLES,
    as_ratings,
    assert_fit,
    fitted,
    one_factor,
    prepared,
    scales,
)

ONE = scales("q", 6).replace("q =~", "f =~")
ITEMS = tuple(f"q{number}" for number in range(1, 7))


@pytest.mark.parametrize("name", LAVAAN["models"])
def test_estimates_errors_and_fit_match_lavaan(name):
    case = LAVAAN["models"][name]
    found = fitted(TABLES[case["table"]], **case["settings"])
    assert found.rows == case["rows"]
    assert_fit(found.fit, case["fit"])
    wanted = pd.DataFrame(case["parameters"]).set_index([0, 1, 2])
    ours = found.parameters.set_index(["left", "operator", "right"])
    assert set(ours.index) == set(wanted.index)
    assert_allclose(ours.loc[wanted.index, ["estimate", "se", "standardized"]], wanted, atol=1e-4)
    *parameter, index = case["modifications"][0]
    assert found.modifications.iloc[0, :4].tolist() == [*parameter, pytest.approx(index, 1e-3)]


def test_fiml_recovers_what_complete_rows_get_wrong():
    frame = one_factor(np.random.default_rng(0), 4_000)
    frame.loc[frame["q1"] > 0, "q2"] = np.nan
    full, listwise = (fitted(frame, ONE, missing=how) for how in ("fiml", "listwise"))
    assert (full.rows, listwise.rows) == (4_000, (frame["q1"] <= 0).sum())
    assert_allclose(full.loadings, 0.7, atol=0.04)
    assert listwise.loadings.iloc[0, 0] < 0.55


def test_wlsmv_recovers_loadings_that_coarse_answers_shrink():
    frame = as_ratings(one_factor(np.random.default_rng(1), 4_000), cuts=[0.8])
    assert_allclose(fitted(frame, ONE, estimator="wlsmv").loadings, 0.7, atol=0.06)
    assert fitted(frame, ONE).loadings.max(axis=None) < 0.6


def test_mlr_keeps_a_true_model_that_heavy_tails_make_ml_reject():
    statistics = []
    for rng in map(np.random.default_rng, range(30)):
        frame = one_factor(rng, 8_000).mul(np.exp(rng.normal(0, 0.5, 8_000)), axis=0)
        fit = fitted(frame, ONE, estimator="mlr").fit
        statistics.append((fit.chisq / fit.df, fit.chisq_plain / fit.df))
    scaled, plain = np.mean(statistics, axis=0)
    assert scaled == pytest.approx(1, abs=0.25)  # three standard errors
    assert plain > 2


def test_without_gaps_fiml_is_plain_maximum_likelihood():
    for estimator in ("ml", "mlr"):
        full, plain = (fitted(estimator=estimator, missing=x).fit for x in ("fiml", "listwise"))
        assert (full.chisq, full.cfi) == pytest.approx((plain.chisq, plain.cfi), 1e-4)


@settings(max_examples=8)
@given(st.lists(st.sampled_from([1e-6, -1, 1, 1e3, -1e8]), min_size=5, max_size=5))
def test_units_change_no_robust_test(units):
    items = BFI.loc[:599, "N1":"N5"]
    for choice in ({"estimator": "mlr", "missing": "fiml"}, {"estimator": "wlsmv"}):
        plain, rescaled = (fitted(x, scales("N"), **choice) for x in (items, (items + 1e4) * units))
        assert rescaled.fit.chisq == pytest.approx(plain.fit.chisq, 1e-4)
        assert rescaled.fit.rmsea_robust == pytest.approx(plain.fit.rmsea_robust, 1e-4)


@settings(max_examples=40)
@given(
    st.sampled_from(["1e12", "-1e12", "1e-12", "0", "-1", "1e6"]),
    st.sampled_from(
        ["f =~ {}*N1 + N2", "f =~ N1 + {}*N2", "f ~~ {}*f; f =~ N1", "N1 ~~ {}*N3; f =~ N1"]
    ),
    st.sampled_from([{}, {"estimator": "mlr", "missing": "fiml"}, {"estimator": "wlsmv"}]),
)
def test_a_wild_fixed_value_gets_a_fit_or_a_message(value, start, choice):
    try:
        found = fitted(BFI[:300], f"{start.format(value)} + N3 + N4 + N5", **choice)
    except DimredError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(found.fit.chisq)


@pytest.mark.parametrize(
    ("data", "model", "choice", "message"),
    [
        (PUPILS, ABILITIES, {"estimator": "wlsmv"}, "at most 11 steps, and x1 has 35 values"),
        (BFI, scales("N") + "\nf =~ A1", {"estimator": "wlsmv"}, "Change the model at A1"),
        (
            BFI.assign(N1=BFI["N1"][:1400], N2=BFI["N2"][1400:]),
            scales("N"),
            {"missing": "fiml"},
            "Too few rows answer N1 and N2 together",
        ),
        (
            BFI.assign(N2=BFI["N1"].clip(3, 5)),
            scales("N"),
            {"estimator": "wlsmv"},
            "N1 and N2 never cross",
        ),
        (BFI.assign(N5=BFI["N1"]), scales("N"), {"missing": "fiml"}, "singular: N5"),
    ],
)
def test_an_estimator_that_cannot_be_used_says_why(data, model, choice, message):
    with pytest.raises(DimredError, match=message):
        fitted(data, model, **choice)


def test_a_correlation_matrix_allows_only_ml(tmp_path):
    PUPILS.loc[:, "x1":"x9"].corr().to_csv(path := tmp_path / "correlations.csv")
    with pytest.raises(DimredError, match="need the rows"):
        fitted(load(path, input="correlation", n=301), estimator="mlr")


def test_the_recommendation_follows_the_items_and_their_gaps():
    def advice(frame, gaps=0.0):
        frame = frame.mask(np.random.default_rng(1).random(frame.shape) < gaps)
        return recommend(prepared(frame), ITEMS)

    normal = one_factor(np.random.default_rng(0), 600)
    assert advice(normal).label == "ML"
    assert advice(normal, 0.05).label == "ML with FIML"
    assert advice(np.exp(normal)).label == "MLR"
    assert advice(as_ratings(normal)).label == "WLSMV"
    assert advice(as_ratings(normal), 0.003).label == "WLSMV, pairwise"
    assert advice(as_ratings(normal), 0.05).label == "MLR with FIML"
    assert advice(as_ratings(normal, [0]), 0.05).label == "WLSMV, pairwise"
    assert advice(normal).is_followed(CfaSettings(estimator="mlr"))
    assert not advice(normal, 0.05).is_followed(CfaSettings())

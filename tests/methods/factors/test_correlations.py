import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from dimred_core import DimredError, load
from dimred_core.data.correlation import pearson
from dimred_core.data.preparation import Preparation
from dimred_core.methods.factors import polychoric
from dimred_core.methods.factors.correlations import correlations_of
from dimred_core.methods.factors.questionnaire import find_questionnaire
from dimred_core.methods.factors.screening import screen
from dimred_core.methods.fitting import prepare_for
from tests.support import REFERENCE_DATA, expected

BFI = pd.read_csv(REFERENCE_DATA / "bfi.csv")
ITEMS = BFI.iloc[:, :25]


def prepared(frame):
    return prepare_for("efa", load(frame), Preparation(factor_items="all"))


def test_pairwise_correlations_match_r():
    found, wanted = correlations_of(prepared(ITEMS), "pearson"), expected("bfi_pairwise")
    assert_allclose(found.matrix, wanted["correlation"], atol=1e-8)
    assert wanted["smallest_pair_n"] < found.observations < wanted["n"]
    assert f"at least {wanted['smallest_pair_n']:,}" in found.notes[0].text


def test_spearman_matches_r():
    wanted = expected("factor_variants")["exploratory"]["spearman"]
    assert_allclose(correlations_of(prepared(ITEMS.dropna()), "spearman").matrix, wanted, atol=1e-7)


def test_polychoric_correlations_and_thresholds_match_r():
    data, wanted = prepared(ITEMS.dropna()), expected("bfi_polychoric")
    assert_allclose(correlations_of(data, "polychoric").matrix, wanted["correlation"], atol=1e-4)
    cuts = [polychoric.thresholds(polychoric.ordinal_codes(column)) for column in data.values.T]
    assert_allclose(cuts, wanted["thresholds"], atol=1e-6)


@pytest.mark.parametrize("rho", [-0.7, 0.0, 0.5, 0.95])
def test_polychoric_and_polyserial_recover_a_planted_correlation(rho):
    rng = np.random.default_rng(0)
    truth = np.array([[1, rho, 0.3], [rho, 1, 0.3 * rho], [0.3, 0.3 * rho, 1]])
    a, b, c = rng.multivariate_normal(np.zeros(3), truth, 40_000, method="cholesky").T
    frame = pd.DataFrame({"a": (a > 0.8) * 1.0, "b": np.digitize(b, [-1, 0, 0.4]) ** 2, "c": c})
    frame.loc[::7, "a"] = np.nan
    assert_allclose(correlations_of(prepared(frame), "polychoric").matrix, truth, atol=0.02)


@given(st.integers(0, 10_000), st.floats(0, 0.4), st.sampled_from([0, 1.7e9]))
def test_pairwise_correlations_match_pandas_under_any_offset(seed, share, offset):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((60, 4)) < share, np.nan, rng.normal(size=(60, 4)))
    assert_allclose(pearson(values + offset)[0], pd.DataFrame(values).corr(), atol=1e-6)


def test_adequacy_and_parallel_analysis_match_r():
    found, wanted = screen(prepared(ITEMS.dropna())), expected("bfi_diagnostics")
    assert found.adequacy.kmo == pytest.approx(wanted["kmo"], rel=1e-6)
    assert_allclose(found.adequacy.item_kmo, wanted["kmo_items"], rtol=1e-6)
    assert vars(found.adequacy.bartlett) == pytest.approx(wanted["bartlett"], rel=1e-6)
    assert found.suggested_k == wanted["parallel"]["components"]


@pytest.mark.parametrize("kind", ["pearson", "spearman", "polychoric"])
def test_skewed_noise_with_many_gaps_has_no_factors(kind):
    rng = np.random.default_rng(1)
    noise = np.where(rng.random((600, 12)) < 0.45, np.nan, rng.poisson(0.8, (600, 12)))
    assert screen(prepared(pd.DataFrame(noise)), kind).suggested_k == 0


@pytest.mark.parametrize("kind", ["pearson", "spearman", "polychoric"])
@pytest.mark.parametrize(
    "derived",
    [
        lambda items: items.sum(axis=1),
        lambda items: items.mean(axis=1, skipna=False).round(3),
        lambda items: 7 - items["A1"],
    ],
    ids=["sum around gaps", "rounded mean", "reversed copy"],
)
def test_a_derived_column_is_named_wherever_it_stands(kind, derived):
    frame = ITEMS.iloc[:400, :9].assign(derived=derived(ITEMS.iloc[:400, :7]), last=ITEMS["O5"])
    with pytest.raises(DimredError, match=r"singular: derived can be computed from A1"):
        correlations_of(prepared(frame), kind)


def test_columns_that_never_meet_are_named():
    frame = ITEMS.iloc[:200, :5].copy()
    frame.loc[:99, "A1"] = frame.loc[100:, "A2"] = np.nan
    with pytest.raises(DimredError, match="A1 has no correlation with A2"):
        correlations_of(prepared(frame), "pearson")


def test_contradictory_pairwise_correlations_are_smoothed_with_a_warning():
    rng = np.random.default_rng(2)
    x, gap = rng.normal(size=100), np.full(100, np.nan)
    y = x + rng.normal(0, 0.3, 100)
    frame = pd.DataFrame({"a": [*x, *x, *gap], "b": [*y, *gap, *x], "c": [*gap, *y, *-y]})
    found = correlations_of(prepared(frame), "pearson")
    assert np.linalg.eigvalsh(found.matrix)[0] > 0
    assert "smoothed" in found.notes[-1].text


def test_a_questionnaire_is_told_from_its_background_columns():
    found = find_questionnaire(prepared(BFI.assign(A2=BFI["A2"].clip(2))))
    assert found.others == ("gender", "education", "age")
    assert find_questionnaire(prepared(ITEMS)) is None
    assert find_questionnaire(prepared("sample:telecom")) is None

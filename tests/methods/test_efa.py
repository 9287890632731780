import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core.data import telecom
from dimred_core.data.samples import SURVEY_REVERSED
from dimred_core.methods.factors import extraction
from dimred_core.methods.factors.fit_statistics import degrees_of_freedom, most_factors
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.notes import listing
from tests.support import REFERENCE_DATA, ROOT, expected

ITEMS = pd.read_csv(REFERENCE_DATA / "bfi.csv").iloc[:, :25]
COMPLETE = ITEMS.dropna()
BFI = expected("bfi_efa")
INPUTS = ROOT / "tests" / "inputs"


def assert_solution(model, wanted, tolerance=0.002):
    found = model.summary() | {"pattern": model.loadings}
    for key in ("pattern", "phi", "structure", "communalities", "uniquenesses"):
        assert_allclose(found[key], wanted[key], atol=tolerance, err_msg=key)
    assert_allclose(found["ss_loadings"], wanted["ss_loadings"], atol=0.005)


def said(result, level):
    return " ".join(note.text for note in result.notes if note.level == level)


@pytest.mark.parametrize("rotation", BFI["solutions"]["ml"])
@pytest.mark.parametrize("method", BFI["solutions"])
def test_solutions_match_psych(method, rotation):
    result = dr.fit(COMPLETE, "efa", extraction=method, rotation=rotation)
    assert_solution(result.model, BFI["solutions"][method][rotation])
    assert result.settings.k == 5
    warned = {note.code for note in result.notes if note.level == "warning"}
    assert rotation == "none" or warned <= {"direction-undecided"}


def test_pairwise_and_polychoric_solutions_match_psych():
    pairwise = dr.fit(ITEMS, "efa")
    assert_solution(pairwise.model, expected("bfi_pairwise")["minres_oblimin"])
    assert pairwise.model.summary()["kmo"] == pytest.approx(expected("bfi_pairwise")["kmo"])
    assert len(pairwise.points) == len(ITEMS)
    ordinal = dr.fit(COMPLETE, "efa", correlation="polychoric")
    assert_solution(ordinal.model, expected("bfi_polychoric")["minres_oblimin"], 0.003)


def test_fit_statistics_match_psych():
    fit, wanted = dr.fit(COMPLETE, "efa", extraction="ml").model.fit, BFI["ml_fit"]
    assert fit.df == wanted["df"]
    assert fit.p == pytest.approx(wanted["p"], rel=1e-3, abs=0)
    for name in ("chisq", "bic", "rmsea", "tli", "rmsr"):
        assert getattr(fit, name) == pytest.approx(wanted[name], rel=1e-4), name
    assert_allclose([fit.rmsea_low, fit.rmsea_high], wanted["rmsea_ci90"], atol=1e-5)
    model = dr.fit(COMPLETE, "efa").model
    for name, value in expected("factor_variants")["exploratory"]["minres_fit"].items():
        assert getattr(model.fit, name) == pytest.approx(value, rel=1e-3), name
    assert np.sqrt(np.sum(model.residuals**2) / (25 * 24)) == pytest.approx(model.fit.rmsr)


def test_a_correlation_matrix_matches_factanal():
    wanted, path = expected("harman74_efa"), REFERENCE_DATA / "harman74.csv"
    options = {"k": 4, "extraction": "ml", "rotation": "varimax"}
    result = dr.fit(path, "efa", input="correlation", n=145, **options)
    assert_solution(result.model, wanted["ml_varimax"])
    assert result.model.fit.chisq == pytest.approx(wanted["chisq"], abs=0.01)
    assert result.model.fit.p == pytest.approx(wanted["p"], abs=1e-5)
    with pytest.raises(dr.DimredError):
        result.transform(COMPLETE)

    unsized = dr.fit(path, "efa", **options)
    assert_solution(unsized.model, wanted["ml_varimax"])
    assert unsized.model.fit.chisq is None
    with pytest.raises(dr.DimredError, match=r"\(n\), or set k"):
        dr.fit(path, "efa")


@pytest.mark.parametrize("kind", ["regression", "bartlett", "tenberge"])
def test_scores_match_psych_for_old_and_new_rows(kind):
    result, wanted = dr.fit(COMPLETE, "efa", scores=kind), expected("bfi_scores")
    assert_allclose(result.model.weights, wanted[kind]["weights"], atol=0.002)
    assert_allclose(result.points[:5], wanted[kind]["first_scores"], atol=0.005)
    assert_allclose(result.transform(COMPLETE[:5]), result.points[:5], atol=1e-10)
    if kind == "regression":
        assert_allclose(result.model.determinacy, wanted["determinacy"], atol=0.002)
    else:
        assert np.all(result.model.determinacy < wanted["determinacy"])


def test_a_row_with_gaps_is_scored_from_the_columns_that_it_has():
    result, row = dr.fit(COMPLETE, "efa"), COMPLETE[:1].astype(float)
    row[["A2", "N1", "N2"]] = np.nan
    seen = row.iloc[0].notna().to_numpy()
    weights = np.linalg.solve(COMPLETE.loc[:, seen].corr(), result.model.structure[seen])
    standardized = ((row - COMPLETE.mean()) / COMPLETE.std()).loc[:, seen]
    assert_allclose(result.transform(row), standardized @ weights, atol=1e-8)


@pytest.mark.parametrize("scaling", ["standard", "none", "minmax"])
def test_reliability_matches_psych_whatever_the_scaling(scaling):
    result = dr.fit(COMPLETE, "efa", scaling=scaling)
    assert len(result.model.scales) == 5
    for scale in result.model.scales:
        items = np.array(result.columns)[scale.items]
        wanted = expected("bfi_reliability")["scales"][items[0][0]]
        assert (list(items), list(items[scale.reversed])) == (wanted["items"], wanted["reversed"])
        assert scale.alpha == pytest.approx(wanted["alpha_raw"], abs=1e-6)
        assert scale.standardized_alpha == pytest.approx(wanted["alpha_std"], abs=1e-6)
        assert scale.omega == pytest.approx(wanted["omega_total"], abs=0.001)
        assert_allclose(scale.alpha_if_dropped, wanted["alpha_raw_if_dropped"], atol=1e-6)
        assert_allclose(scale.item_rest, wanted["item_rest_correlation"], atol=1e-6)


def test_alpha_is_standardised_for_items_in_unlike_units():
    scale = dr.fit(
        COMPLETE.assign(N1=COMPLETE["N1"] * 1_000), "efa", factor_items="all"
    ).model.scales[0]
    wanted = expected("bfi_reliability")["scales"]["N"]
    assert scale.alpha == pytest.approx(wanted["alpha_std"], abs=1e-6)
    assert_allclose(scale.alpha_if_dropped, wanted["alpha_std_if_dropped"], atol=1e-6)


def test_telecom_gives_back_its_three_factors_and_their_correlations():
    result = dr.fit("sample:telecom", "efa")
    pattern = pd.DataFrame(result.model.loadings, result.columns)
    homes = [pattern.loc[list(items)].idxmax(axis=1) for items in telecom.MEASURES.values()]
    assert [found.nunique() for found in homes] == [1, 1, 1]
    order = [found.iloc[0] for found in homes]
    assert_allclose(result.model.phi[np.ix_(order, order)], telecom.FACTOR_CORRELATIONS, atol=0.04)


def test_reversed_cross_loading_and_weak_items_are_named():
    assert "reliability: {}, {} and {}.".format(*SURVEY_REVERSED) in said(
        dr.fit("sample:survey", "efa"), "info"
    )
    noise = np.random.default_rng(0).normal(size=len(COMPLETE))
    notes = said(dr.fit(COMPLETE.assign(luck=noise), "efa", factor_items="all"), "info")
    salient = np.abs(BFI["solutions"]["minres"]["oblimin"]["pattern"]) >= 0.3
    assert f"two factors: {listing(ITEMS.columns[salient.sum(axis=1) > 1])}." in notes
    assert "a high score means low answers to E3, E4 and E5." in notes
    assert "in no scale: luck." in notes


def test_answers_in_words_are_keyed_and_scored():
    result = dr.fit(INPUTS / "likert_text.csv", "efa", k=2)
    table = FactorTables.of(result).reliability().set_index("Reversed")
    assert set(table.index) == {"q3", "q7"}
    assert table.loc["q3", "Alpha"] == pytest.approx(0.8278, abs=1e-4)


@pytest.mark.parametrize("method", extraction.EXTRACTIONS)
def test_a_heywood_case_is_named(method):
    result = dr.fit(INPUTS / "heywood.csv", "efa", k=1, extraction=method)
    assert "Heywood case: the factors claim all of the variance of t1," in said(result, "warning")
    assert np.isfinite(result.points).all()


def test_non_convergence_is_said(monkeypatch):
    monkeypatch.setattr(extraction, "_MOST_STEPS", 1)
    for method in extraction.EXTRACTIONS:
        result = dr.fit(COMPLETE[:777], "efa", extraction=method)
        assert "did not converge" in said(result, "warning")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (INPUTS / "heywood.csv", {"k": 2}, r"Too many factors: 4 columns.*freedom -1"),
        (
            INPUTS / "total_score.csv",
            {"factor_items": "all"},
            r"singular: total .*Leave out total\.",
        ),
        (INPUTS / "few_rows_many_columns.csv", {}, "12 rows for 60 columns"),
        (COMPLETE[["A1", "A2"]], {}, "at least 3 columns"),
        ("sample:wine", {"correlation": "polychoric"}, "Choose Pearson or Spearman"),
        ("sample:subscribers", {}, "There are no factors here"),
    ],
)
def test_what_cannot_have_factors_is_refused(data, options, message):
    with pytest.raises(dr.DimredError, match=message):
        dr.fit(data, "efa", **options)


@given(st.integers(0, 1_000), st.integers(1, 4), st.sampled_from(list(extraction.EXTRACTIONS)))
def test_factors_forced_on_noise_are_finite_and_disowned(seed, k, method):
    noise = np.random.default_rng(seed).normal(size=(60, 8))
    result = dr.fit(noise, "efa", k=k, extraction=method, starts=2, scores="tenberge")
    assert np.isfinite(result.points).all()
    assert ("describe chance" in said(result, "warning")) == (
        not result.model.screening.suggested_k
    )


@given(st.integers(0, 1_000), st.sampled_from(list(extraction.EXTRACTIONS)))
def test_an_exact_model_is_recovered(seed, method):
    loadings = np.random.default_rng(seed).uniform(-0.6, 0.6, (12, 2))
    common = loadings @ loadings.T
    found = extraction.extract(common + np.diag(1 - np.diag(common)), 2, method)
    assert found.converged
    assert_allclose(found.loadings @ found.loadings.T, common, atol=1e-4)


@given(st.integers(3, 2_000))
def test_the_most_factors_is_the_last_with_degrees_of_freedom(columns):
    most = most_factors(columns)
    assert degrees_of_freedom(columns, most) >= 0 > degrees_of_freedom(columns, most + 1)


def test_names_follow_into_every_table_and_never_collide():
    tables = FactorTables.of(dr.fit("sample:survey", "efa"), ["Trust", "Trust", "Item"])
    assert tables.names == ["Trust", "Trust (2)", "Item (3)"]
    frames = {detail.title: detail.frame for detail in tables.details()}
    assert list(frames["Loadings"])[:4] == ["Item", *tables.names]
    assert list(frames["Reliability"]["Factor"]) == tables.names

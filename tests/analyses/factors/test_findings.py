from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from benchmarks.factor_count import Design
from dimred_core.analyses.confirmation import findings as cfa
from dimred_core.analyses.confirmation import invariance_findings as groups
from dimred_core.analyses.confirmation.confirmation import confirm
from dimred_core.analyses.confirmation.invariance import check_invariance
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.factors import findings as factors
from dimred_core.analyses.factors import reporting
from dimred_core.data.preparation import Preparation
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.fitting import prepare_for
from tests.support import REFERENCE_DATA, ROOT, expected

ITEMS = pd.read_csv(REFERENCE_DATA / "bfi.csv").iloc[:, :25].dropna()
SURVEY = "trust =~ trust1 + trust2 + trust3\nvalue =~ value1 + value2 + value3"


def prepared(data):
    return prepare_for("efa", dr.load(data), Preparation())


def noise(seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(200, 6))).add_prefix("q")


@pytest.mark.parametrize(
    ("data", "suits"),
    [
        ("sample:survey", True),
        ("sample:telecom", True),
        (noise(0), False),
        (ROOT / "tests" / "inputs" / "total_score.csv", True),
        (ROOT / "tests" / "inputs" / "few_rows_many_columns.csv", False),
    ],
)
def test_only_suitable_data_is_offered_factors(data, suits):
    assert factors.suits_factors(prepared(data)) is suits


def test_the_headline_counts_names_and_doubts():
    finding = factors.factors_finding(dr.fit(ITEMS, "efa"), list("NECAO"))
    assert finding.text.startswith("5 factors (N, E, C, A and O) explain 42% of the variance in 25")
    assert "KMO is 0.85 (good); Bartlett's χ²(300) = 18,146.1" in finding.detail
    assert finding.tone == "found"
    too_many = factors.factors_finding(dr.fit("sample:survey", "efa", k=4, extraction="pa"))
    assert "Only 3 can be told from chance" in too_many.text
    assert "three items of its own" in factors.factors_finding(dr.fit(ITEMS, "efa", k=6)).text
    assert factors.factors_finding(dr.fit(noise(0), "efa", k=2)).tone == "nothing"


def test_a_headline_never_endorses_a_model_that_its_own_fit_rejects():
    table = Design(4, 4, 0.7, 0.8, 400, "5 steps").table(np.random.default_rng(0))
    found, one = (factors.factors_finding(dr.fit(table, "efa", k=k)) for k in (None, 1))
    assert found.text.startswith("4 factors") and found.tone == "found"
    assert "does not fit" in one.text and "clearly" not in one.text and one.tone == "caution"


def test_the_paper_table_holds_psychs_numbers():
    result = dr.fit(ITEMS, "efa")
    tables = FactorTables.of(result, list("NECAO"))
    table = reporting.paper_table(tables, 0.3)
    wanted = expected("bfi_efa")["solutions"]["minres"]["oblimin"]
    loading, communality = wanted["pattern"][0][3], wanted["communalities"][0]
    cells = ["", "", "", f"{loading:.2f}".replace("0.", "."), "", f"{communality:.2f}"[1:]]
    assert list(table.loc["A1 (R)"]) == cells
    assert list(table.loc["Cronbach's alpha"]) == [".82", ".77", ".74", ".72", ".61", ""]
    assert "N = 2,436. Rotation: Oblimin." in reporting.paper_note(result, 0.3)
    assert "below the usual 0.7 for O (0.61)." in factors.reliability_finding(tables).text


def test_a_model_is_confirmed_only_when_it_fits_rows_that_did_not_suggest_it():
    tested = confirm(prepared("sample:survey"), CfaSettings(SURVEY))
    assert cfa.confirmation_finding(tested).text == "The model fits 1,200 rows well."
    assert "not confirmed" in cfa.confirmation_finding(tested, "same rows").text
    assert cfa.validity_finding(tested).text.count("validity holds") == 2


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("f =~ trust1 + trust2 + trust3 + value1 + value2 + value3", "falls short"),
        ("f =~ trust1 + trust2 + trust3", "cannot be tested"),
    ],
)
def test_a_wrong_or_untestable_model_is_not_confirmed(model, words):
    finding = cfa.confirmation_finding(confirm(prepared("sample:survey"), CfaSettings(model)))
    assert words in finding.text and finding.tone == "caution"


def test_scaled_indices_that_the_robust_ones_contradict_confirm_nothing():
    model = "C =~ C1 + C2 + C3 + C4 + C5\nO =~ O1 + O2 + O3 + O4 + O5"
    tested = confirm(prepared(ITEMS), CfaSettings(model, estimator="wlsmv"))
    passing = replace(tested.fit, cfi=0.96, rmsea=0.05, cfi_robust=0.95, rmsea_robust=0.05)
    for robust, code in ((0.95, "model-fits"), (0.85, "model-fit-disputed")):
        fit = replace(passing, cfi_robust=robust)
        assert cfa.confirmation_finding(replace(tested, fit=fit)).code == code


def test_a_handful_of_rows_confirms_nothing():
    tested = confirm(prepared("sample:survey"), CfaSettings(SURVEY), np.arange(40))
    assert "40 rows are too few" in cfa.confirmation_finding(tested).text


def test_one_scale_cut_in_two_lacks_discriminant_validity():
    model = "a =~ trust1 + trust5\nb =~ trust2 + trust3 + trust4\nc =~ ease1 + ease3"
    tested = confirm(prepared("sample:survey"), CfaSettings(model))
    assert "for a with b" in cfa.validity_finding(tested).text


@pytest.mark.parametrize("seed", range(6))
def test_noise_confirms_nothing(seed):
    data = prepared(noise(seed).assign(side=["left", "right"] * 100))
    settings = CfaSettings("f =~ q0 + q1 + q2\ng =~ q3 + q4 + q5", group="side")
    for test, say in (
        (confirm, cfa.confirmation_finding),
        (check_invariance, groups.invariance_finding),
    ):
        try:
            assert say(test(data, settings)).tone == "nothing"
        except dr.DimredError as refusal:
            assert "correlate" in str(refusal)


def test_invariance_that_holds_is_said_plainly():
    tested = check_invariance(prepared("sample:survey"), CfaSettings(SURVEY, group="mode"))
    assert "same thing across mode (strict invariance)" in groups.invariance_finding(tested).text
    assert list(groups.invariance_table(tested)["Verdict"]) == [
        "baseline",
        "holds",
        "holds",
        "holds",
    ]

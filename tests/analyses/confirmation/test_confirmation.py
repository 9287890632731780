import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core import DimredError, load
from dimred_core.analyses.confirmation.choice import ModelSource, choose_model
from dimred_core.analyses.confirmation.confirmation import confirm
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.suggestion import halves, scales_by_name, suggest_model
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.fitting import fit_method
from tests.analyses.confirmation.support import PUPILS, fitted, prepared
from tests.support import REFERENCE_DATA, ROOT, expected

LAVAAN, VARIANTS = expected("holzinger_cfa"), expected("factor_variants")["confirmatory"]
MODEL, ITEMS = LAVAAN["model"], [f"x{number}" for number in range(1, 10)]


def assert_parameters(found, wanted):
    wanted = pd.DataFrame(wanted).set_index(["lhs", "op", "rhs"])
    found = found.set_index(["left", "operator", "right"])
    assert set(found.index) == set(wanted.index)
    assert_allclose(found.loc[wanted.index, ["estimate", "se", "standardized"]], wanted, atol=0.001)


def test_fit_and_estimates_match_lavaan():
    found = fitted()
    names = {"npar": "parameters", "pvalue": "p", "logl": "log_likelihood"}
    names |= {"rmsea.ci.lower": "rmsea_low", "rmsea.ci.upper": "rmsea_high"}
    for key, value in LAVAAN["fit"].items():
        ours = getattr(found.fit, names.get(key, key.replace(".", "_")))
        assert ours == pytest.approx(value, rel=2e-5, abs=0), key
    assert_parameters(found.parameters, LAVAAN["parameters"])
    assert found.proper and not found.notes


@pytest.mark.parametrize("name", VARIANTS)
def test_other_kinds_of_model_match_lavaan(name):
    case = VARIANTS[name]
    found = fitted(model=case["model"], identification=case["identification"])
    assert {key: getattr(found.fit, key) for key in case["fit"]} == pytest.approx(case["fit"], 1e-4)
    assert_parameters(found.parameters, case["parameters"])


def test_modification_indices_match_lavaan():
    found, wanted = fitted().modifications[:10], pd.DataFrame(LAVAAN["modification_indices"])
    assert found.iloc[:, :3].to_numpy().tolist() == wanted.iloc[:, :3].to_numpy().tolist()
    assert_allclose(found.iloc[:, 3:], wanted[["mi", "epc"]], atol=0.005)


@pytest.mark.parametrize("sign", [1, -1])
def test_validity_matches_semtools_however_an_item_is_keyed(sign):
    found = fitted(PUPILS.assign(x2=sign * PUPILS["x2"])).summary()
    for key in ("composite_reliability", "ave", "htmt", "htmt2"):
        assert_allclose(found[key], LAVAAN[key], atol=1e-4, err_msg=key)


@given(
    st.lists(st.sampled_from([1e-6, -1e-2, 1, -1, 1e3, 1e8]), min_size=9, max_size=9),
    st.sampled_from(["marker", "variance"]),
)
def test_rescaling_columns_does_not_change_the_fit(units, identification):
    found = fitted((PUPILS[ITEMS] + 1e4) * units, identification=identification)
    assert found.fit.chisq == pytest.approx(LAVAAN["fit"]["chisq"], abs=1e-4)
    assert found.modifications["modification_index"][0] == pytest.approx(36.411, abs=0.005)


def test_a_correlation_matrix_gives_the_fit_of_its_rows(tmp_path):
    PUPILS[ITEMS].corr().to_csv(path := tmp_path / "correlations.csv")
    found = fitted(load(path, input="correlation", n=301))
    assert found.fit.chisq == pytest.approx(LAVAAN["fit"]["chisq"], abs=1e-4)
    with pytest.raises(DimredError, match="sample size"):
        fitted(path)


def test_rows_with_gaps_are_counted_and_the_users_filter_is_kept():
    frame = PUPILS.assign(x1=PUPILS["x1"].mask(PUPILS.index < 10))
    found = confirm(prepared(frame, where="school = Pasteur"), CfaSettings(MODEL))
    assert found.rows == 146
    assert "10 of 156" in found.notes[0].text


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("f =~ x1 + x2", "not identified: it has 4 parameters"),
        ("f =~ NA*x1 + x2 + x3 + x4 + x5", "not identified: no data could decide f =~ x1"),
        ("f =~ x1 + x2\ng =~ x4 + x5 + x6\nf ~~ 0*g", "not identified.* f =~ x2"),
        ("f =~ x1 + x2\ng =~ x4 + x5 + x6\nx1 ~~ x2", "not identified.*x1 ~~ x2"),
        ("f =~ x1 + x2 + x33", "no column called 'x33'. Did you mean x3?"),
        ("f =~ x1 + x2 + school", "must hold numbers. Take school out"),
        (MODEL + "\nvisual ~~ 50*speed", "impossible covariances"),
    ],
)
def test_a_model_that_cannot_be_fitted_gets_its_cause(model, message):
    with pytest.raises(DimredError, match=message):
        fitted(model=model)


def test_a_negative_variance_is_named():
    found = fitted(ROOT / "tests" / "inputs" / "heywood.csv", "f =~ t1 + t2 + t3 + t4")
    assert not found.proper
    assert "residual variance of t1 is negative" in found.notes[0].text


def test_a_reverse_keyed_marker_is_pointed_out():
    assert "load against visual," in fitted(PUPILS.assign(x1=-PUPILS["x1"])).notes[0].text


def test_a_suggested_model_is_tested_on_rows_that_had_no_say():
    data = prepared("sample:survey")
    suggestion = suggest_model(data, EfaSettings())
    explored = halves(data, EfaSettings().seed)[0]
    assert (len(explored), len(suggestion.held_out)) == (600, 600)
    assert not np.isin(suggestion.held_out, explored).any()
    whole = pd.DataFrame(fit_method(data, "efa", EfaSettings()).model.loadings, data.columns)
    for factor, items in enumerate(suggestion.members):
        assert set(items) == set(whole.index[whole[factor].abs() > 0.3])
        assert whole.loc[items[0], factor] > 0
    assert confirm(data, CfaSettings(suggestion.model("abc")), suggestion.held_out).rows == 600

    # Scrambling one item in the held-out rows must not change what the other half suggests.
    frame = data.frame.copy()
    frame.loc[suggestion.held_out, "trust1"] = np.random.default_rng(0).integers(1, 6, 600)
    assert set(suggest_model(prepared(frame), EfaSettings()).members) == set(suggestion.members)
    assert suggest_model(data, EfaSettings(), split=False).held_out is None


def test_only_a_model_from_theory_is_tested_on_every_row():
    def chosen(**choice):
        return choose_model(data, ModelSource(**choice), CfaSettings("typed"), EfaSettings())

    data = prepared("sample:survey")
    assert (chosen().origin, chosen(split=False).origin) == ("other rows", "same rows")
    assert (chosen(model_from="typed").within, chosen(model_from="typed").origin) == (
        None,
        "theory",
    )
    assert_allclose(chosen(model_from="typed", held_out=True).within, chosen().within)
    assert chosen(model_from="assigned").settings.model.startswith("trust =~ trust1 + ")


def test_scales_are_read_from_names_with_a_plainly_keyed_item_first():
    found = scales_by_name(prepared(REFERENCE_DATA / "bfi.csv"))
    assert list(found) == list("ACENO")
    assert found["A"] == ("A2", "A3", "A4", "A5", "A1")


def test_repeats_are_judged_on_every_input_and_not_on_the_models_items():
    rng = np.random.default_rng(0)
    traits = np.repeat(rng.normal(size=(400, 4)), 4, axis=1)
    ratings = np.clip(np.round(3 + traits + rng.normal(0, 0.7, traits.shape)), 1, 5)
    frame = pd.DataFrame(ratings).add_prefix("q")
    assert not frame.duplicated().any() and frame.iloc[:, :4].duplicated().sum() > 100
    twice = pd.concat([frame, frame.head(7)], ignore_index=True)
    assert dr.Study(twice, drop_repeats=True).cfa("f =~ q0 + q1 + q2 + q3").tested.rows == 400

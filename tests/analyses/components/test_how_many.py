import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core.analyses.components.findings import (
    criteria_finding,
    how_many_finding,
    picture_cautions,
)
from dimred_core.analyses.components.how_many import advise, how_many, suggest_k
from dimred_core.analyses.components.how_many.criteria import elbow
from dimred_core.analyses.components.how_many.held_out import fold_errors
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.parallel_analysis import normal_spectra, shuffled_spectra
from dimred_core.methods.pca import principal_axes
from tests.support import REFERENCE_DATA, customers, expected


def prepared(data, reading=None, **options):
    return prepare_for("pca", dr.load(data, **(reading or {})), Preparation(**options))


def planted(rows, columns, strengths, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(rows, len(strengths))) * strengths
    return scores @ rng.normal(size=(len(strengths), columns)) + rng.normal(size=(rows, columns))


def counts(evidence):
    return {(c.name, c.share) if c.share else c.name: c.count for c in evidence.criteria}


def test_bfi_matches_psych():
    r = expected("bfi_diagnostics")
    evidence = how_many(prepared(pd.read_csv(REFERENCE_DATA / "bfi.csv")[r["variables"]].dropna()))
    assert_allclose(evidence.advice.eigenvalues, r["eigenvalues"], rtol=1e-6)
    assert_allclose(evidence.partials[1:11], r["map"]["values"], rtol=1e-6)
    chance = r["parallel"]["component_random_mean"]
    assert_allclose(evidence.advice.parallel.chance, chance, atol=0.01)
    assert_allclose(normal_spectra(r["n"], 25).mean(axis=0), chance, atol=0.01)
    found = counts(evidence)
    assert evidence.suggested_k == found["parallel"] == found["partials"] == 5
    assert found["kaiser"] == np.sum(np.array(r["eigenvalues"]) > 1)
    assert found["variance", 0.8] == 1 + np.sum(np.cumsum(r["eigenvalues"]) < 0.8 * 25)


NOISE = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(0, 1.5, shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(2, shape),
    "rare": lambda rng, shape: rng.binomial(1, 0.1, shape) * 1.0,
}


@pytest.mark.parametrize("family", NOISE)
def test_independent_columns_get_none(family):
    rng, found = np.random.default_rng(1), []
    for shape in [(12, 5), (40, 3), (20, 60), (400, 12)] * 10:
        values = NOISE[family](rng, shape) * rng.lognormal(0, 2, shape[1])
        found.append(suggest_k(prepared(values, scaling=rng.choice(["standard", "none"]))))
    assert np.mean(np.array(found) == 0) >= 0.95


def test_samples_get_their_known_counts():
    for name, count in {"subscribers": 0, "products": 5, "telecom": 3, "survey": 3}.items():
        assert suggest_k(prepared(f"sample:{name}")) == count


@pytest.mark.parametrize("scaling", ["standard", "robust", "minmax", "none"])
def test_units_do_not_change_the_count(scaling):
    table = prepared(planted(400, 16, [1, 1, 1]) * np.logspace(-3, 5, 16) + 1e6, scaling=scaling)
    assert suggest_k(table) == 3
    cautions = " ".join(finding.text for finding in picture_cautions(advise(table)))
    assert ("widest spread" in cautions) == (scaling == "none")


def test_every_test_finds_a_planted_count():
    evidence = how_many(prepared(planted(600, 30, [1, 1, 1, 1])))
    found = counts(evidence)
    assert found["parallel"] == found["partials"] == found["held_out"] == 4 <= found["stability"]
    assert criteria_finding(evidence).text == "Every test agrees on 4 components."


def test_on_noise_only_the_rules_of_thumb_find_components():
    evidence = how_many(prepared(np.random.default_rng(0).normal(size=(2_000, 24))))
    assert {c.count for c in evidence.criteria if not c.rough} == {0}
    assert counts(evidence)["kaiser"] > 8
    findings = [
        how_many_finding(evidence.advice),
        *picture_cautions(evidence.advice),
        criteria_finding(evidence),
    ]
    assert "found" not in {finding.tone for finding in findings}
    assert "too little for a 2D view" in findings[1].text


def test_weak_components_are_found_in_the_shadow_of_strong_ones():
    evidence = how_many(prepared(planted(500, 20, [20, 10, 5, 3])))
    assert counts(evidence)["parallel"] < evidence.suggested_k == 4
    assert "sharp drop after number 4" in how_many_finding(evidence.advice).detail
    assert "disagree" in criteria_finding(evidence).text


def test_lone_columns_beside_a_tight_block_are_not_shared_dimensions():
    lone = np.random.default_rng(1).normal(size=(500, 4))
    assert suggest_k(prepared(np.hstack([planted(500, 16, [30]), lone]))) == 1


@pytest.mark.parametrize("missing", ["median", "knn", "iterative"])
def test_filling_gaps_makes_no_component(missing):
    values = np.random.default_rng(0).lognormal(size=(1_500, 20))
    values[:600, :14] = np.nan
    assert suggest_k(prepared(values, missing=missing)) == 0


def test_a_category_is_not_correlated_with_itself():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(list("xyz"), 600) for name in "abc"})
    frame["size"] = rng.normal(size=600)
    assert suggest_k(prepared(frame, categorical=tuple("abc"))) == 0
    frame["size"] += 2 * (frame["a"] == "x")
    assert suggest_k(prepared(frame, categorical=tuple("abc"))) == 1


@pytest.mark.parametrize(("n", "basis"), [(2_436, "chance"), (None, "partials")])
def test_a_correlation_matrix_is_advised_too(n, basis):
    items = pd.read_csv(REFERENCE_DATA / "bfi.csv")[expected("bfi_diagnostics")["variables"]]
    evidence = how_many(prepared(items.dropna().corr(), {"input": "correlation", "n": n}))
    assert (evidence.suggested_k, evidence.advice.basis) == (5, basis)


def test_a_sample_of_rows_gives_the_chance_level_of_them_all():
    spectra = shuffled_spectra(np.random.default_rng(0).normal(size=(60_000, 60)))
    edge = (1 + np.sqrt(60 / 60_000)) ** 2  # Marchenko and Pastur
    assert spectra[:, 0].mean() == pytest.approx(edge, abs=0.006)


def test_shuffling_stops_early_only_when_the_count_is_beyond_doubt():
    def draws(values):
        observed = np.linalg.eigvalsh(np.corrcoef(values.T))[::-1]
        return len(shuffled_spectra(values, observed=observed))

    assert draws(planted(500, 30, [1, 1])) == 6
    assert draws(planted(500, 30, [0.2])) == draws(planted(500, 30, [0])) == 100


def test_held_out_errors_are_those_of_really_leaving_each_cell_out():
    values, total = planted(30, 6, [2, 1]), 0
    model = principal_axes(values[5:], 2)
    for row in values[:5] - model.mean:
        for cell in range(6):
            scores = np.linalg.lstsq(np.delete(model.weights, cell, 0), np.delete(row, cell))[0]
            total += (row[cell] - model.weights[cell] @ scores) ** 2
    assert fold_errors(np.arange(5), values, 2)[2] == pytest.approx(total)


def test_the_elbow_needs_a_bend():
    assert elbow(np.array([6, 4, 0.5, 0.45, 0.4, 0.35])) == 2
    assert elbow(np.linspace(1.2, 0.8, 10)) == 0


@given(st.integers(2, 14), st.integers(1, 14), st.integers(0, 99), st.booleans())
def test_any_small_table_gets_sane_advice(rows, columns, seed, coarse):
    values = planted(rows, columns, [2], seed)
    values = (values > 1.5) * 1.0 if coarse else values
    values[:2, 0] = 0, 1
    evidence = how_many(prepared(values))
    assert 0 <= evidence.suggested_k <= min(rows - 2, columns - 1)
    assert np.isfinite(evidence.partials).all()
    assert how_many_finding(evidence.advice).text.startswith(f"Keep {evidence.suggested_k} ")


def test_one_test_is_not_said_to_agree_with_others():
    study = dr.Study(customers())
    evidence = how_many(study.prepared(), study.kind.dependence)
    assert sum(not one.rough for one in evidence.criteria) == 1
    assert criteria_finding(evidence).code == "one-criterion"

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dimred_core as dr
from dimred_core import DimredError, load
from dimred_core.analyses.prediction import (
    PredictionSettings,
    cross_validation,
    figures,
    find_proxies,
    findings,
    score_by_k,
)
from dimred_core.analyses.prediction.folds import Fold, make_folds
from dimred_core.analyses.prediction.models import score
from dimred_core.analyses.prediction.one_fold import Plan, score_fold
from dimred_core.analyses.prediction.target import Target
from dimred_core.data.preparation import Preparation
from dimred_core.methods.pca import PcaSettings
from tests.support import shoppers


def noise(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def two_factors(rows=600, seed=0):
    """Twelve columns that follow two factors, and an amount that follows the weaker one."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(rows, 2))
    frame = 0.5 * noise(rows, 12, seed + 100) + factors[:, [0] * 8 + [1] * 4]
    return frame, factors[:, 1] + 0.7 * rng.normal(size=rows)


def predict(frame, method="pca", preparation=None, **settings):
    preparation = Preparation(target="y", **preparation or {})
    return score_by_k(load(frame), preparation, PredictionSettings(**settings), method)


def folds_of(frame, **settings):
    chosen = PredictionSettings(**settings)
    setup = cross_validation.set_up(load(frame), Preparation(target="y"), chosen, "pca", "y")
    return make_folds(setup.prepared, setup.outcome, setup.records, chosen)[0]


def said(prediction):
    return " ".join(note.text for note in prediction.notes)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_scores_match_a_scikit_learn_pipeline_on_the_same_folds(classes):
    frame, amount = two_factors()
    y = pd.qcut(amount, classes, labels=False) if classes else amount
    found = predict(frame.assign(y=y))
    folds = [(fold.train, fold.test) for fold in folds_of(frame.assign(y=y))]
    for k in (1, 2, 5, 12):
        pipeline = make_pipeline(
            StandardScaler(), PCA(k), (LogisticRegression if classes else Ridge)()
        )
        scoring = "roc_auc_ovr" if classes else "r2"
        theirs = cross_val_score(pipeline, frame, y, cv=folds, scoring=scoring).mean()
        assert found.by_k[k] == pytest.approx(theirs, abs=0.02 if k == 1 else 0.01)
    assert found.metric == ("auc" if classes else "r2")
    assert list(found.by_k) == list(range(1, 13))
    assert found.all_columns == found.by_k[12]
    assert (found.verdict, found.enough_k) == ("matches", 2)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 1)), max_size=40))
def test_auc_with_ties_is_scikit_learns(pairs):
    predicted, actual = np.array([(1, 0), (1, 1), *pairs]).T
    outcome = Target("y", np.arange(len(actual)), actual, ("a", "b"))
    ours = score(predicted[:, None], outcome, outcome)
    assert ours == pytest.approx(roc_auc_score(actual, predicted))


def test_telecom_needs_its_three_factors():
    found = score_by_k(load("sample:telecom"), Preparation(), PredictionSettings())
    (finding,) = findings.prediction_findings(found)
    assert "churned, 3 components do about as well as all of the columns" in finding.text
    assert f"{found.by_k[3]:.3f} with 3 components, and {found.all_columns:.3f}" in finding.detail
    assert f"{found.all_columns:.0%} of the time" in findings.prediction_sentence(found)
    assert found.coefficients.wobble_reduced < found.coefficients.wobble_all_columns / 3
    assert "makes the model's weights steadier" in findings.coefficient_finding(found).text
    line = next(t for t in figures.score_by_k_chart(found).figure.data if t.name == "Components")
    assert dict(zip(line.x, line.y, strict=True)) == pytest.approx(found.by_k)
    assert findings.score_table(found).loc["3 components", "AUC"] == round(found.by_k[3], 4)


@pytest.mark.parametrize("classes", [True, False])
def test_a_random_target_on_a_wide_table_scores_at_chance(classes):
    runs = []
    for seed in range(6):
        y = np.random.default_rng(seed + 50).normal(size=80)
        runs.append(predict(noise(80, 300, seed).assign(y=y > 0 if classes else y)))
    assert {run.verdict for run in runs} == {"nothing"}
    scores = [[run.all_columns, run.by_k[2], run.by_k[20]] for run in runs]
    assert np.mean(scores) == pytest.approx(runs[0].chance, abs=0.06)
    for run in runs:
        assert [finding.tone for finding in findings.prediction_findings(run)] == ["nothing"]


def test_nothing_is_learnt_from_held_out_rows():
    frame, y = two_factors(100)
    frame = frame.mask(noise(100, 12, 7) > 1.3)
    changed = frame.copy()
    changed.iloc[80:] = 5 * changed.iloc[80:] + 3
    outcome, fold = Target("y", np.arange(100), y, ()), Fold(np.arange(80), np.arange(80, 100))
    plan = Plan(
        load(frame), Preparation(), PredictionSettings(), "pca", PcaSettings(), outcome, (2,)
    )
    before, after = score_fold(fold, plan), score_fold(fold, replace(plan, table=load(changed)))
    np.testing.assert_array_equal(before.coefficients[2], after.coefficients[2])
    assert before.scores[2] != after.scores[2]


def test_repeated_rows_do_not_leak():
    frame = noise(60, 80).assign(y=np.arange(60) % 2)
    found = predict(pd.concat([frame] * 3, ignore_index=True))
    assert found.verdict == "nothing"
    assert found.all_columns < 0.7
    assert "120 repeated rows" in said(found)


def test_rows_that_are_equal_by_chance_are_still_split():
    frame = (noise(400, 2) > 0).astype(int)
    assert predict(frame.assign(y=frame.x0 + 0.3 * noise(400, 1, 1).x0)).all_columns > 0.6


def test_folds_by_group_stop_a_model_from_recognising_people():
    person = np.repeat(np.arange(40), 8)
    frame = noise(40, 60).iloc[person].reset_index(drop=True) + 0.1 * noise(320, 60, 1)
    frame = frame.assign(person=person, y=person % 2)
    assert predict(frame).all_columns > 0.95
    grouped = predict(frame, group_column="Person")
    assert (grouped.verdict, grouped.columns) == ("nothing", 60)
    ages = frame.assign(x0=noise(40, 1).x0.to_numpy()[person])
    assert predict(ages, group_column="person").giveaways == ()


def test_folds_by_time_train_only_on_the_past():
    days = np.random.default_rng(0).integers(30, size=200)
    frame = noise(200, 3).assign(day=pd.to_datetime(days, unit="D"), y=np.arange(200) % 2)
    folds = folds_of(frame, time_column="day")
    assert len(folds) == 5
    assert all(days[fold.train].max() < days[fold.test].min() for fold in folds)


@given(st.integers(3, 30), st.integers(2, 10), st.integers(0, 9))
def test_every_row_is_tested_once_and_every_fold_has_both_classes(rare, count, seed):
    y = np.arange(60) < rare
    folds = folds_of(noise(60, 2).assign(y=y), folds=count, fold_seed=seed)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(60))
    for fold in folds:
        assert set(y[fold.test]) == set(y[fold.train]) == {True, False}
        assert not set(fold.test) & set(fold.train)


def test_the_way_that_a_target_is_written_does_not_matter():
    frame, amount = two_factors(200)
    spellings = [amount > 0, (amount > 0) * 7.0, np.where(amount > 0, "stays", "goes")]
    assert len({predict(frame.assign(y=y)).all_columns for y in spellings}) == 1


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_units_do_not_matter_even_without_scaling(unit):
    frame, amount = two_factors(100)
    plain, extreme = (
        predict(frame.assign(y=amount) * size, preparation={"scaling": "none"})
        for size in (1, unit)
    )
    assert extreme.by_k == pytest.approx(plain.by_k)


def test_missing_targets_and_rare_classes_are_left_out_and_counted():
    frame, amount = two_factors(200)
    y = np.where(amount > 0, "high", "low").astype(object)
    y[:10], y[10:12] = None, "odd"
    found = predict(frame.assign(y=y))
    assert (found.rows, found.classes) == (188, ("high", "low"))
    assert "10 rows with no y" in said(found)
    assert "odd" in said(found)


def test_whole_numbers_are_classes_unless_the_user_says_otherwise():
    frame, amount = two_factors(200)
    frame = frame.assign(y=np.digitize(amount, [-1, 0, 1]))
    assert predict(frame).classes == ("0", "1", "2", "3")
    assert predict(frame, target_kind="number").metric == "r2"


def test_a_large_table_is_sampled_without_losing_a_rare_class(monkeypatch):
    monkeypatch.setattr(cross_validation, "_MOST_ROWS", 500)
    frame = noise(20_000, 3)
    found = predict(frame.assign(y=frame.x0 + 0.3 * frame.x1 > 3.2))
    assert found.rows == 500
    assert "500 of 20,000 rows" in said(found)
    assert (len(found.folds_all_columns), found.all_columns > 0.98) == (5, True)


def test_the_users_choices_of_rows_and_cells_hold_in_every_fold():
    frame, y = two_factors(200)
    frame.loc[150, "x9"] = 1e9
    choices = {"drop_rows": ("0", "1"), "blank_cells": ("150:x9",)}
    chosen = predict(frame.assign(y=y), preparation=choices)
    frame.loc[150, "x9"] = np.nan
    assert chosen.by_k == pytest.approx(predict(frame.assign(y=y).iloc[2:]).by_k)


def test_one_entry_error_does_not_decide_the_score():
    frame, y = two_factors()
    clean = predict(frame.assign(y=y)).all_columns
    frame.loc[5, "x9"] = 5_000
    assert predict(frame.assign(y=y)).all_columns > clean - 0.06


def test_reducing_hurts_when_the_columns_are_unrelated():
    frame = noise(1_000, 12)
    found = predict(frame.assign(y=frame.x0 + frame.x1 + frame.x2 + noise(1_000, 1, 1).x0))
    (finding,) = findings.prediction_findings(found)
    assert finding.code == "reducing-hurts"


def test_boosted_trees_find_an_interaction_that_a_line_cannot():
    frame = noise(400, 2)
    frame["y"] = frame.x0 * frame.x1 > 0
    assert predict(frame).verdict == "nothing"
    assert predict(frame, predictor="boosted", folds=3).all_columns > 0.9


def test_factor_scores_plus_a_chosen_column():
    frame, amount = two_factors(300)
    plan = np.where(np.arange(300) % 2, "gold", "basic")
    frame = frame.mask(noise(300, 12, 3) > 2).assign(plan=plan, y=amount + 3 * (plan == "gold"))
    alone, plus = (
        predict(frame, "efa", folds=2),
        predict(frame, "efa", folds=2, plus_columns="plan"),
    )
    assert alone.by_k[2] < 0.35
    assert plus.by_k[2] > 0.75
    assert "2 factors plus plan do about as well" in findings.prediction_finding(plus).text


def test_sparse_input_is_scored_through_svd():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    used = rng.random((200, 60)) < np.where(np.arange(60) % 2 == y[:, None], 0.2, 0.02)
    table = load(pd.DataFrame({"y": y}))
    names = tuple(f"w{at}" for at in range(60))
    table = replace(
        table, sparse=sparse.csr_array(used * 1.0), sparse_columns=names, digest="words"
    )
    found = score_by_k(table, Preparation(target="y"), PredictionSettings(), "svd")
    assert min(found.all_columns, found.by_k[2]) > 0.95


def test_columns_that_give_the_target_away_are_flagged():
    frame, amount = two_factors()
    left = amount > 0.5
    leaks = {"refund": left + 0.05 * frame.x0, "days_to_leave": frame.x1.where(left)}
    found = predict(frame.assign(**leaks, y=left))
    assert found.giveaways == tuple(leaks)
    assert "each give y away" in findings.prediction_findings(found)[0].text
    assert predict(frame.assign(logged=amount, y=np.exp(amount))).giveaways == ("logged",)
    coarse = (frame.iloc[:, :2] > 0).assign(copy=left, y=left).astype(int)
    assert predict(coarse).giveaways == ("copy",)
    assert predict(frame.assign(y=left).sort_values("y")).giveaways == ()


def test_a_small_component_that_predicts_is_found():
    frame, y = two_factors()
    assert predict(frame.assign(y=y)).discarded.found == ()
    margin = noise(600, 1, 9).x0
    found = predict(frame.assign(price=frame.x0 + 0.05 * margin, y=margin + 0.5 * frame.x1))
    assert found.discarded.found == (13,)
    assert set(found.discarded.columns) == {"price", "x0"}
    assert "Component 13" in findings.prediction_findings(found)[-1].text
    assert np.argmax(figures.discarded_chart(found).figure.data[0].y) == 12


def test_weights_are_effects_of_one_deviation_of_each_column():
    frame = noise(2_000, 3) * [1, 100, 1]
    found = predict(frame.assign(y=2 * frame.x0 - 0.01 * frame.x1 + 0.1 * noise(2_000, 1, 1).x0))
    weights = found.coefficients.table["all_columns"]
    assert weights.to_dict() == pytest.approx({"x0": 2, "x1": -1, "x2": 0}, abs=0.05)
    assert list(figures.coefficient_chart(found).figure.layout.yaxis.ticktext) == ["x0", "x1", "x2"]


def test_proxies_name_the_columns_that_carry_an_attribute():
    frame, amount = two_factors()
    coin = noise(600, 1, 4).x0 > 0
    table = load(frame.assign(sex=np.where(amount > 0, "f", "m"), coin=coin, y=amount))

    def proxies(attribute, k):
        preparation = Preparation(target="y", protected=("sex", "coin"))
        return find_proxies(table, preparation, PredictionSettings(), attribute, k)

    found = proxies("sex", 2)
    assert set(found.through) == {"x8", "x9", "x10", "x11"}
    assert "sex can be recovered from 2 components" in findings.proxy_finding(found).text
    assert sum(figures.proxy_chart(found).figure.data[0].x) == pytest.approx(1)
    assert not proxies("sex", 1).recovered
    assert findings.proxy_finding(proxies("coin", 2)).tone == "nothing"


def test_a_dozen_rows_claim_nothing():
    frame = noise(12, 3)
    found = predict(frame.assign(y=frame.x0 > frame.x0.median()))
    assert "too few rows" in findings.prediction_finding(found).text


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        (1, {}, "same in every row"),
        ([f"name {row}" for row in range(40)], {}, "too many to learn"),
        ([1, 2, *[None] * 38], {}, "at least 10 rows"),
        ([1, 1, *[0] * 38], {}, "Only one class"),
        (pd.date_range("2020", periods=40), {}, "holds dates"),
        (["a", "b"] * 20, {"target_kind": "number"}, "holds text"),
        ([0, 1] * 20, {"plus_columns": "y"}, "cannot be given y"),
        ([0, 1] * 20, {"group_column": "y"}, "cannot be split"),
        ([0, 1] * 20, {"time_column": "shop"}, "neither dates nor numbers"),
        ([0, 1] * 20, {"time_column": "when"}, "no column called 'when'"),
    ],
)
def test_what_cannot_be_tested_is_refused(y, settings, message):
    with pytest.raises(DimredError, match=message):
        predict(noise(40, 3).assign(shop=["p", "p", "q", "q"] * 10, y=y), **settings)


def test_no_target_is_refused():
    with pytest.raises(DimredError, match="Choose a target"):
        score_by_k(load(noise(40, 3)), Preparation(), PredictionSettings())


@pytest.mark.parametrize("options", [{"predictor": "boosted"}, {"plus_columns": "age"}])
def test_proxies_are_found_with_more_components_than_the_columns_span(options):
    study = dr.Study(shoppers(), categorical="region", exclude="spend", folds=3, **options)
    assert study.prediction.proxies("kind", k=7).summary()["k"] == 6

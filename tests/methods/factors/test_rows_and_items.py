import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import dimred_core as dr
from tests.support import REFERENCE_DATA

BFI = pd.read_csv(REFERENCE_DATA / "bfi.csv")[:800]
ITEMS = tuple(BFI.loc[:, "A1":"O5"])


def codes(outcome):
    return [note.code for note in outcome.notes]


def analysed(frame, **choices):
    return dr.Study(frame, **choices).factors.prepared.columns


def test_factors_use_only_the_ratings_unless_told_otherwise():
    result = dr.fit(BFI, "efa")
    assert result.columns == ITEMS and "ratings-only" in codes(result)
    assert len(dr.fit(BFI).columns) == len(analysed(BFI, factor_items="all")) == 28
    assert analysed(BFI, columns=["A1:O5", "age"]) == (*ITEMS, "age")
    assert analysed(BFI, roles=["age=input"]) == (*ITEMS, "age")


def test_a_second_scale_and_an_item_without_an_extreme_answer_are_items():
    frame = BFI.assign(**{f"yes{at}": (BFI[f"N{at}"] > 3) * 1 for at in range(1, 5)})
    assert analysed(frame) == (*ITEMS, "yes1", "yes2", "yes3", "yes4")
    words = ["kind", "calm", "warm", "open", "tidy", "bold", "keen", "fair"]
    frame = BFI[[*ITEMS[:8], "education", "age"]].set_axis([*words, "education", "age"], axis=1)
    assert analysed(frame.assign(calm=frame["calm"].clip(2))) == tuple(words)


def test_measures_and_counts_are_no_questionnaire():
    counts = np.random.default_rng(0).poisson(np.geomspace(0.1, 9, 24), (300, 24))
    assert len(analysed(pd.DataFrame(counts).add_prefix("species "))) == 24
    assert len(analysed("sample:wine")) == 13


def test_a_row_with_no_answers_gets_no_scores_and_one_with_few_is_flagged():
    frame = BFI[:600].copy()
    frame.loc[0, "A1":"O5"], frame.loc[1, "A3":"O5"] = np.nan, np.nan
    factors = dr.Study(frame).factors
    assert 0 not in factors.coordinates.index and "rows-mostly-missing" in codes(factors)
    written = dict(factors.files())["coordinates.csv"].set_index("row")
    assert list(written.index[written["mostly_missing"]]) == [1]
    assert "mostly_missing" not in dict(dr.Study(BFI[:200]).factors.files())["coordinates.csv"]


def visits(seed, loading, people=20):
    """Ten rows a person. Two traits lie behind the items, unless `loading` is 0."""
    rng, owner = np.random.default_rng(seed), np.arange(people).repeat(10)
    usual = loading * rng.normal(size=(people, 2)).repeat(5, 1) + rng.normal(size=(people, 10))
    frame = pd.DataFrame(usual[owner] + rng.normal(0, 0.6, (len(owner), 10))).add_prefix("q")
    return frame.assign(person_id=owner)


def walks(seed, loading):
    rng = np.random.default_rng(seed)
    steps = loading * rng.normal(size=(300, 2)).repeat(5, 1) + rng.normal(size=(300, 10))
    days = pd.date_range("2020-01-01", periods=300)
    return pd.DataFrame(steps.cumsum(axis=0)).add_prefix("q").assign(date=days)


@pytest.mark.parametrize("table", [visits, walks])
def test_rows_that_hang_together_make_no_factors(table):
    studies = [dr.Study(table(seed, 0)) for seed in range(6)]
    assert all(study.factors.has_none for study in studies)
    assert studies[0].factors.findings[0].code == "no-factors"
    assert not studies[0].replace(factor_rows="independent").factors.has_none


@pytest.mark.parametrize("frame", [visits(0, 1.2, people=80), walks(0, 1)])
def test_real_factors_are_still_found_in_them(frame):
    assert dr.Study(frame).factors.result.settings.k == 2


def test_a_model_is_tested_on_other_units_and_with_their_likeness_allowed_for():
    study = dr.Study(frame := visits(1, 1.2, people=160))
    explored = study.cfa()
    assert (frame["person_id"].iloc[explored.chosen.within].value_counts() == 10).all()
    model = "a =~ q0 + q1 + q2 + q3 + q4; b =~ q5 + q6 + q7 + q8 + q9"
    assert study.cfa(model).tested.fit.p > 0.01
    naive = study.cfa(model, factor_rows="independent")
    assert naive.tested.fit.p < 1e-6 and "dependence-ignored" in codes(naive)
    assert dr.Study(visits(1, 1.2)).cfa(model).findings[0].code == "too-few-units"


def test_a_model_of_drifting_series_is_of_their_changes():
    model = "a =~ q0 + q1 + q2 + q3 + q4; b =~ q5 + q6 + q7 + q8 + q9"
    study = dr.Study((frame := walks(0, 1)).sample(frac=1, random_state=0))
    found, steps = study.cfa(model), dr.Study(frame.drop(columns="date").diff()[1:]).cfa(model)
    assert "model-of-changes" in codes(found) and found.findings[0].tone == "found"
    pd.testing.assert_frame_equal(found.tested.loadings, steps.tested.loadings, atol=1e-4)
    wrong = "a =~ q0 + q1 + q2 + q8 + q9; b =~ q5 + q6 + q7 + q3 + q4"
    assert study.cfa(wrong).tested.fit.falls_short
    assert study.cfa(model, factor_rows="independent").findings[0].tone != "found"


def test_slow_factors_alone_leave_a_series_its_levels():
    rng, frame = np.random.default_rng(0), walks(0, 1)
    slow = lfilter([0.4], [1, -0.9], rng.normal(size=(300, 2)), axis=0).repeat(5, 1)
    frame.iloc[:, :10] = slow + rng.normal(0, 0.5, slow.shape)
    explored = dr.Study(frame).cfa()
    assert "cluster-robust" in codes(explored) and "model-of-changes" not in codes(explored)
    assert list(explored.chosen.within) == list(range(150, 300))
    assert explored.findings[0].tone == "found"

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import contingency

from dimred_core.analyses.groups.figures import (
    association_chart,
    distributions_chart,
    effects_chart,
)
from dimred_core.analyses.groups.outside import associations, mean_scores
from dimred_core.analyses.groups.profile_findings import associations_finding, profile_finding
from dimred_core.analyses.groups.profiles import layout_drivers, profile
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for

NAMES = {1: "Group 1", 2: "Group 2"}


def prepared_for(data, **choices):
    return prepare_for("tsne", load(data), Preparation(**choices))


def customers(rows=2_000):
    rng = np.random.default_rng(5)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "spend": rng.normal(500, 100, rows),
            "noise": rng.normal(size=rows),
            "region": rng.choice(["North", "South", "West"], rows),
        }
    )


def test_effects_are_in_original_units_and_the_rule_is_the_planted_one():
    frame = customers()
    members = ((frame["age"] >= 60) & (frame["spend"] < 500)).to_numpy()
    found = profile(prepared_for(frame), members)
    assert list(found.effects.index) == ["age", "spend", "noise"]
    spend = frame["spend"]
    difference = (spend[members].mean() - spend[~members].mean()) / spend.std()
    assert found.effects.loc["spend", "effect"] == pytest.approx(difference, abs=0.02)
    assert found.effects.loc["spend", "median"] == spend[members].median()
    assert "age is at least 60 and spend is under 500" in profile_finding(found).detail
    assert found.rule.accuracy > 0.99


def test_an_entry_error_does_not_hide_a_column():
    frame = customers()
    members = (frame["spend"] > 600).to_numpy()
    frame.loc[np.flatnonzero(~members)[0], "spend"] = 5e6
    assert profile(prepared_for(frame), members).effects.index[0] == "spend"


@pytest.mark.parametrize("count", [3, 20, 150])
def test_random_rows_get_no_story(count):
    prepared = prepared_for(np.random.default_rng(6).normal(size=(300, 100)))
    found = profile(prepared, np.arange(count))
    assert profile_finding(found).text.startswith("No single column")
    assert found.rule is None or found.rule.accuracy < 0.7


def test_a_sampled_rule_is_scored_as_on_the_whole_table():
    frame = customers(60_000)
    members = (frame["spend"] + 50 * frame["noise"].to_numpy()[::-1] > 700).to_numpy()
    found = profile(prepared_for(frame), members)
    picked = np.all([condition.met_by(frame) for condition in found.rule.conditions], axis=0)
    assert found.rule.precision == pytest.approx(members[picked].mean(), abs=0.06)
    assert found.notes


def test_categories_and_sparse_columns_are_profiled():
    frame = customers()
    found = profile(
        prepared_for(frame, categorical=("region",)), (frame["region"] == "West").to_numpy()
    )
    assert "region “West” more often (100% against 0%)" in profile_finding(found).text
    counts = np.random.default_rng(7).poisson(0.1, (200, 50)).astype(float)
    counts[:40, 7] = 9
    effects = profile(prepared_for(sparse.csr_array(counts)), np.arange(40)).effects
    assert effects["median"].iloc[0] == 9


@given(st.sets(st.integers(0, 39), min_size=1, max_size=39))
def test_any_selection_can_be_described_and_drawn(positions):
    frame = customers(40).rename(columns={"age": "<b>age</b>"})
    frame.loc[:30, "spend"] = np.nan
    found = profile(prepared_for(frame), np.array(sorted(positions)))
    assert np.isfinite(found.effects["effect"]).all()
    assert "nan" not in profile_finding(found).text
    assert "&lt;b&gt;age&lt;/b&gt;" in effects_chart(found).figure.layout.yaxis.ticktext
    assert len(distributions_chart(found).figure.data) == 6


def test_all_rows_cannot_be_compared_with_the_rest():
    with pytest.raises(DimredError, match="not all"):
        profile(prepared_for(customers(40)), np.ones(40, bool))


def test_the_columns_that_a_map_was_drawn_from_drive_it():
    prepared = prepared_for(customers())
    drivers = layout_drivers(prepared, prepared.values[:, :2])
    assert drivers[["age", "spend"]].min() > 0.95
    assert drivers["noise"] < 0.05


def test_groups_are_compared_with_columns_that_did_not_form_them():
    rng, frame = np.random.default_rng(8), customers()
    labels = 1 + np.arange(len(frame)) % 2
    frame["left"] = np.where(rng.random(len(frame)) < 0.2 * labels, "yes", "no")
    frame["value"] = rng.normal(labels / 2)
    found = {one.column: one for one in associations(prepared_for(frame, target="value"), labels)}
    assert {name: one.beyond_chance for name, one in found.items()} == {
        "value": True,
        "left": True,
        "region": False,
    }
    cramer = contingency.association(pd.crosstab(labels, frame["left"]))
    assert found["left"].strength == pytest.approx(cramer, abs=0.005)
    assert found["value"].table["Median"].tolist() == pytest.approx([0.5, 1], abs=0.1)
    low, high = (frame["left"] == "yes").groupby(labels).mean()
    sentence = f"left = yes runs from {low:.0%} in “Group 1” to {high:.0%} in “Group 2”"
    assert sentence in associations_finding([found["left"]], NAMES).detail
    assert associations_finding([found["region"]], NAMES).tone == "nothing"
    assert all(association_chart(one, NAMES).figure.data for one in found.values())


def test_mean_scores_leave_out_rows_without_a_group():
    means = mean_scores(pd.DataFrame({"score": [-1.0, 0.0, 1.0]}), np.array([1, -1, 2]))
    assert means["score"].to_dict() == {1: -1, 2: 1}

import numpy as np
import pandas as pd
import pytest

from dimred_core import DimredError
from tests.analyses.confirmation.support import (
    ABILITIES,
    LAVAAN,
    PUPILS,
    TABLES,
    as_ratings,
    assert_fit,
    compared,
    one_factor,
    scales,
)

ONE = scales("q", 6).replace("q =~", "f =~")


def two_sites(seed, change=lambda frame: frame, cuts=(-1.2, -0.4, 0.4, 1.2), rows=700, spread=0.0):
    """Ratings whose factor is 0.4 higher at the second site, where `change` alters the items."""
    rng = np.random.default_rng(seed)
    frames = [one_factor(rng, rows), change(one_factor(rng, rows, mean=0.4))]
    ratings = as_ratings(
        pd.concat(frames, ignore_index=True) + spread * np.linspace(-1, 1, 6), cuts
    )
    return ratings.assign(site=np.repeat(["first", "second"], rows))


def ordinal(frame):
    return compared(frame, ONE, "site", estimator="wlsmv")


@pytest.mark.parametrize("name", LAVAAN["invariance"])
def test_every_level_and_its_scaled_difference_match_lavaan(name):
    case = LAVAAN["invariance"][name]
    steps = {step.name: step for step in compared(TABLES[case["table"]], **case["settings"]).steps}
    assert [level for level in steps if "partial" not in level] == list(case["levels"])
    for level, wanted in case["levels"].items():
        assert_fit(steps[level].fit, wanted)
        if level != "configural":
            assert steps[level].difference.chisq == pytest.approx(wanted["difference"], 1e-3)


@pytest.mark.parametrize("cuts", [(0.0,), (-0.5, 0.6), (-1.2, -0.4, 0.4, 1.2)])
def test_ratings_that_differ_only_in_the_factor_are_invariant(cuts):
    found = [ordinal(two_sites(seed, cuts=cuts, spread=0.6)) for seed in range(6)]
    sound = [each for each in found if each.outcomes["strict"] == "holds"]
    assert len(sound) >= 5
    assert np.mean([each.means.iloc[1, 0] for each in sound]) == pytest.approx(0.4, abs=0.07)
    assert (found[0].outcomes["thresholds"] == "untestable") == (len(cuts) < 3)


@pytest.mark.parametrize(
    ("fault", "level"),
    [
        (lambda q: np.where(q.abs() < 0.9, 0.0, q), "thresholds"),
        (lambda q: 0.3 * q + np.random.default_rng(0).normal(0.2, 0.9, len(q)), "metric"),
        (lambda q: q + 0.5, "scalar"),
        (lambda q: q + np.random.default_rng(0).normal(0, 1.0, len(q)), "strict"),
    ],
)
def test_a_fault_in_a_rating_is_found_at_its_level(fault, level):
    found = ordinal(two_sites(1, lambda frame: frame.assign(q1=fault(frame["q1"])), rows=1_500))
    assert (found.breaks[0].item, found.breaks[0].level) == ("q1", level)
    assert {broken.item for broken in found.breaks} == {"q1"}
    assert found.means.iloc[1, 0] == pytest.approx(0.4, abs=0.12)


def test_a_level_that_cannot_be_fitted_is_tested_with_the_next():
    """Equally hard binary items cannot tell a wider factor from narrower residuals."""
    found = [ordinal(two_sites(seed, cuts=(0.0,))) for seed in range(6)]
    skipped = [each for each in found if each.outcomes["scalar"] == "untestable"]
    assert skipped and all("level-not-fitted" in {x.code for x in each.notes} for each in skipped)
    assert skipped[0].means.iloc[1, 0] == pytest.approx(0.4, abs=0.15)


def test_an_answer_that_one_group_never_gave_is_joined_to_its_neighbour():
    frame = two_sites(0)
    by_hand = frame.assign(q2=frame["q2"].clip(lower=2))
    frame.loc[frame["site"] == "second", "q2"] = by_hand["q2"]
    found = ordinal(frame)
    assert [step.fit for step in found.steps] == [step.fit for step in ordinal(by_hand).steps]
    assert "1 to 2 in q2" in next(x.text for x in found.notes if x.code == "answers-joined")
    frame.loc[frame["site"] == "second", "q2"] = 5
    with pytest.raises(DimredError, match="share fewer than two answers to q2"):
        ordinal(frame)


def test_a_second_order_model_compares_the_means_of_its_first_order_factors():
    found = compared(PUPILS, ABILITIES, "school", structure="second_order")
    flat = compared(PUPILS, ABILITIES, "school")
    assert found.steps[0].fit.chisq == pytest.approx(flat.steps[0].fit.chisq)
    assert found.steps[1].fit.df == flat.steps[1].fit.df + 2
    assert found.means.to_numpy() == pytest.approx(flat.means.to_numpy(), abs=0.06)

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dimred_core import DimredError
from dimred_core.analyses.confirmation.syntax import write_model
from dimred_core.data.samples import SURVEY_BIASED_ITEM, SURVEY_SCALES
from tests.analyses.confirmation.support import PUPILS, compared
from tests.support import REFERENCE_DATA, expected

LAVAAN, BFI = expected("holzinger_invariance"), expected("factor_variants")["bfi_invariance"]
KEYS = ("chisq", "df", "cfi", "tli", "rmsea", "srmr")


def planted(seed=0, items=6, groups=2, rows=500, loading=0.7, shift=0.0, noise=0.7):
    """One factor whose mean and spread differ by group. Items may differ in the last group."""
    rng, frames = np.random.default_rng(seed), []
    for group in range(groups):
        loadings, shifts, noises = np.full(items, 0.7), np.zeros(items), np.full(items, 0.7)
        if group == groups - 1:
            loadings[0], noises[0] = loading, noise
            shifts[: np.size(shift)] = shift
        trait = rng.normal(0.4 * group, 1 + 0.15 * group, (rows, 1))
        values = trait * loadings + shifts + rng.normal(size=(rows, items)) * noises
        frames.append(pd.DataFrame(values).add_prefix("q").assign(site=f"site {group}"))
    model = write_model({"f": [f"q{item}" for item in range(items)]})
    return compared(pd.concat(frames, ignore_index=True), model, "site")


@pytest.mark.parametrize("marked", [False, True])
def test_every_level_matches_lavaan(marked):
    model = LAVAAN["model"].replace("=~ ", "=~ 1*") if marked else LAVAAN["model"]
    found = compared(PUPILS, model, "school")
    assert found.groups == dict(zip(LAVAAN["groups"], LAVAAN["n"], strict=True))
    levels = found.summary()["invariance"]
    for name, wanted in LAVAAN["levels"].items():
        for key in (*KEYS, "aic", "bic", "rmsea.ci.lower", "rmsea.ci.upper"):
            ours = levels[name][key.replace(".ci.lower", "_low").replace(".ci.upper", "_high")]
            assert ours == pytest.approx(wanted[key], rel=1e-4), (name, key)
    for step in LAVAAN["differences"]:
        assert levels[step["to"]]["against"] == step["from"]
        wanted = {key: step[key] for key in ("chisq", "df", "p")}
        assert levels[step["to"]]["difference"] == pytest.approx(wanted, rel=1e-3)
    assert [broken.item for broken in found.breaks] == LAVAAN["partial_scalar_free_intercepts"]


def test_factor_means_match_lavaan():
    found = compared(PUPILS, LAVAAN["model"], "school")
    wanted = expected("factor_variants")["partial_means"]
    assert_allclose(found.means.iloc[1], wanted["means"], atol=0.001)
    assert_allclose(found.margins.iloc[1] / 1.96, wanted["errors"], atol=0.001)


@pytest.mark.parametrize("group", ["gender", "education"])
def test_reverse_keyed_items_gaps_and_five_groups_match_lavaan(group):
    levels = compared(REFERENCE_DATA / "bfi.csv", BFI["model"], group).summary()["invariance"]
    for name, wanted in BFI[group].items():
        assert {key: levels[name][key] for key in KEYS} == pytest.approx(wanted, rel=1e-3)


def test_units_and_offsets_change_nothing():
    frame = PUPILS.assign(x1=PUPILS["x1"] * 1e5, x3=PUPILS["x3"] + 1.7e9, x7=PUPILS["x7"] / 1e4)
    levels = compared(frame, LAVAAN["model"], "school").summary()["invariance"]
    for name, wanted in LAVAAN["levels"].items():
        assert levels[name]["chisq"] == pytest.approx(wanted["chisq"], abs=0.01)


def test_the_survey_samples_planted_item_is_found():
    model = write_model({scale: [f"{scale}{n}" for n in range(1, 6)] for scale in SURVEY_SCALES})
    (found,) = compared("sample:survey", model, "mode").breaks
    assert (found.item, found.level, found.highest) == (SURVEY_BIASED_ITEM, "scalar", "Phone")


@pytest.mark.parametrize(("groups", "rows"), [(2, 100), (2, 2_000), (4, 300)])
def test_groups_that_differ_only_in_the_factor_are_invariant(groups, rows):
    outcomes = [planted(seed, groups=groups, rows=rows).outcomes["strict"] for seed in range(12)]
    assert outcomes.count("holds") >= 11


@pytest.mark.parametrize(
    ("fault", "level"),
    [
        ({"loading": 0.2}, "metric"),
        ({"shift": 0.5}, "scalar"),
        ({"shift": 0.5, "groups": 3}, "scalar"),
        ({"shift": 0.5, "items": 40}, "scalar"),
        ({"noise": 1.3}, "strict"),
    ],
)
def test_a_fault_in_even_the_first_item_is_found_at_its_level(fault, level):
    found = planted(**fault)
    assert [(broken.item, broken.level) for broken in found.breaks] == [("q0", level)]
    assert found.outcomes[level] == "partial"


def test_when_most_items_differ_nothing_is_rescued():
    found = planted(shift=[1.5, -1.5, 0.9, -0.9, 2.2])
    assert found.outcomes == {"metric": "holds", "scalar": "fails", "strict": "not reached"}
    assert found.means is None


def test_dates_become_periods_and_tiny_groups_are_left_out():
    months = np.where(PUPILS.index < 4, "03", np.where(PUPILS.index % 2, "01", "02"))
    days = pd.to_datetime([f"2025-{month}-{1 + at % 27:02}" for at, month in enumerate(months)])
    found = compared(PUPILS.assign(day=days), LAVAAN["model"], "day")
    assert list(found.groups) == ["2025-01", "2025-02"]
    assert "left out: 2025-03" in found.notes[0].text


@pytest.mark.parametrize(
    ("group", "message"),
    [("x1", "is an item of the model"), ("class", "no column called"), ("one", "needs two groups")],
)
def test_a_column_that_cannot_group_is_refused(group, message):
    with pytest.raises(DimredError, match=message):
        compared(PUPILS.assign(one="same"), LAVAAN["model"], group)

"""Whether a few whole numbers are classes or an amount."""

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.analyses.prediction.target import read_target
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare


def classes(name, levels, kind="auto"):
    frame = pd.DataFrame({name: [*levels] * 12})
    frame["x"] = np.random.default_rng(0).normal(size=len(frame))
    data = prepare(dr.load(frame), Preparation(target=name))
    return read_target(data, name, data.rows, kind).classes


@pytest.mark.parametrize(
    ("name", "levels"),
    [("y", range(1, 11)), ("rating", range(1, 6)), ("y", ["Disagree", "Neutral", "Agree"])],
)
def test_a_score_is_an_amount(name, levels):
    assert classes(name, levels) == ()
    assert len(classes(name, levels, "classes")) == len(levels)


@pytest.mark.parametrize(
    ("name", "levels"),
    [("y", range(10)), ("segment", range(1, 11)), ("y", range(1, 4)), ("score", range(2))],
)
def test_codes_are_classes(name, levels):
    assert len(classes(name, levels)) == len(levels)


def test_yes_is_one_class_in_any_letter_case():
    assert classes("churned", ["yes", "no", "yes", "no", "Yes", "No"]) == ("no", "yes")

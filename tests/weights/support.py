"""Weighted tables."""

import numpy as np
import pandas as pd

from tests.support import REFERENCE_DATA, expected

R = expected("weights")
ITEMS = [f"{scale}{number}" for scale in "CN" for number in range(1, 6)]
_ROWS, _AT = pd.read_csv(REFERENCE_DATA / "bfi.csv")[:900], np.arange(900)
BFI = _ROWS[[*ITEMS, "gender"]].assign(
    w=(1 + (_AT + 1) % 7) * _ROWS["gender"] * np.where(_ROWS["N1"] <= 3, 2.5, 1), site=_AT // 6
)
"""As reference/make_weights.R makes it."""
WHOLE = BFI.dropna().drop(columns="site")


def codes(outcome):
    return [note.code for note in outcome.notes]


def biased_survey(rows=3_000, seed=0, loading=0.75):
    """Two unrelated traits, in a sample that favours people who are alike on both."""
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=(4 * rows, 2))
    noise = rng.normal(size=(len(traits), 8)) * np.sqrt(1 - loading**2)
    answers = np.digitize(loading * traits.repeat(4, axis=1) + noise, [-1.2, -0.4, 0.4, 1.2]) + 1
    alike = (answers[:, :4].mean(axis=1) - 3) * (answers[:, 4:].mean(axis=1) - 3) > 0
    chance = np.where(alike, 0.8, 0.2)
    drawn = np.flatnonzero(rng.random(len(chance)) < chance)[:rows]
    frame = pd.DataFrame(answers[drawn], columns=[f"q{number}" for number in range(1, 9)])
    return frame.assign(survey_weight=1 / chance[drawn])


def counted_and_expanded(frame, seed=0):
    counts = np.random.default_rng(seed).integers(1, 5, len(frame))
    return frame.assign(freq=counts), frame.loc[frame.index.repeat(counts)].reset_index(drop=True)

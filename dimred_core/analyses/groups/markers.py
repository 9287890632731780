"""The words or genes that mark some rows out from the rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.profiles import Profile
from dimred_core.data.features import Features
from dimred_core.data.text.counting import users_of
from dimred_core.data.text.words import stem
from dimred_core.errors import DimredError

_MOST_MARKERS = 20
_PRIOR = 0.01  # added to both means, so that a ratio of next to nothing counts for little
_BEYOND_CHANCE = 3.0  # log likelihood ratio, on top of the log of the number of features
_LEAST_RATIO, _FEWEST_ROWS = 1.5, 3


@dataclass(frozen=True, eq=False)
class MarkerProfile(Profile):
    """Its `effects` are the markers alone, best first. Their means are shares of the rows."""

    noun: str = ""
    unit: str = ""


def marker_profile(features: Features, members: np.ndarray) -> MarkerProfile:
    """`members` is a mask of the prepared rows, or their positions."""
    inside = np.zeros(features.values.shape[0], bool)
    inside[members] = True
    if inside.all() or not inside.any():
        raise DimredError("Choose some of the rows, but not all, to compare with the rest.")
    sizes = int(inside.sum()), int((~inside).sum())
    best = ranked_markers(features, inside)
    here, elsewhere = (shares(features, side, best) for side in (inside, ~inside))
    overall = (here * sizes[0] + elsewhere * sizes[1]) / len(inside)
    names = [features.names[at] for at in best]
    effects = pd.DataFrame(
        {
            "effect": (here - elsewhere) / np.sqrt(overall * (1 - overall)),
            "mean": here,
            "median": here.round(),
            "rest_mean": elsewhere,
            "rest_median": elsewhere.round(),
            "flag": True,
            "source": names,
            "level": "",
        },
        pd.Index(names, dtype="str"),
    )
    return MarkerProfile(*sizes, effects, {}, None, noun=features.noun, unit=features.unit)


def shares(features: Features, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Of the rows in a mask, the share that has each of these features."""
    weights = rows if features.weights is None else rows * features.weights
    return weights @ (features.values[:, columns] > 0).astype(float) / weights.sum()


def ranked_markers(features: Features, inside: np.ndarray, most: int = _MOST_MARKERS) -> np.ndarray:
    """Positions of the features that are common here and rare elsewhere, beyond chance.

    They are ranked by their part in the divergence of these rows from the rest, which asks both.
    """
    counted = np.ones_like(inside) if features.is_evidence is None else features.is_evidence
    ours, theirs = features.values[inside & counted], features.values[~inside & counted]
    if not (ours.shape[0] and theirs.shape[0] and features.names):
        return np.empty(0, int)
    here, elsewhere = (side.sum(axis=0) / side.shape[0] for side in (ours, theirs))
    ratio = (here + _PRIOR) / (elsewhere + _PRIOR)
    evidence = _evidence(users_of(ours), ours.shape[0], users_of(theirs), theirs.shape[0])
    is_marker = (evidence > np.log(len(ratio)) + _BEYOND_CHANCE) & (ratio >= _LEAST_RATIO)
    found = np.flatnonzero(is_marker & (users_of(ours) >= _FEWEST_ROWS))
    return found[np.argsort(-(here * np.log(ratio))[found].round(6), kind="stable")][:most]


def distinct_names(names: list[str], noun: str) -> list[str]:
    """Without a second form of one word: "charged" after "charge"."""
    if noun != "word":
        return names
    kept: list[str] = []
    for name in names:
        one = stem(name)
        if not any(_is_form(one, other) or _is_form(other, one) for other in map(stem, kept)):
            kept.append(name)
    return kept


def _is_form(one: str, other: str) -> bool:
    return one == other or (len(other) > 3 and one.startswith(other))


def _evidence(ours: np.ndarray, size: int, theirs: np.ndarray, others: int) -> np.ndarray:
    """The log likelihood ratio of two shares against one (Dunning's), where ours is higher."""
    from scipy.special import xlogy

    def fit(users: np.ndarray, rows: int) -> np.ndarray:
        return xlogy(users, users / rows) + xlogy(rows - users, 1 - users / rows)

    gain = fit(ours, size) + fit(theirs, others) - fit(ours + theirs, size + others)
    return np.where(ours / size > theirs / others, gain, 0)

"""Which items belong to which factor, and how reliable their sum is."""

from dataclasses import dataclass

import numpy as np

from dimred_core.methods.factors.extraction import extract
from dimred_core.methods.factors.keying import keyed_signs, majority_signs
from dimred_core.stored import stored

SALIENT = 0.3  # the least loading that ties an item to a factor
FEWEST_ITEMS = 3  # that can define a factor
_UNLIKE_SPREADS = 3  # items whose deviations differ by more are not in one unit


@stored("scale")
@dataclass(frozen=True, eq=False)
class Scale:
    """The items of one factor, with the reverse-keyed ones turned round."""

    factor: int
    items: np.ndarray  # positions among the columns
    reversed: np.ndarray  # for each item
    unlike_units: bool  # Nobody sums such items, so every figure is then for standardised ones.
    alpha: float
    standardized_alpha: float
    omega: float | None  # needs three items
    alpha_if_dropped: np.ndarray  # NaN with only two items
    item_rest: np.ndarray  # each item's correlation with the sum of the others


def home_factors(pattern: np.ndarray) -> np.ndarray:
    """The factor on which each item loads most, or -1 for a weak item."""
    sizes = np.abs(pattern)
    return np.where(sizes.max(axis=1) >= SALIENT, sizes.argmax(axis=1), -1)


def cross_loading(pattern: np.ndarray) -> np.ndarray:
    return np.sum(np.abs(pattern) >= SALIENT, axis=1) > 1


def own_loadings(pattern: np.ndarray) -> np.ndarray:
    """Each item's loading on its home factor, and 0 elsewhere."""
    return pattern * (home_factors(pattern)[:, None] == np.arange(pattern.shape[1]))


def reverse_keyed(pattern: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Items that run against their scale: against its stated key, or else against most of it."""
    own = own_loadings(pattern)
    points_down = (keyed_signs(own, stated) == 0) & (majority_signs(own) < 0)
    return np.any(own * np.where(points_down, -1, 1) < 0, axis=1)


def scales_of(
    pattern: np.ndarray, against: np.ndarray, matrix: np.ndarray, deviations: np.ndarray
) -> tuple[Scale, ...]:
    """A scale for each factor with two items or more, from Pearson correlations."""
    homes = home_factors(pattern)
    members = [np.flatnonzero(homes == factor) for factor in range(pattern.shape[1])]
    return tuple(
        _scale(factor, items, against[items], matrix[np.ix_(items, items)], deviations[items])
        for factor, items in enumerate(members)
        if len(items) > 1
    )


def _scale(
    factor: int, items: np.ndarray, against: np.ndarray, matrix: np.ndarray, deviations: np.ndarray
) -> Scale:
    keys, count = np.where(against, -1.0, 1.0), len(items)
    matrix = matrix * np.outer(keys, keys)
    unlike = bool(deviations.max() > _UNLIKE_SPREADS * deviations.min())
    covariances = matrix if unlike else matrix * np.outer(deviations, deviations)
    variances, with_all = np.diag(covariances), covariances.sum(axis=0)
    rest = covariances.sum() - 2 * with_all + variances
    omega, if_dropped = None, np.full(count, np.nan)
    if count > 2:
        loadings = extract(matrix, 1, "minres").loadings
        omega = float(1 - (count - np.sum(loadings**2)) / matrix.sum())
        if_dropped = (count - 1) / (count - 2) * (1 - (variances.sum() - variances) / rest)
    item_rest = (with_all - variances) / np.sqrt(variances * rest)
    alphas = _alpha(covariances), _alpha(matrix)
    return Scale(factor, items, against, unlike, *alphas, omega, if_dropped, item_rest)


def _alpha(covariances: np.ndarray) -> float:
    count = len(covariances)
    return float(count / (count - 1) * (1 - np.trace(covariances) / covariances.sum()))

"""Is there a gap between two sets of rows, in the original columns?

The rows are laid along the line that best tells the sets apart. Each row's place comes from a
line fitted without it, so a line cannot make the gap that it is then credited with. A gap is a
stretch of that line with clearly fewer rows than a stretch as long on either side of it.
"""

from dataclasses import dataclass

import numpy as np

# The hypothesis to reject: the valley is at least this dense, against the lower of the two peaks.
_SHALLOW = 0.75
_STRENGTH = 2.5
# A second look, along a line fitted close up, is a second chance to be fooled.
_STRENGTH_OF_SECOND_LOOK = 4.0
_AGREEMENT = 0.75
_PENALTIES = np.array([0.02, 0.3, 5.0])
_BINS = 64
_WIDTHS = (4, 6, 9, 13, 18)


@dataclass(frozen=True)
class Gap:
    found: bool
    strength: float  # of the evidence for a valley, on the scale of a z score
    density: float  # of rows in the valley, against the lower peak: 0 is empty, 1 is no valley
    separation: float  # between the sets' centres, in their standard deviations


NO_GAP = Gap(False, 0.0, 1.0, 0.0)


def measure_gap(features: np.ndarray, second: np.ndarray) -> Gap:
    """Look for a gap between the rows marked `second` and the others."""
    if min(second.sum(), (~second).sum()) < 3 or not np.ptp(features, axis=0).any():
        return NO_GAP
    places = held_out_places(features, second)
    whole = _valley(places, second, _STRENGTH)
    if whole.separation < 1.5:
        return whole
    # From afar, the two halves of an arc also heap up at the ends of a line. Where they meet,
    # they do not.
    close = _near_contact(features, second)
    if whole.found and (local := _valley(places[close], second[close], _STRENGTH)).found:
        return whole
    if close.all():
        return whole
    # Groups that curl round each other have a gap that no single line shows.
    places = held_out_places(features[close], second[close])
    local = _valley(places, second[close], _STRENGTH_OF_SECOND_LOOK)
    return whole if not (local.found or whole.found) else local


def held_out_places(features: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row's place on a ridge discriminant fitted to all the other rows, in closed form."""
    rows = len(features)
    centered, wanted = features - features.mean(axis=0), second - second.mean()
    variances, axes = np.linalg.eigh(centered.T @ centered)
    scores = centered @ axes
    shrink = 1 / (np.maximum(variances, 0)[:, None] + _PENALTIES * variances.mean())
    fitted = scores @ (shrink * (wanted @ scores)[:, None])
    leverage = scores**2 @ shrink + 1 / rows
    held_out = (fitted - leverage * wanted[:, None]) / (1 - leverage)
    return max(held_out.T, key=lambda places: _separation(places, second))


def _separation(places: np.ndarray, second: np.ndarray) -> float:
    spread = np.sqrt((places[second].var() + places[~second].var()) / 2)
    return float((places[second].mean() - places[~second].mean()) / max(spread, 1e-12))


def _near_contact(features: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Mark the rows in a ball around the place where the sets come closest."""
    from scipy.spatial.distance import cdist

    sides = [np.flatnonzero(~second), np.flatnonzero(second)]
    one, other = (features[side[:: 1 + len(side) // 200]] for side in sides)
    distances = cdist(one, other, "sqeuclidean")
    here, there = np.unravel_index(distances.argmin(), distances.shape)
    reach = cdist(features, [(one[here] + other[there]) / 2], "sqeuclidean")[:, 0]
    fewer = min(map(len, sides))
    wanted = min(fewer, max(45, fewer // 4))
    return reach <= max(np.partition(reach[side], wanted - 1)[wanted - 1] for side in sides)


def _valley(places: np.ndarray, second: np.ndarray, needed: float) -> Gap:
    """The stretch between the sets that is most surely thinner than both of its sides."""
    from scipy.special import xlogy

    start, first_middle = np.quantile(places[~second], [0.05, 0.5])
    second_middle, end = np.quantile(places[second], [0.5, 0.95])
    between = second_middle - first_middle
    if between <= 1e-12:
        return NO_GAP
    separation = _separation(places, second)
    start = np.clip(start, first_middle - 2 * between, first_middle - between / 3)
    end = np.clip(end, second_middle + between / 3, second_middle + 2 * between)
    edges = np.linspace(start, end, _BINS + 1)
    below = np.searchsorted(np.sort(places), edges)
    agreement = np.minimum(
        np.searchsorted(np.sort(places[~second]), edges) / (~second).sum(),
        1 - np.searchsorted(np.sort(places[second]), edges) / second.sum(),
    )
    best = Gap(False, 0.0, 1.0, separation)
    for width in _WIDTHS:
        counts = below[width:] - below[:-width]
        at = np.arange(width, len(counts) - width)
        at = at[agreement[at + width // 2] >= _AGREEMENT]
        left = np.maximum.accumulate(counts)[at - width]
        right = np.maximum.accumulate(counts[::-1])[::-1][at + width]
        peak, valley = np.minimum(left, right), counts[at]
        thin = valley < _SHALLOW * peak
        if not thin.any():
            continue
        peak, valley = peak[thin], valley[thin]
        expected = (peak + valley) / (1 + _SHALLOW)
        deviance = xlogy(peak, peak / expected) + xlogy(valley, valley / (_SHALLOW * expected))
        top = deviance.argmax()
        if (strength := float(np.sqrt(2 * max(deviance[top], 0)))) > best.strength:
            best = Gap(strength >= needed, strength, float(valley[top] / peak[top]), separation)
    return best

"""Is there a gap between two sets of rows, in the original columns?

The rows are laid along the line that best tells the sets apart. Each row's place comes from a
line fitted without it, so a line cannot make the gap that it is then credited with. A gap is a
stretch of that line with clearly fewer rows than a stretch as long on either side of it.
"""

from dataclasses import dataclass, replace

import numpy as np

from dimred_core.data.steps.column_arrays import sorted_quantiles
from dimred_core.methods.neighbors import nearest

# The hypothesis to reject: the valley is at least this dense, against the lower of the two peaks.
_SHALLOW = 0.75
# Evidence is on the scale of a z score. The cut and the stretch are both chosen, so it runs high.
_STRENGTH = 3.2
_STRENGTH_TO_CONFIRM = 1.8  # close up, once the whole sets have shown a valley
# Two halves of one hump are never this many deviations apart, so less is asked of the valley.
_FAR, _STRENGTH_IF_FAR = 5.0, 2.2
# An even thread is the easiest thing to cut by chance, and a map finds its widest break.
_THREAD, _FAR_ON_A_THREAD, _STRENGTH_ON_A_THREAD = 2.0, 6.0, 4.4
_POINTING = 0.55
_STRENGTH_IF_TRAILING = 2.7
_TRAILING = 0.4  # squared distances from where the sets meet: close rows against the others
_AGREEMENT = 0.75  # of each set must lie on its own side of the valley
# An even thread of 5,000 rows is crossed more often than this at its widest chance break.
MOAT_NEIGHBORS, MOAT_CROSSINGS = 20, 6
_PENALTIES = np.array([0.003, 0.05, 0.5, 5.0])
_BINS = 96
# Of a stretch, against the distance between the sets' centres.
_WIDTHS = np.array([0.2, 0.27, 0.35, 0.43])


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
    whole = _valley(places, second)
    return replace(whole, found=whole.found and _seen_close_up(features, second, places))


def _seen_close_up(features: np.ndarray, second: np.ndarray, places: np.ndarray) -> bool:
    """From afar, the two halves of an arc also heap up at the ends of a line. Where they meet,
    they do not. The more the sets look like an arc, the more is asked of the close look."""
    close, trailing = _near_contact(features, second)
    features, second = features[close], second[close]
    same_line = _valley(places[close], second)
    own_line = _valley(held_out_places(features, second), second)
    both = same_line.found and own_line.found
    weaker, stronger = sorted((same_line.strength, own_line.strength))
    pointing, slenderness = _shapes(features, second)
    if slenderness > _THREAD:
        far = own_line.separation >= _FAR_ON_A_THREAD
        return both and (far or own_line.strength >= _STRENGTH_ON_A_THREAD)
    if pointing > _POINTING:
        return both
    if trailing:
        return both or weaker >= _STRENGTH_IF_TRAILING
    return stronger >= _STRENGTH_TO_CONFIRM


def measure_moat(features: np.ndarray, second: np.ndarray) -> Gap:
    """Look for a gap of any shape, as between two rings: one that almost no neighbours cross."""
    if min(second.sum(), (~second).sum()) < 2 * MOAT_NEIGHBORS:
        return NO_GAP
    neighbors = nearest(features, MOAT_NEIGHBORS).indices
    if np.count_nonzero(second[neighbors] != second[:, None]) > MOAT_CROSSINGS:
        return NO_GAP
    close = _near_contact(features, second)[0]
    local = _valley(held_out_places(features[close], second[close]), second[close])
    return replace(local, found=True, density=0.0)


def held_out_places(features: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row's place on a ridge discriminant fitted to all the other rows, in closed form."""
    centered = features - features.mean(axis=0)
    variances, axes = np.linalg.eigh(centered.T @ centered)
    scores = centered @ axes
    shrink = 1 / (np.maximum(variances, 0)[:, None] + _PENALTIES * variances.mean())
    leverage = scores**2 @ shrink + 1 / len(features)

    def fit(marked: np.ndarray) -> np.ndarray:
        wanted = marked - marked.mean()
        fitted = scores @ (shrink * (wanted @ scores)[:, None])
        held_out = (fitted - leverage * wanted[:, None]) / (1 - leverage)
        return held_out[:, _separation(held_out, marked).argmax()]

    # A map puts a few rows on the wrong side, and they would tilt the line.
    places = fit(second)
    mended = places > (np.median(places[second]) + np.median(places[~second])) / 2
    return (
        fit(mended)
        if 0 < np.sum(mended != second) < 0.25 * min(second.sum(), (~second).sum())
        else places
    )


def _separation(places: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each column of `places`, in standard deviations."""
    sides = np.array([~second / np.count_nonzero(~second), second / np.count_nonzero(second)])
    means = sides @ places
    variances = sides @ (places - means[second.astype(int)]) ** 2
    return (means[1] - means[0]) / np.maximum(np.sqrt((variances[0] + variances[1]) / 2), 1e-12)


def _near_contact(features: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, bool]:
    """Mark the rows in a ball around the place where the sets come closest.

    Also say whether the other rows trail far away from it, as those of two round clouds do not.
    """
    from scipy.spatial.distance import cdist

    sides = [np.flatnonzero(~second), np.flatnonzero(second)]
    one, other = (features[side[:: 1 + len(side) // 200]] for side in sides)
    distances = cdist(one, other, "sqeuclidean")
    here, there = np.unravel_index(distances.argmin(), distances.shape)
    reach = cdist(features, [(one[here] + other[there]) / 2], "sqeuclidean")[:, 0]
    fewer = min(map(len, sides))
    wanted = min(fewer, max(45, fewer // 4))
    close = reach <= max(np.partition(reach[side], wanted - 1)[wanted - 1] for side in sides)
    return close, not close.all() and np.median(reach[close]) < _TRAILING * np.median(reach[~close])


def _shapes(features: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """How much the sets look like two stretches of one thread.

    Gives the mean cosine between their long axes and the line that joins them, and the larger
    ratio of variance along that line to variance across the set.
    """
    line = features[second].mean(axis=0) - features[~second].mean(axis=0)
    line /= np.linalg.norm(line) or 1
    if len(line) == 1:
        return 1.0, np.inf
    cosines, ratios = [], []
    for side in (features[second], features[~second]):
        variances, axes = np.linalg.eigh(np.cov(side.T))
        cosines.append(abs(axes[:, -1] @ line))
        ratios.append((side @ line).var() / max(variances[-2], 1e-12))
    return float(np.mean(cosines)), float(max(ratios))


def _valley(places: np.ndarray, second: np.ndarray) -> Gap:
    """The stretch between the sets that is most surely thinner than both of its sides."""
    from scipy.special import xlogy

    one, other = np.sort(places[~second]), np.sort(places[second])
    start, first_middle = sorted_quantiles(one[None], [0.05, 0.5])[:, 0]
    second_middle, end = sorted_quantiles(other[None], [0.5, 0.95])[:, 0]
    between = second_middle - first_middle
    if between <= 1e-12:
        return NO_GAP
    separation = float(_separation(places, second))
    needed = _STRENGTH_IF_FAR if separation >= _FAR else _STRENGTH
    start = np.clip(start, first_middle - 2 * between, first_middle - between / 3)
    end = np.clip(end, second_middle + between / 3, second_middle + 2 * between)
    edges = np.linspace(start, end, _BINS + 1)
    ones, others = np.searchsorted(one, edges), np.searchsorted(other, edges)
    below, agreement = ones + others, np.minimum(ones / len(one), 1 - others / len(other))
    best = Gap(False, 0.0, 1.0, separation)
    for width in np.maximum(1, np.round(_WIDTHS * between / (edges[1] - start))).astype(int):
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

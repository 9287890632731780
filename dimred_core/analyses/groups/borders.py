"""The evidence at the border between two sets of rows."""

from dataclasses import dataclass, replace

import numpy as np

from dimred_core.analyses.groups.gap import Gap
from dimred_core.analyses.groups.k_means import centers_of, k_means
from dimred_core.analyses.groups.merging import gap_between
from dimred_core.analyses.groups.space import Space, leading_scores
from dimred_core.analyses.groups.twins import MOST_ROWS, NOT_TESTED, TwinTest, against_twins
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.sampling import sample_rows

# Skewed, capped and wild columns can beat their twins, but leave no thin stretch of even this
# strength. It is asked of one border in a table, and not of each.
_THINNING = 1.5
FIRM_GAP = (
    3.3  # A few wild rows can lie together by chance, and leave a gap of up to this strength.
)
# A mixture steers its cut through any chance gap, so closer sets must also beat their twins.
_PLAIN_GAP = 3.7
_RIVALS, _AXES_FOR_DISTANCES = 3, 20
_PIECES = (8, 14)  # for a thick curve, and for a tightly wound one
# Of the rows, in simulated curves and rings. Three round groups in a bent line give about 0.95.
_ON_A_THREAD = 0.975
_ACROSS_A_THREAD = 0.15  # A border that mixes fewer of the pieces' rows runs across the thread.


@dataclass(frozen=True)
class Border:
    gap: Gap
    twins: TwinTest  # not tested where there is a plain gap
    smaller: int  # the rows on its smaller side

    @property
    def supported(self) -> bool:
        return self.gap.found or self.twins.found

    @property
    def thins(self) -> bool:
        """Whether it is enough to show that a table is more than one population."""
        thinning = self.gap.strength >= _THINNING and self.smaller >= 2 * FEWEST_ROWS
        is_firm_gap = self.gap.found and self.gap.strength >= FIRM_GAP
        return is_firm_gap or (self.supported and thinning)


def grade_border(
    space: Space, one: np.ndarray, other: np.ndarray, thread: np.ndarray | None = None
) -> Border:
    """`thread` is from `thread_pieces`, for rows that include both sets."""
    gap, smaller = gap_between(space, one, other), int(min(one.sum(), other.sum()))
    if thread is not None and runs_across(thread, one, other):
        return Border(replace(gap, found=False), NOT_TESTED, smaller)
    if gap.found and gap.separation >= _PLAIN_GAP:
        return Border(gap, NOT_TESTED, smaller)
    twins = _twins_between(space, one, other)
    return Border(replace(gap, found=gap.found and twins.found), twins, smaller)


def neighboring_pairs(features: np.ndarray, labels: np.ndarray) -> list[tuple[int, int]]:
    """Each set with its nearest few, the least separated pairs first."""
    distances = center_distances(features, labels)
    near = distances <= np.sort(distances, axis=1)[:, [min(_RIVALS, len(distances) - 1)]]
    one, other = np.nonzero(np.triu(near | near.T, 1))
    order = np.argsort(distances[one, other], kind="stable")
    return list(zip(one[order].tolist(), other[order].tolist(), strict=True))


def center_distances(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Mahalanobis distances between the sets' centres, on the leading axes."""
    from scipy.spatial.distance import cdist

    points = features[labels >= 0, :_AXES_FOR_DISTANCES]
    centers = centers_of(points, labels[labels >= 0])
    within = points - centers[labels[labels >= 0]]
    variances, axes = np.linalg.eigh(within.T @ within / len(points))
    whitened = centers @ axes / np.sqrt(np.abs(variances) + 0.01 * variances.mean() + 1e-12)
    return cdist(whitened, whitened)


def thread_pieces(space: Space, members: np.ndarray) -> np.ndarray | None:
    """If these rows lie along one curve, each row's stretch of it, with -1 for other rows.

    A bent curve beats every twin, and has thin stretches by chance, so only the map's gaps divide
    it. Cut into pieces, a curve has no more borders than pieces, and a cloud has many more.
    """
    from scipy.spatial.distance import cdist

    scores = leading_scores(space.features[members], 3, 5, spare=0)
    some = scores[sample_rows(len(scores), MOST_ROWS, 0)]
    for count in _PIECES:
        centers = centers_of(some, k_means(some, count, 0, tries=3))
        closest = np.argsort(cdist(scores, centers), axis=1)[:, :2]
        borders = np.bincount(closest.min(axis=1) * count + closest.max(axis=1))
        if np.sort(borders)[-count:].sum() >= _ON_A_THREAD * len(scores):
            pieces = np.full(len(members), -1)
            pieces[members] = closest[:, 0]
            return pieces
    return None


def runs_across(pieces: np.ndarray, one: np.ndarray, other: np.ndarray) -> bool:
    ours, theirs = (np.bincount(pieces[x] + 1, minlength=max(_PIECES) + 1) for x in (one, other))
    return np.minimum(ours, theirs).sum() < _ACROSS_A_THREAD * (ours + theirs).sum()


def _twins_between(space: Space, one: np.ndarray, other: np.ndarray) -> TwinTest:
    rows = np.flatnonzero((one | other) & space.counted)
    rows = rows[sample_rows(len(rows), MOST_ROWS, 0)]
    second = other[rows]
    if min(second.sum(), (~second).sum()) < FEWEST_ROWS:
        return NOT_TESTED
    columns = np.setdiff1d(space.telling, space.dividing(rows, second))
    if not len(columns):
        return NOT_TESTED
    is_discrete, cells = np.isin(columns, space.discrete_among(rows)), np.ix_(rows, columns)
    smoothed = space.smoothed[cells]
    values = np.where(is_discrete, space.values[cells], smoothed)
    return against_twins(
        values, smoothed, space.rounding[columns] * is_discrete, ~space.filled[cells], second
    )

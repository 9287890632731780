"""Dividing the judged rows into any number of groups, and trying that again on other samples."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from dimred_core import work
from dimred_core.analyses.groups.discrete import islands_by_value
from dimred_core.analyses.groups.hierarchy import Hierarchy
from dimred_core.analyses.groups.islands import numbered
from dimred_core.analyses.groups.k_means import centers_of, k_means
from dimred_core.analyses.groups.ladder import Ladder
from dimred_core.analyses.groups.matching import best_overlaps, cross_counts
from dimred_core.analyses.groups.membership import fit_classifier
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.sampling import sample_rows

RESAMPLES, RESAMPLE_SHARE = 3, 0.8
_TRIES = 24  # of k-means
_MOST_SLICES, _MOST_BY_VALUE = 4, 8  # offered unasked, where no groups could be shown


@dataclass(frozen=True)
class Family:
    """Groups that one search made together."""

    labels: tuple[int, ...]
    spare: int = 0  # how many more it looked for, and then joined to these
    is_compact: bool = False  # whether k-means made them, and not a mixture

    def keeping(self, labels: Iterable[int]) -> "Family":
        return replace(self, labels=tuple(labels))


@dataclass(frozen=True, eq=False)
class Division:
    labels: np.ndarray  # of the judged rows, from 0; -1 for none
    families: tuple[Family, ...] = ()

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1

    def compacted(self) -> "Division":
        """Without the labels that have no rows."""
        used = np.unique(self.labels[self.labels >= 0])
        families = (
            family.keeping(np.flatnonzero(np.isin(used, family.labels)).tolist())
            for family in self.families
        )
        labels = np.where(self.labels < 0, -1, np.searchsorted(used, self.labels))
        return Division(labels, tuple(families))


def supported_division(hierarchy: Hierarchy) -> Division:
    families = []
    for part, searched in enumerate(hierarchy.searched):
        own = np.unique(hierarchy.finest[hierarchy.parts == part]).tolist()
        families.append(Family(tuple(own), searched - len(own)))
    return Division(hierarchy.finest, tuple(families))


def convenient_divisions(hierarchy: Hierarchy) -> Iterator[Division]:
    """For one population: the sets that discrete columns make, its clearest slices, its halves."""
    by_value = islands_by_value(hierarchy.space, hierarchy.terrain.islands)
    if by_value is not None and 0 < by_value.max() < _MOST_BY_VALUE:
        yield Division(by_value)
    members = hierarchy.parts >= 0
    ladder, features = hierarchy.ladder(members), hierarchy.space.features[members]
    total = features.var(axis=0).sum() * len(features)

    def distinctness(count: int) -> float:  # Calinski and Harabasz's index
        between = ladder.rung(count).explained
        return between / (count - 1) / max(total - between, 1e-12)

    counts = range(2, max(2, min(_MOST_SLICES, len(features) // FEWEST_ROWS)) + 1)
    for count in dict.fromkeys([max(counts, key=distinctness), 2]):
        yield division_into(hierarchy, count)


def division_into(hierarchy: Hierarchy, count: int) -> Division:
    """Fewer groups than the evidence supports join whole ones. More never cross a gap."""
    supported = supported_division(hierarchy)
    if count == supported.count:
        return supported
    if count < supported.count:
        return Division(_joined(hierarchy.space.features, supported.labels, count))
    masks = [hierarchy.parts == part for part in range(hierarchy.parts.max() + 1)]
    shown = [np.unique(supported.labels[members], return_inverse=True)[1] for members in masks]
    shares = [int(labels.max()) + 1 for labels in shown]

    def gain(part: int) -> tuple[bool, float]:
        rows, ladder, now = len(shown[part]), hierarchy.ladder(masks[part]), shares[part]
        if rows < FEWEST_ROWS * (now + 1):
            return False, rows / now
        return True, ladder.rung(now + 1).explained - ladder.rung(now).explained

    for _ in range(count - supported.count):
        work.progress(sum(shares) / count, "Dividing the rows")
        shares[max(range(len(masks)), key=gain) if len(masks) > 1 else 0] += 1
    labels, families = hierarchy.parts.copy(), []
    for part, members in enumerate(masks):
        first, is_as_shown = sum(shares[:part]), shares[part] == shown[part].max() + 1
        within = shown[part] if is_as_shown else hierarchy.ladder(members).rung(shares[part]).labels
        labels[members] = first + within
        spare = supported.families[part].spare if is_as_shown else 0
        families.append(Family(tuple(range(first, first + shares[part])), spare))
    return Division(labels, tuple(families))


def resample_overlaps(hierarchy: Hierarchy, division: Division) -> np.ndarray:
    """Labels by resamples: each group's overlap with its match when a part of the rows is used.

    Each family is searched for afresh, and every row is then given to one of the groups anew.
    """
    trials = work.fan_out(
        _resampled,
        range(1, RESAMPLES + 1),
        hierarchy.space.features,
        hierarchy.picture,
        hierarchy.plain,
        division,
        text="Trying other samples",
    )
    return np.column_stack([best_overlaps(division.labels, one, division.count) for one in trials])


def _resampled(
    seed: int, smoothed: np.ndarray, picture: np.ndarray, features: np.ndarray, division: Division
) -> np.ndarray:
    kept = sample_rows(len(features), round(RESAMPLE_SHARE * len(features)), seed)
    labels = division.labels[kept]
    for family in division.families:
        members, count = np.isin(labels, family.labels), len(family.labels) + family.spare
        if len(family.labels) > 1 and members.sum() >= 2 * count:
            rows, shown = kept[members], labels[members]
            if family.is_compact:
                found = k_means(features[rows], count, seed, _TRIES, settle=True)
            else:
                # The groups on show are one of the starts: only a better division unseats them.
                found = Ladder(smoothed[rows], picture[rows], seed, shown).rung(count).labels
            joined = cross_counts(found, shown).argmax(axis=1)
            labels[members] = (joined if family.spare else np.array(family.labels))[found]
    return fit_classifier(features[kept], numbered(labels)).probabilities(features).argmax(axis=0)


def _joined(features: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Ward's rule, on whole groups."""
    from scipy.spatial.distance import cdist

    while labels.max() >= count:
        sizes, centers = np.bincount(labels[labels >= 0]), centers_of(features, labels)
        costs = cdist(centers, centers, "sqeuclidean") / np.add.outer(1 / sizes, 1 / sizes)
        np.fill_diagonal(costs, np.inf)
        one, other = np.unravel_index(costs.argmin(), costs.shape)
        labels = numbered(np.where(labels == other, one, labels))
    return labels

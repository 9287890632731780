"""A verdict for each group, with the measurements behind it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from dimred_core.analyses.groups.gap import Gap
from dimred_core.analyses.groups.matching import SAME_GROUP
from dimred_core.analyses.groups.membership import GroupModel
from dimred_core.analyses.groups.portraits import Portraits
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.weights import Weights
from dimred_core.notes import Note

Verdict = Literal["holds", "overlaps", "one-column", "one-word", "slice", "fragile"]
VERDICTS: tuple[Verdict, ...] = ("holds", "overlaps", "one-column", "one-word", "slice", "fragile")
SUPPORTED: tuple[Verdict, ...] = ("holds", "overlaps")

SURE = 0.9

Basis = Literal["evidence", "convenience", "number", "edits"]
"""Why the rows are divided as they are."""


@dataclass(frozen=True)
class Recurrence:
    """A group's Jaccard overlap with its match in each of some trials."""

    overlaps: tuple[float, ...] = ()

    @property
    def returns(self) -> int:
        return sum(overlap >= SAME_GROUP for overlap in self.overlaps)

    @property
    def steady(self) -> bool:
        return not self.overlaps or 2 * self.returns > len(self.overlaps)


@dataclass(frozen=True)
class Group:
    number: int  # from 1, by verdict and then by falling size
    size: int
    verdict: Verdict  # that of its weakest border
    resamples: Recurrence  # when the groups are found again in a part of the rows
    nearest: int  # the group across that border
    gap: Gap  # to that group, in the original space
    columns: tuple[str, ...]  # discrete columns whose values define it, or else draw it in pieces
    copies: bool  # whether it is mostly repeats of a few rows
    sure_share: float = 0.0  # of its rows, those that belong with a probability of `SURE`
    name: str = ""  # suggested by what sets it apart
    weighted_share: float | None = None  # of all of the weight, if rows are weighted
    words: tuple[str, ...] = ()  # those that a "one-word" group gathers around
    is_one_unit: bool = False  # for cells that stand apart, and nearly all have one donor


@dataclass(frozen=True, eq=False)
class Groups:
    groups: tuple[Group, ...]
    labels: np.ndarray  # for each prepared row, its group's number or -1
    sureness: np.ndarray  # the probability that it belongs there, or NaN
    model: GroupModel | None
    basis: Basis
    supported_count: int  # of groups in the finest division that the evidence supports, or 0
    rows_judged: int
    portraits: Portraits | None = None
    notes: tuple[Note, ...] = ()
    fewest_fitted: int = 0  # rows behind any one centre of the model
    is_thinned: bool = False  # whether only rows that are nearly independent were judged

    @property
    def too_few_rows(self) -> bool:
        return self.rows_judged < 2 * FEWEST_ROWS

    @property
    def supported(self) -> list[Group]:
        return self.having(*SUPPORTED)

    def having(self, *verdicts: Verdict) -> list[Group]:
        return [group for group in self.groups if group.verdict in verdicts]

    def counting(self, labels: np.ndarray, sureness: np.ndarray) -> "Groups":
        """With each group's figures taken from these rows."""
        sizes, sure = (
            np.bincount(labels[rows], minlength=len(self.groups) + 1).tolist()
            for rows in (labels > 0, sureness >= SURE)
        )
        counted = (
            replace(one, size=sizes[at], sure_share=sure[at] / max(sizes[at], 1))
            for at, one in enumerate(self.groups, start=1)
        )
        return replace(self, groups=tuple(counted))

    def weighted(self, labels: np.ndarray, weights: Weights) -> "Groups":
        sums = np.bincount(labels.clip(0), weights.given, len(self.groups) + 1)
        shares = zip(self.groups, (sums[1:] / sums.sum()).tolist(), strict=True)
        return replace(self, groups=tuple(replace(x, weighted_share=own) for x, own in shares))

    def summary(self, names: Iterable[str], seeds: Iterable[Recurrence]) -> list[dict[str, Any]]:
        """The `groups` of `result.json`."""
        return [
            {
                "number": group.number,
                "name": name,
                "size": group.size,
                "weighted_share": group.weighted_share,
                "verdict": group.verdict,
                "columns": list(group.columns),
                "seed_overlaps": list(on_maps.overlaps),
                "resample_overlaps": list(group.resamples.overlaps),
                "nearest": group.nearest,
                "separation": group.gap.separation,
                "gap_density": group.gap.density,
            }
            for group, name, on_maps in zip(self.groups, names, seeds, strict=True)
        ]

"""A verdict for each group in a map, with the measurements behind it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from dimred_core.analyses.groups.gap import Gap
from dimred_core.analyses.groups.islands import FEWEST_ROWS
from dimred_core.notes import Note

Verdict = Literal["holds", "one-column", "slice", "fragile"]
VERDICTS: tuple[Verdict, ...] = ("holds", "one-column", "slice", "fragile")

SAME_GROUP = 0.75
"""The Jaccard overlap at which a group counts as having come back."""


@dataclass(frozen=True)
class Recurrence:
    """A group's Jaccard overlap with its match in each of some other maps."""

    overlaps: tuple[float, ...]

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
    verdict: Verdict
    seeds: Recurrence  # under the other seeds
    resamples: Recurrence  # when the map is refitted to a part of the rows
    nearest: int  # the group from which it is least clearly parted
    gap: Gap  # to that group, in the original space
    islands: int  # how many the first map draws it as
    columns: tuple[str, ...]  # discrete columns whose values define it, or else divide its islands
    copies: bool  # whether it is mostly repeats of a few rows


@dataclass(frozen=True, eq=False)
class Groups:
    method: str
    groups: tuple[Group, ...]
    labels_by_seed: tuple[np.ndarray, ...]  # for each prepared row, a group's number or -1
    rows_judged: int
    notes: tuple[Note, ...] = ()

    @property
    def labels(self) -> np.ndarray:
        """Each prepared row's group in the first map, or -1 for none."""
        return self.labels_by_seed[0]

    @property
    def too_few_rows(self) -> bool:
        return self.rows_judged < 2 * FEWEST_ROWS

    def having(self, verdict: Verdict) -> list[Group]:
        return [group for group in self.groups if group.verdict == verdict]

    def summary(self) -> list[dict[str, Any]]:
        """The `groups` of `result.json`."""
        return [
            {
                "number": group.number,
                "size": group.size,
                "verdict": group.verdict,
                "columns": list(group.columns),
                "seed_overlaps": list(group.seeds.overlaps),
                "resample_overlaps": list(group.resamples.overlaps),
                "nearest": group.nearest,
                "separation": group.gap.separation,
                "gap_density": group.gap.density,
            }
            for group in self.groups
        ]

"""The user's edits to the groups, as text. Each names rows, and so outlives a renumbering."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from dimred_core.errors import DimredError

_SIDES = {"split": 1, "merge": 2, "gather": 1}
_RUN = re.compile(r"([0-9]{1,12})(?:-([0-9]{1,12}))?")

Runs = tuple[tuple[int, int], ...]
"""Row numbers, as the first and last of each unbroken run."""


@dataclass(frozen=True)
class Edit:
    kind: str
    sides: tuple[Runs, ...]

    @classmethod
    def of(cls, kind: str, *sides: Iterable[int]) -> Self:
        return cls(kind, tuple(_runs(np.unique(list(rows))) for rows in sides))

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, _, rest = text.strip().partition(" ")
        sides = [[_RUN.fullmatch(word) for word in side.split()] for side in rest.split("+")]
        if len(sides) != _SIDES.get(kind) or not all(side and all(side) for side in sides):
            raise DimredError(
                "An edit to the groups is like 'split 17', 'merge 17 + 40' or 'gather 3-20 25', "
                f"not {text[:60]!r}."
            )
        return cls(
            kind,
            tuple(tuple((int(m[1]), int(m[2] or m[1])) for m in side if m) for side in sides),
        )

    def masks(self, rows: np.ndarray) -> list[np.ndarray]:
        """For each side, which of these ascending row numbers it names."""
        masks = []
        for runs in self.sides:
            mask = np.zeros(len(rows), bool)
            for first, last in runs:
                mask[np.searchsorted(rows, first) : np.searchsorted(rows, last, "right")] = True
            masks.append(mask)
        return masks

    def __str__(self) -> str:
        sides = (" ".join(f"{a}" if a == b else f"{a}-{b}" for a, b in runs) for runs in self.sides)
        return f"{self.kind} {' + '.join(sides)}"


def _runs(rows: np.ndarray) -> Runs:
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    return tuple((int(run[0]), int(run[-1])) for run in runs if len(run))

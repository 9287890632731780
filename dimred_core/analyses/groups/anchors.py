"""Finding a group again by its rows, after the filter, the columns or the number has changed."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.stored import stored

_ROWS_KEPT = 300  # on each side: enough to tell an overlap to within about 0.05
_SAME_ROWS = 0.6  # Jaccard's index. Over a half, so that neither half of a split group inherits.
_FEWEST_SEEN = 3


@stored("anchor")
@dataclass(frozen=True)
class Anchor:
    """Some rows that were in a group, and some that were not, as positions in the table."""

    table: str  # its digest
    inside: tuple[int, ...]
    outside: tuple[int, ...]
    share: float  # of the rows then analysed that were in the group

    @classmethod
    def of(cls, prepared: Prepared, members: np.ndarray) -> "Anchor":
        inside, outside = (
            tuple(rows[sample_rows(len(rows), _ROWS_KEPT, 0)].tolist())
            for rows in (prepared.rows[members], prepared.rows[~members])
        )
        return cls(prepared.table.digest, inside, outside, float(members.mean()))

    def find(self, prepared: Prepared, labels: np.ndarray) -> tuple[int, float] | None:
        """The label with the same rows, of those analysed both then and now, and its overlap."""
        by_row = np.full(len(prepared.table.frame), -1)
        by_row[prepared.rows] = labels
        inside, outside = (
            np.bincount(seen[seen >= 0], minlength=labels.max() + 2)
            for seen in (by_row.take(rows, mode="clip") for rows in (self.inside, self.outside))
        )
        if inside.sum() < min(_FEWEST_SEEN, len(self.inside)):
            return None
        shared = inside * self.share / len(self.inside)
        strays = outside * (1 - self.share) / max(len(self.outside), 1)
        overlaps = shared / (shared.sum() + strays)
        best = int(overlaps.argmax())
        return (best, float(overlaps[best])) if overlaps[best] >= _SAME_ROWS else None

"""The preparation of a column of text, as fitted to some rows and ready for others."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from dimred_core.data.preparer import Preparer
from dimred_core.data.steps.new_rows import matched_names
from dimred_core.data.table import Table
from dimred_core.data.text.counting import tidy_texts
from dimred_core.data.text.encoder import Encoded, Encoder
from dimred_core.notes import Note, counted, info
from dimred_core.stored import stored


@stored("text-preparer")
@dataclass(frozen=True, eq=False)
class TextPreparer(Preparer):
    """It has no numbers and no categories: every prepared column comes from the one of text."""

    column: str = field(kw_only=True)
    encoder: Encoder = field(kw_only=True)
    repeats: int = 0  # among the training rows, those whose text is an earlier row's
    cut: int = 0  # and those whose text was too long to be read whole

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(f"{self.column} {at + 1}" for at in range(self.encoder.axes.shape[1]))

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.column,) * self.encoder.axes.shape[1]

    def apply(self, table: Table, rows: np.ndarray | None = None) -> tuple[Any, tuple[Note, ...]]:
        encoded = self._encoded(table if rows is None else table.take(rows))
        return encoded.vectors, cut_notes(int(encoded.is_cut.sum()), self.encoder)

    def gap_shares(self, table: Table, notes: Iterable[Note]) -> np.ndarray:
        """The share of each text's words that the model does not know, or 1 if it is empty."""
        return self._encoded(table).unknown

    def restore(self, values: np.ndarray) -> np.ndarray:
        return np.array(values, float)

    def without_rows(self) -> Self:
        return replace(self, encoder=self.encoder.without_rows())

    def _encoded(self, table: Table) -> Encoded:
        (name,) = matched_names(table, self.inputs, self.layout)
        return self.encoder.encode(tidy_texts(table.frame[name]))


def cut_notes(cut: int, encoder: Encoder) -> tuple[Note, ...]:
    long = counted(cut, "very long text")
    text = f"Only the beginning was read of {long}: the first {encoder.limit}."
    return (info("texts-cut", text),) * bool(cut)

"""Which rows are analysed. Every row that is not is counted, under its reason."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dimred_core.data.names import Names
from dimred_core.data.sampling import sample_rows
from dimred_core.data.steps.choices import Choices
from dimred_core.data.steps.row_filter import matching_rows
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing


def cleaned(table: Table, choices: Choices, name: str) -> pd.Series:
    """A whole column, with its missing codes and the cells that were set aside made missing."""
    cells = table.frame[name]
    if name not in choices.codes and name not in choices.blanks:
        return cells
    hidden = cells.isin(choices.codes.get(name, ())).to_numpy(copy=True)
    hidden[list(choices.blanks.get(name, ()))] = True
    return cells.mask(hidden)


class RowSelection:
    def __init__(self, count: int) -> None:
        self.kept = np.ones(count, bool)
        self.set_aside: dict[str, int] = {}

    @property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.kept)

    def keep(self, passes: np.ndarray, reason: str) -> None:
        if lost := int(np.count_nonzero(self.kept & ~passes)):
            self.set_aside[reason] = lost
            self.kept &= passes

    def keep_only(self, positions: np.ndarray, reason: str) -> None:
        passes = np.zeros_like(self.kept)
        passes[positions] = True
        self.keep(passes, reason)

    def apply_users_choices(self, table: Table, choices: Choices) -> None:
        def cells(name: str) -> pd.Series:
            column = cleaned(table, choices, name).copy(deep=False)
            column.attrs = {"words": table.by_name[name].words}
            return column

        if where := choices.preparation.where:
            self.keep(matching_rows(where, Names(table.by_name), cells), "outside the row filter")
        if dropped := choices.preparation.drop_rows:
            passes = np.ones_like(self.kept)
            passes[list(map(int, dropped))] = False
            self.keep(passes, "by your choice")

    def drop_repeats(self, repeats_among: Callable[[np.ndarray], np.ndarray]) -> None:
        rows = self.rows
        self.keep_only(rows[~repeats_among(rows)], "as repeats of an earlier row")

    def narrow(self, sample: int | None, within: np.ndarray | None) -> None:
        """The sample is drawn first, so that every fold is a part of the same sample."""
        if sample is not None and sample < len(rows := self.rows):
            drawn = rows[sample_rows(len(rows), sample, 0)]
            self.keep_only(drawn, "outside a random sample")
        if within is not None:
            self.keep_only(within, "held out")
        if (left := int(self.kept.sum())) < 2:
            why = f", after setting aside {self._reasons()}" if self.set_aside else ""
            way_out = "Relax that choice" if self.set_aside else "Open a longer table"
            raise DimredError(f"There {'is 1 row' if left else 'are no rows'} to analyse{why}. "
                              f"{way_out}: at least 2 are needed.")  # fmt: skip

    def notes(self) -> tuple[Note, ...]:
        if not self.set_aside:
            return ()
        used, read = int(self.kept.sum()), len(self.kept)
        return (
            info(
                "rows-set-aside",
                f"Used {used:,} of {counted(read, 'row')}. Set aside: {self._reasons()}.",
            ),
        )

    def _reasons(self) -> str:
        return listing(f"{count:,} {reason}" for reason, count in self.set_aside.items())


def repeated(columns: np.ndarray) -> np.ndarray:
    """Whether each row equals an earlier one. `columns` is the table transposed."""
    candidates = np.arange(columns.shape[1])
    keys = np.zeros(len(candidates), np.uint64)
    for number, column in enumerate(columns, start=1):
        cells = np.where(np.isnan(picked := column[candidates]), np.inf, picked + 0.0)
        keys = pd.util.hash_array(keys ^ cells.view(np.uint64))
        if number.bit_count() == 1:  # most rows prove unique within a few columns
            shared = pd.Index(keys).duplicated(keep=False)
            candidates, keys = candidates[shared], keys[shared]
            if not len(candidates):
                break
    repeats = np.zeros(columns.shape[1], bool)
    repeats[candidates] = pd.Index(keys).duplicated()
    return repeats

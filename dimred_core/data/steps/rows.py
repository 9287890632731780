"""Which rows are analysed. Every row that is not is counted, under its reason."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import partial

import numpy as np
import pandas as pd

from dimred_core.data.identity import MOST_CATEGORIES
from dimred_core.data.names import Names
from dimred_core.data.row_runs import in_runs
from dimred_core.data.sampling import sample_rows
from dimred_core.data.steps.choices import Choices
from dimred_core.data.steps.row_filter import matching_rows
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing, warning

_SLIP = 0.8  # how alike two spellings are, as of Nrth and North but not of East and West


def cleaned(table: Table, choices: Choices, name: str) -> pd.Series:
    """A whole column, with its missing codes and the cells that were set aside made missing."""
    cells = table.frame[name]
    if name not in choices.codes and name not in choices.blanks:
        return cells
    hidden = cells.isin(choices.codes.get(name, ())).to_numpy(copy=True)
    hidden[list(choices.blanks.get(name, ()))] = True
    return cells.mask(hidden)


def filtered(
    table: Table, where: str, cells_of: Callable[[str], pd.Series] | None = None
) -> tuple[np.ndarray, dict[str, list[str]]]:
    """Whether each row passes, and for each column named the values typed that no row has."""
    absent: dict[str, list[str]] = {}

    def cells(name: str) -> pd.Series:
        column = (cells_of(name) if cells_of else table.frame[name]).copy(deep=False)
        column.attrs = {"read_as": table.by_name[name]}
        absent.setdefault(name, [])
        return column

    return matching_rows(where, Names(table.by_name), cells, absent), absent


def _absent_notes(table: Table, absent: Mapping[str, list[str]]) -> tuple[Note, ...]:
    """A near miss of one of a few categories is a slip. Any other value may just not occur here."""
    notes = []
    for name, value in ((name, value) for name, values in absent.items() for value in values):
        known = {str(cell).casefold(): cell for cell in table.frame[name].dropna().unique()}
        is_word = len(known) <= MOST_CATEGORIES and not any(map(str.isdigit, value))
        text = f"In the row filter, no row has {name} = {value!r}."
        if is_word and (close := get_close_matches(value.casefold(), known, 1, _SLIP)):
            raise DimredError(f"{text} Did you mean {known[close[0]]!r}?")
        notes.append(warning("filter-value-absent", text, name))
    return tuple(notes)


class RowSelection:
    def __init__(self, count: int) -> None:
        self.kept = np.ones(count, bool)
        self.set_aside: dict[str, int] = {}
        self._absent: tuple[Note, ...] = ()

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
        if where := choices.preparation.where:
            passes, absent = filtered(table, where, partial(cleaned, table, choices))
            self.keep(passes, "outside the row filter")
            self._absent = _absent_notes(table, absent)
        if runs := choices.preparation.only_rows:
            self.keep(in_runs(runs, len(self.kept)), "outside the chosen rows")
        if dropped := choices.preparation.drop_rows:
            passes = np.ones_like(self.kept)
            passes[list(map(int, dropped))] = False
            self.keep(passes, "by your choice")
        if choices.preparation.drop_copies:
            rows = self.rows
            self.keep_only(rows[~copied(table, choices.roles, rows)], "as copies of an earlier row")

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
            return self._absent
        used, read = int(self.kept.sum()), len(self.kept)
        return (
            *self._absent,
            info(
                "rows-set-aside",
                f"Used {used:,} of {counted(read, 'row')}. Set aside: {self._reasons()}.",
            ),
        )

    def _reasons(self) -> str:
        return listing(f"{count:,} {reason}" for reason, count in self.set_aside.items())


def copied(table: Table, roles: Mapping[str, Role], rows: np.ndarray) -> np.ndarray:
    """Whether each of these rows equals an earlier one in every column but identifiers."""
    if table.sparse is not None:
        raise DimredError("For a sparse matrix, use drop_repeats in place of drop_copies.")
    names = [name for name, role in roles.items() if role is not Role.IDENTIFIER]
    return table.frame[names].iloc[rows].duplicated().to_numpy()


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

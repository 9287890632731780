"""Preparation as fitted to some rows, ready for others."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from dimred_core.data.steps.categories import Categories
from dimred_core.data.steps.column_arrays import column_array
from dimred_core.data.steps.filling import Filling
from dimred_core.data.steps.new_rows import codes_like, matched_names, numbers_like
from dimred_core.data.steps.scaling import Scaling
from dimred_core.data.steps.shaping import Shaping
from dimred_core.data.table import Column, Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing
from dimred_core.stored import stored

LARGEST = 1e150  # the square of a larger number overflows
_GAPS = "new-rows-gaps"


@stored("preparer")
@dataclass(frozen=True, eq=False)
class Preparer:
    """Holds only plain values and arrays, so that it can be saved. Numbers come first."""

    numbers: tuple[Column, ...]  # as in training, with the `missing_codes` that were in force
    shaping: Shaping
    filling: Filling
    scaling: Scaling
    categories: tuple[Categories, ...] = ()
    layout: tuple[str, ...] = ()  # every column of the training table, for rows with no header
    is_sparse: bool = False
    table_digest: str = ""
    blanks: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # in that table alone

    @property
    def inputs(self) -> tuple[str, ...]:
        """The table columns that it needs."""
        return (*(c.name for c in self.numbers), *(c.column for c in self.categories))

    @property
    def columns(self) -> tuple[str, ...]:
        """The prepared columns: a categorical input gives one for each of its levels."""
        return (*(c.name for c in self.numbers), *(n for c in self.categories for n in c.names))

    @property
    def sources(self) -> tuple[str, ...]:
        """For each prepared column, the table column that it came from."""
        expanded = (c.column for c in self.categories for _ in c.levels)
        return (*(c.name for c in self.numbers), *expanded)

    @property
    def keeps_rows(self) -> bool:
        return self.filling.donors is not None

    def without_rows(self) -> Self:
        """With nothing that is about single training rows."""
        return replace(self, filling=replace(self.filling, donors=None), blanks={})

    def apply(self, table: Table, rows: np.ndarray | None = None) -> tuple[Any, tuple[Note, ...]]:
        """Prepare every row of a table, or those at the positions `rows`. Columns match by name."""
        names = matched_names(table, self.inputs, self.layout)
        blanks = self.blanks if table.digest == self.table_digest else {}
        positions = np.arange(len(table.frame)) if rows is None else rows
        table = table if rows is None else table.take(rows)
        if self.is_sparse and table.sparse is not None:
            return self._scale_sparse(_sparse_columns(table, names)), ()

        columns, notes = self._read_numbers(table, names[: len(self.numbers)])
        for column, trained in zip(columns, self.numbers, strict=True):
            if trained.name in blanks:
                column[np.isin(positions, blanks[trained.name])] = np.nan
        gaps = np.isnan(columns)
        notes += self._gap_notes(gaps)
        self.rescale(columns, gaps)
        parts = [columns]
        for categories, name in zip(self.categories, names[len(self.numbers) :], strict=True):
            codes, unseen = codes_like(categories, table, name)
            codes[np.isin(positions, blanks.get(name, ()))] = -1
            parts.append(categories.encode(codes))
            notes += unseen
        values = (np.vstack(parts) if self.categories else columns).T
        if self.is_sparse:
            from scipy.sparse import csr_array

            return csr_array(values), tuple(notes)
        return values, tuple(notes)

    def gap_shares(self, table: Table, notes: Iterable[Note]) -> np.ndarray:
        """The share of each row's inputs that is missing. `notes` are from `apply`."""
        if not any(note.code == _GAPS for note in notes):
            return np.zeros(len(table.frame))
        names = matched_names(table, self.inputs, self.layout)
        gaps = np.isnan(self._read_numbers(table, names[: len(self.numbers)])[0]).sum(axis=0)
        gaps += table.frame[names[len(self.numbers) :]].isna().sum(axis=1).to_numpy(int)
        return gaps / len(names)

    def rescale(self, columns: np.ndarray, gaps: np.ndarray) -> None:
        """Shape, fill and scale the number columns in place."""
        self.shaping.apply(columns)
        self.filling.apply(columns, gaps)
        self.scaling.apply(columns)

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Prepared rows back in original units. A category's columns become shares from 0 to 1."""
        columns, start = np.array(np.transpose(values), float, order="C"), len(self.numbers)
        self.scaling.undo(columns[:start])
        self.shaping.undo(columns[:start])
        for categories in self.categories:
            categories.undo(columns[start : start + len(categories.levels)])
            start += len(categories.levels)
        return columns.T

    def _read_numbers(self, table: Table, names: list[str]) -> tuple[np.ndarray, list[Note]]:
        notes: list[Note] = []
        if table.sparse is not None:
            return _sparse_columns(table, names).T.toarray(order="C"), notes
        if all(table.by_name[n].kind == "number" and n not in table.written for n in names):
            columns = column_array(table.frame, names)
        else:
            columns = np.empty((len(names), len(table.frame)))
            for column, trained, name in zip(columns, self.numbers, names, strict=True):
                column[:], unread = numbers_like(trained, table, name)
                notes += unread
        for column, trained in zip(columns, self.numbers, strict=True):
            if trained.missing_codes:
                column[np.isin(column, trained.missing_codes)] = np.nan
        if np.fmax.reduce(np.abs(columns), axis=None, initial=0) > LARGEST:
            raise DimredError(f"The new rows hold a number beyond {LARGEST:g}. Check their units.")
        return columns, notes

    def _scale_sparse(self, values: Any) -> Any:
        if self.shaping.logged.any():
            values.data = np.log1p(np.maximum(values.data, 0))
        values.data /= self.scaling.scale[values.indices]
        return values

    def _gap_notes(self, gaps: np.ndarray) -> list[Note]:
        if not gaps.any():
            return []
        names = [self.numbers[at].name for at in np.flatnonzero(gaps.any(axis=1))]
        done = "left as gaps" if np.isnan(self.filling.typical).any() else "filled as in training"
        cells = counted(int(gaps.sum()), "missing cell")
        return [info(_GAPS, f"The new rows have {cells}, in {listing(names)}: {done}.")]


def _sparse_columns(table: Table, names: list[str]) -> Any:
    positions = {name: at for at, name in enumerate(table.sparse_columns)}
    return table.sparse[:, [positions[name] for name in names]]

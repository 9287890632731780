"""A table too large for memory, parsed once and kept on disk: readable by column or by chunk."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.reading import roles
from dimred_core.data.reading.codes import Codes, find_codes
from dimred_core.data.reading.options import Reading, Rule
from dimred_core.data.table import Column, Role, Table
from dimred_core.notes import Note
from dimred_core.work import progress


class Spill:
    """Stands in for a table's frame where only `len` and single columns are asked of it."""

    def __init__(self, chunks: Iterable[Table], folder: Path, reading: Reading) -> None:
        self._folder, self._starts = folder, [0]
        self._fractional: set[str] = set()
        notes: list[Note] = []
        digests = []
        for number, chunk in enumerate(chunks):
            self._append(number, chunk)
            notes += chunk.notes
            digests.append(chunk.digest)
        self._last = replace(chunk, frame=chunk.frame.iloc[:0].copy(), written={}, as_read=None)
        self._files = {name: folder / f"column-{at}" for at, name in enumerate(chunk.by_name)}
        self.table = replace(
            self._last,
            frame=cast(pd.DataFrame, self),
            digest=digest(digests),
            notes=tuple(dict.fromkeys(notes))[:30],
        )
        self.table = replace(self.table, columns=self._judged_on_every_row(reading))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, name: str) -> pd.Series:
        if self._last.by_name[name].kind == "number":
            return pd.Series(np.fromfile(self._files[name]), name=name, copy=False)
        parts = [self._others(number, [name])[name] for number in range(self.chunk_count)]
        return pd.concat(parts, ignore_index=True)

    @property
    def index(self) -> pd.RangeIndex:
        return pd.RangeIndex(len(self))

    @property
    def chunk_count(self) -> int:
        return len(self._starts) - 1

    def chunk(self, number: int, kept: np.ndarray, names: Iterable[str]) -> Table:
        """Some columns of one chunk, for those of its rows that `kept` marks."""
        start, stop = self._starts[number : number + 2]
        columns = tuple(self.table.by_name[name] for name in names)
        cells = dict(self._others(number, [c.name for c in columns if c.kind != "number"]).items())
        for name in (column.name for column in columns if column.kind == "number"):
            values = np.fromfile(self._files[name], count=stop - start, offset=8 * start)
            cells[name] = values if name in self._fractional else values.astype(np.int64)
        frame = pd.DataFrame(
            {column.name: cells[column.name] for column in columns}, pd.RangeIndex(stop - start)
        )
        frame = frame.set_axis(pd.RangeIndex(start, stop))[kept[start:stop]]
        return Table(self.table.name, frame, columns, digest(self.table.digest, number))

    def _append(self, number: int, chunk: Table) -> None:
        for at, (column, (_, cells)) in enumerate(
            zip(chunk.columns, chunk.frame.items(), strict=True)
        ):
            if column.kind == "number":
                with (self._folder / f"column-{at}").open("ab") as file:
                    cells.to_numpy(float).tofile(file)
                if cells.dtype.kind == "f":
                    self._fractional.add(column.name)
        others = chunk.frame[[c.name for c in chunk.columns if c.kind != "number"]]
        others.reset_index(drop=True).to_feather(self._folder / f"chunk-{number}")
        self._starts.append(len(self) + len(chunk.frame))

    def _others(self, number: int, names: list[str]) -> pd.DataFrame:
        """Text and dates. A column that was empty so far is not in the early chunks."""
        stored = pd.read_feather(self._folder / f"chunk-{number}") if names else pd.DataFrame()
        rows = pd.RangeIndex(self._starts[number + 1] - self._starts[number])
        absent = {name: self._last.frame[name].dtype for name in names if name not in stored}
        return stored.reindex(index=rows, columns=names).astype(absent)

    def _judged_on_every_row(self, reading: Reading) -> tuple[Column, ...]:
        """The first chunk may show a counter that later breaks, or miss a code that comes late."""
        columns, found, shares = [], [], {}
        for at, column in enumerate(self._last.columns):
            progress(at / len(self._files), "Checking columns")
            codes = Codes()
            if column.kind == "number":
                values = self[column.name].to_numpy()
                low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
                codes = find_codes(values, low, high)
                column = replace(column, missing_codes=(), possible_codes=(), is_item=False)
                if reading.follows(Rule.MOSTLY_MISSING):
                    shares[at] = roles.known_share(values)
                if column.role is Role.INPUT or column.why in roles.REASONS_FROM_VALUES:
                    column = replace(column, role=Role.INPUT, why=None)
                    column = roles.number_role(column, values, low, high, reading)
            columns.append(column)
            found.append(codes)
        return tuple(roles.without_mostly_missing(roles.with_missing_codes(columns, found), shares))

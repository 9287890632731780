"""Where a study's table came from, so that it can be read in another way, named and saved."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dimred_core.data.loading import Reading, load
from dimred_core.data.table import Table
from dimred_core.project.project import Project
from dimred_core.project.source import Source, read_source, source_at, source_of_table


class Origin:
    def __init__(self, data: Any) -> None:
        # A frame's copy is lazy, and keeps the caller's later edits out.
        self._data = data.copy(deep=False) if isinstance(data, pd.DataFrame) else data
        self._path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
        self._stamp = self._file_stamp()

    @property
    def as_argument(self) -> str | None:
        """What a command would call it. None for data in memory."""
        return self._data.as_argument if isinstance(self._data, Source) else self._path

    def read(self, reading: Reading) -> Table:
        if isinstance(self._data, Source):
            return read_source(self._data, reading)
        return load(self._data, **reading.changed())

    def put_in(self, project: Project, table: Table) -> Project:
        """The file as it came or, if there is no longer such a file, the table's cells."""
        if isinstance(self._data, Source):
            return replace(project, source=self._data)
        is_sample = self._path is not None and self._path.startswith("sample:")
        if self._path and (is_sample or (self._stamp and self._stamp == self._file_stamp())):
            return replace(project, source=source_at(self._path))
        return replace(project, source=source_of_table(table, project.recipe[Reading]))

    def _file_stamp(self) -> tuple[Path, int, int] | None:
        if self._path is None or not (path := Path(self._path).expanduser()).is_file():
            return None
        return path.resolve(), path.stat().st_size, path.stat().st_mtime_ns

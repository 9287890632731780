"""The one way in: a path, an upload, a sample or data in memory becomes a `Table`."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.samples import find_sample
from dimred_core.data.table import Column, Role, Table
from dimred_core.parameters import Settings, setting


@dataclass(frozen=True)
class Reading(Settings):
    sheet: str | None = setting(None, label="Sheet", help="The sheet of a workbook to read.")


def load(source: Any, **options: Any) -> Table:
    """Read a path, `sample:NAME`, a DataFrame or an array. Options are `Reading`'s."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str) and source.startswith("sample:"):
        sample = find_sample(source.removeprefix("sample:"))
        return _table(sample.make(), sample.name, sample.roles)
    if isinstance(source, str | Path):
        return load_upload(Path(source).read_bytes(), Path(source).name, Reading(**options))
    return _table(pd.DataFrame(source).rename(columns=str), "data", {})


def load_upload(content: bytes, name: str, reading: Reading) -> Table:
    """Read bytes. The name is only a name: no path is ever opened."""
    return _table(pd.read_csv(BytesIO(content)), name, {})


def _table(frame: pd.DataFrame, name: str, roles: Any) -> Table:
    columns = tuple(
        Column(header, "number", Role(roles.get(header, "input")))
        if frame[header].dtype.kind in "fiub"
        else Column(header, "date", Role.DATE)
        if frame[header].dtype.kind == "M"
        else Column(header, "text", Role(roles.get(header, "label")))
        for header in frame
    )
    return Table(name, frame, columns, digest(frame))

"""Results set beside the rows that they are about."""

from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role

DESCRIBING = (Role.IDENTIFIER, Role.LABEL, Role.DATE, Role.TARGET, Role.PROTECTED)


def with_identity(rows: np.ndarray, original: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """`row`, then the table's own columns, then ours. A clash of names renames the table's."""
    ours, taken = {"row", *added.columns}, {*original.columns}
    renames = {}
    for name in ours & taken:
        renames[name] = f"{name}_original"
        while renames[name] in taken:
            renames[name] += "_"
    parts = [pd.DataFrame({"row": rows}), original.rename(columns=renames), added]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)


def describing(prepared: Prepared) -> list[str]:
    """The columns that say which row is which. An identifier does, even if it was excluded."""
    columns = prepared.table.by_name
    return [
        name
        for name, role in prepared.roles.items()
        if role in DESCRIBING
        or name == prepared.text
        or (role is Role.IGNORED and columns[name].role is Role.IDENTIFIER)
    ]


def labelled(prepared: Prepared, added: pd.DataFrame) -> pd.DataFrame:
    """For each prepared row: its number, the columns that describe it, then `added`."""
    described = prepared.table.frame[describing(prepared)].iloc[prepared.rows]
    return with_identity(prepared.rows, described, added)


def original_rows(
    prepared: Prepared, positions: Any = slice(None), added: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Some prepared rows with every column as it was read. `added` has a row for each of them."""
    rows = prepared.rows[positions]
    added = pd.DataFrame() if added is None else added
    return with_identity(rows, prepared.table.frame.iloc[rows], added)

"""Tables as files. Numbers stay numbers, and text that looks like a formula stays text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from math import isfinite
from typing import IO, Any

import numpy as np
import pandas as pd

from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import Finding, Note

DESCRIBING = (Role.IDENTIFIER, Role.LABEL, Role.DATE, Role.TARGET, Role.PROTECTED)

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"[+-]?(?:[\d.,]*\d(?:[eE][+-]?\d+)?%?)?"  # a signed number, or a lone sign
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384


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


def labelled(prepared: Prepared, added: pd.DataFrame) -> pd.DataFrame:
    """A line for each prepared row: its number, the columns that describe it, then `added`."""
    described = prepared.table.frame[prepared.named(*DESCRIBING)].iloc[prepared.rows]
    return with_identity(prepared.rows, described, added)


def original_rows(
    prepared: Prepared, positions: Any = slice(None), added: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Some prepared rows with every column as it was read. `added` has a line for each of them."""
    rows = prepared.rows[positions]
    added = pd.DataFrame() if added is None else added
    return with_identity(rows, prepared.table.frame.iloc[rows], added)


def write_csv(frame: pd.DataFrame, file: IO[bytes], *, header: bool = True) -> None:
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, _defused(frame.iloc[:, position]))
    names = list(_defused(pd.Series([str(name) for name in frame.columns], dtype=object)))
    safe.to_csv(file, index=False, header=names if header else False, lineterminator="\n")


def csv_bytes(frame: pd.DataFrame, *, index: bool = False) -> bytes:
    """For download. The byte-order mark is what makes Excel read the text as UTF-8."""
    buffer = BytesIO()
    write_csv(_with_index(frame) if index else frame, buffer)
    content = buffer.getvalue()
    return content if content.isascii() else b"\xef\xbb\xbf" + content


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    buffer = BytesIO()
    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "in_memory": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm",
    }
    with xlsxwriter.Workbook(buffer, options) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, frame in sheets.items():
            if len(frame) > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
                raise DimredError(f"{name} is larger than an Excel sheet. Download it as CSV.")
            sheet = workbook.add_worksheet(name[:31])
            # `write` would still take {=...} for an array formula.
            sheet.add_write_handler(str, type(sheet).write_string)
            sheet.write_row(0, 0, [str(column) for column in frame.columns], bold)
            for position in range(frame.shape[1]):
                sheet.write_column(1, position, _cells(frame.iloc[:, position]))
            sheet.set_column(0, frame.shape[1], 16)
            sheet.freeze_panes(1, 0)
    return buffer.getvalue()


def in_words(findings: Iterable[Finding], notes: Iterable[Note]) -> dict[str, Any]:
    """The two keys that every `result.json` has."""
    return {
        "findings": [finding.text for finding in findings],
        "notes": [vars(note) for note in notes],
    }


def strict_json(value: Any) -> str:
    return json.dumps(plain_values(value), indent=1, allow_nan=False, ensure_ascii=False) + "\n"


def plain_values(value: Any) -> Any:
    """Arrays as lists, and NaN as None."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        return plain_values(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain_values(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [plain_values(item) for item in value]
    return None if isinstance(value, float) and not isfinite(value) else value


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    unnamed = frame.index.nlevels == 1 and frame.index.name is None
    return frame.reset_index(names="name" if unnamed else None, allow_duplicates=True)


def _defused(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    is_risky = text.str.contains(_FORMULA, na=False) & ~text.str.fullmatch(_HARMLESS, na=False)
    return text.mask(is_risky, "'" + text)


def _cells(column: pd.Series) -> list[Any]:
    if column.dtype.kind == "f":
        column = column.where(np.isfinite(column))
    return column.astype(object).where(column.notna(), None).tolist()

"""Tables as files. Numbers stay numbers, and text that looks like a formula stays text."""

import json
from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

import numpy as np
import pandas as pd

from dimred_core.errors import DimredError
from dimred_core.plain import plain_values

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"[+-]?(?:[\d.,]*\d(?:[eE][+-]?\d+)?%?)?"  # a signed number, or a lone sign
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LETTERS = 1_048_575, 16_384, 32_767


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
            frame = _with_index(frame) if names_its_lines(frame) else frame
            if len(frame) > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
                raise DimredError(f"{name} is larger than an Excel sheet. Download it as CSV.")
            sheet = workbook.add_worksheet(name[:31])
            # `write` would still take {=...} for an array formula.
            sheet.add_write_handler(str, _write_text)
            sheet.write_row(0, 0, [str(column) for column in frame.columns], bold)
            for position in range(frame.shape[1]):
                sheet.write_column(1, position, _cells(frame.iloc[:, position]))
            sheet.set_column(0, frame.shape[1], 16)
            sheet.freeze_panes(1, 0)
    return buffer.getvalue()


def strict_json(value: Any) -> str:
    return json.dumps(plain_values(value), indent=1, allow_nan=False, ensure_ascii=False) + "\n"


def names_its_lines(frame: pd.DataFrame) -> bool:
    """Whether its index says something, and so belongs in a file."""
    return frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    unnamed = frame.index.nlevels == 1 and frame.index.name is None
    return frame.reset_index(names="name" if unnamed else None, allow_duplicates=True)


def _defused(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    is_risky = text.str.contains(_FORMULA, na=False) & ~text.str.fullmatch(_HARMLESS, na=False)
    return text.mask(is_risky, "'" + text)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Longer text would be an error, at which the rest of the column would be dropped."""
    is_long = len(text) > _CELL_LETTERS
    return sheet.write_string(
        row, column, text[: _CELL_LETTERS - 1] + "…" if is_long else text, *style
    )


def _cells(column: pd.Series) -> list[Any]:
    if column.dtype.kind == "f":
        column = column.where(np.isfinite(column))
    return column.astype(object).where(column.notna(), None).tolist()

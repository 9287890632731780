"""Excel and OpenDocument workbooks."""

import re
import zipfile
from dataclasses import replace
from datetime import timedelta
from typing import Any

import pandas as pd

from dimred_core.data.names import Names
from dimred_core.data.reading import limits
from dimred_core.data.reading.body import body_cells, text_grid, without_fillers
from dimred_core.data.reading.header import HEAD_ROWS, find_header, is_value
from dimred_core.data.reading.naming import name_words
from dimred_core.data.reading.objects import cell_text
from dimred_core.data.reading.options import Reading, Rule
from dimred_core.data.reading.source import Cells, InputFile
from dimred_core.errors import DimredError
from dimred_core.notes import info, listing

_DATA_SHEETS = {"data", "dataset", "responses", "daten", "données", "datos", "dados"}
_SIDE_SHEETS = {"summary", "pivot", "overview", "dashboard", "totals", "notes", "readme",
                "codebook", "dictionary", "lookup", "lookups", "lists", "codes", "log"}  # fmt: skip
_NAME_WEIGHT = 20
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>/]*>')
_ODS_PART = re.compile(rb"<table:(table|table-row|table-cell)\b(?!-)([^>]*)>")


def read_workbook(source: InputFile, reading: Reading) -> Cells:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    if source.start(2) == b"PK":
        _check_size(source)
    try:
        with source.open() as stream:
            book = CalamineWorkbook.from_filelike(stream)
    except PasswordError:
        raise DimredError(f"{source.name} has a password. Save a copy without one.") from None
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets = tuple(sheet.name for sheet in listed)
    if reading.sheet is None:
        shown = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        name, sheet = _first_table(book, shown or list(sheets), reading.follows(Rule.LARGEST_SHEET))
    else:
        name = _named_sheet(reading.sheet, sheets)
        sheet = _sheet(book, name)
    limits.check_shape(source.name, sheet.height, sheet.width, limits.WORKBOOK_CELLS)
    spell = _with_days if reading.follows(Rule.TIMES) else cell_text
    rows = [[spell(cell) for cell in row] for row in sheet.to_python()]
    head = [[cell.strip() for cell in row] for row in rows[: HEAD_ROWS + (reading.header or 0)]]
    top = sheet.start[0] if rows else 0
    header = find_header(
        head, reading, None if reading.header is None else max(reading.header - 1 - top, -1)
    )
    if len(rows) <= header.start:
        raise DimredError(
            f"Sheet {name} has no rows of data. The sheets are {listing(sheets, 20)}."
        )
    grid, skipped = without_fillers(
        text_grid(rows[header.start :], len(rows[0])), header.names, reading
    )
    others = [other for other in sheets if other != name]
    used = info(
        "sheet-chosen", f"Read sheet {name}." + (f" Not read: {listing(others)}." if others else "")
    )
    cells = body_cells(grid, header, reading)
    notes = [used, *header.notes, *skipped, *cells.notes]
    return replace(cells, notes=notes, title=f"{name} {header.title}", sheets=sheets, sheet=name)


def _with_days(cell: Any) -> str:
    """A length of time says its days, so that it is not taken for a time of day."""
    return str(pd.Timedelta(cell)) if isinstance(cell, timedelta) else cell_text(cell)


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _named_sheet(typed: str, sheets: tuple[str, ...]) -> str:
    if (name := Names(sheets).find(typed)) is not None:
        return name
    if typed.strip().isdecimal() and 1 <= int(typed) <= len(sheets):
        return sheets[int(typed) - 1]
    raise DimredError(f"There is no sheet called {typed!r}. The sheets are {listing(sheets, 20)}.")


def _first_table(book: Any, names: list[str], weigh_all: bool) -> tuple[str, Any]:
    """The first sheet with a table of values, rather than notes or a small summary of the rest."""
    weights = []
    for name in names:
        sheet = _sheet(book, name)
        start = sheet.to_python(nrows=40)
        values = sum(is_value(cell_text(cell)) for row in start for cell in row[:100])
        weights.append(values * sheet.height / max(1, len(start)))
        if weigh_all:
            weights[-1] *= _weight_of_name(name)
        elif values >= 100:
            break
    chosen = next(
        x for x, weight in zip(names, weights, strict=False) if weight >= max(weights) / 4
    )
    return chosen, sheet if chosen == name else _sheet(book, chosen)


def _weight_of_name(name: str) -> float:
    """A long list of postcodes is still no data, and a short sheet called Data is."""
    words = set(name_words(name))
    return 1 / _NAME_WEIGHT if words & _SIDE_SHEETS else _NAME_WEIGHT if words & _DATA_SHEETS else 1


def _check_size(source: InputFile) -> None:
    """The library lays out every cell up to the farthest, so one stray cell can cost gigabytes."""
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(source.name, unpacked, limits.WORKBOOK_BYTES, "unpacks to")
        for member in archive.namelist():
            if member == "content.xml":
                _check_ods(source.name, archive.read(member))
            elif "worksheets/" in member and member.endswith(".xml"):
                _check_xlsx(source.name, archive.open(member))


def _check_xlsx(name: str, stream: Any) -> None:
    rows = columns = 0
    tail = b""
    while block := stream.read(2**22):
        if places := _FILLED_CELL.findall(tail + block):
            letters, numbers = map(set, zip(*places, strict=True))
            last = max(letters, key=lambda x: (len(x), x))
            columns = max(columns, sum((x - 64) * 26**at for at, x in enumerate(reversed(last))))
            rows = max(rows, *map(int, numbers))
        _check_extent(name, rows, columns)
        tail = block[-200:]


def _check_ods(name: str, content: bytes) -> None:
    row = column = widest = 0
    for part in _ODS_PART.finditer(content):
        repeats = re.search(rb'-repeated="(\d+)"', part[2])
        count = int(repeats[1]) if repeats else 1
        if part[1] == b"table":
            row = widest = 0
        elif part[1] == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in part[2]:
                _check_extent(name, row, widest := max(widest, column))


def _check_extent(name: str, rows: int, columns: int) -> None:
    if rows * columns > limits.WORKBOOK_CELLS:
        raise DimredError(
            f"A sheet of {name} reaches row {rows:,} and column {columns:,}, past the limit of "
            f"{limits.WORKBOOK_CELLS:,} cells. Clear any stray cells, or save the table as CSV."
        )

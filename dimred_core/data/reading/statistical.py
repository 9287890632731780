"""SPSS, Stata and SAS files: codes stay numbers, with their labels and declared missing values."""

import re
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.reading import limits
from dimred_core.data.reading.durations import is_named_as_clock
from dimred_core.data.reading.objects import frame_cells
from dimred_core.data.reading.options import Reading, Rule, to_undo
from dimred_core.data.reading.source import Cells, InputFile
from dimred_core.data.reading.value_labels import mark_categories, order_by_labels
from dimred_core.notes import Note, counted, info, listing, warning

# Each format's first bytes, by pyreadstat's name for it.
SIGNATURES = {
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "por": rb"(?s:.{40})ASCII SPSS PORT FILE",
}
# Display formats, each with the NumPy unit that its numbers count. "seconds" is a length of time.
_SPSS = {"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": "s", "[DM]?TIME": "seconds"}
_STATA = {
    "%-?t[cC][^DdNnYyJjC]*[Hh][^DdNnYyJjC]*$": "milliseconds",
    "%-?t[cC]": "ms", "%-?t?d": "D", "%-?tw": "weeks", "%-?tm": "M", "%-?tq": "3M", "%-?th": "6M",
}  # fmt: skip
_SAS = {
    "DATETIME|DATEAMPM|MDYAMPM|NLDATM|[BEI]S?8601D[TNZ]": "s",
    "DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|WEEKDAT|WORDDAT|NLDATE|[BEI]S?8601DA": "D",
    "TIME|HHMM|MMSS|TOD|[BEI]S?8601TM": "seconds",
}
_CALENDARS = {
    "sav": (_SPSS, "1582-10-14"), "por": (_SPSS, "1582-10-14"), "dta": (_STATA, "1960-01"),
    "sas7bdat": (_SAS, "1960-01"), "xport": (_SAS, "1960-01"),
}  # fmt: skip
_FIRST_DAY, _LAST_DAY = "0001-01-01", "9999-12-31"


def read_statistical(source: InputFile, reading: Reading) -> Cells:
    kind = next(name for name, sign in SIGNATURES.items() if re.match(sign, source.start(64)))
    frame, about = _read(source, kind, reading)
    notes = _blank_declared(frame, about.missing_ranges)
    if reading.follows(Rule.TIMES):
        notes += _convert_times(frame, about.original_variable_types, *_CALENDARS[kind])
    cells = frame_cells(frame, source.name)
    cells.index = None
    for column in cells.columns:
        column.description = about.column_names_to_labels.get(column.name) or ""
        labels = about.variable_value_labels.get(column.name, {}).items()
        column.words = tuple((word, float(code)) for code, word in labels if isinstance(code, Real))
    mark_categories([x for x in cells.columns if about.variable_measure.get(x.name) == "nominal"])
    if reading.follows(Rule.LABEL_ORDER):
        notes += order_by_labels(cells.columns)
    cells.notes += notes
    return cells


def _read(source: InputFile, kind: str, reading: Reading) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    def read(**options: Any) -> Any:
        if reading.encoding and kind != "por":
            options["encoding"] = reading.encoding
        with source.open() as stream:
            return getattr(pyreadstat, f"read_{kind}")(stream, **options)

    _, about = read(metadataonly=True)
    limits.check_shape(source.name, about.number_rows or 0, about.number_columns)
    # A file need not state its length.
    room = min(limits.CELLS, limits.cells_that_fit()) // max(1, about.number_columns)
    return read(
        # The library knows only some formats, wraps at 24 hours, and stops at one wild date.
        disable_datetime_conversion=reading.follows(Rule.TIMES),
        dates_as_pandas_datetime=not reading.follows(Rule.TIMES),
        row_limit=0 if about.number_rows else min(limits.ROWS, room) + 1,
        **({"user_missing": True} if kind == "sav" else {}),
    )


def _blank_declared(frame: pd.DataFrame, ranges: dict[str, list[dict[str, Any]]]) -> list[Note]:
    counts = {}
    for name, spans in ranges.items():
        hidden = np.logical_or.reduce([frame[name].between(x["lo"], x["hi"]) for x in spans])
        if hidden.any():
            frame[name], counts[name] = frame[name].mask(hidden), int(hidden.sum())
    cells = counted(sum(counts.values()), "cell")
    text = f"The file declares {cells} as missing, in {listing(counts, most=8)}."
    return [info("declared-missing", text)] if counts else []


def _convert_times(
    frame: pd.DataFrame, formats: dict[str, str | None], units: dict[str, str], epoch: str
) -> list[Note]:
    notes, durations = [], []
    for name, shown in formats.items():
        unit = next((unit for sign, unit in units.items() if re.match(sign, shown or "")), None)
        if unit is None or frame[name].dtype.kind not in "fiuO":
            continue
        values = pd.to_numeric(frame[name], errors="coerce").to_numpy(float)
        if unit.endswith("seconds"):
            frame[name] = seconds = values / (1 if unit == "seconds" else 1_000)
            if is_named_as_clock(name) and not ((seconds < 0) | (seconds >= 86_400)).any():
                frame[name] = pd.to_datetime(frame[name], unit="s").dt.time
            else:
                durations.append(name)
            continue
        frame[name] = dates = _dates(values, unit, epoch)
        if wild := int((np.isnat(dates) & ~np.isnan(values)).sum()):
            text = (
                f"Outside the calendar, so counted as missing: {counted(wild, 'date')} in {name}."
            )
            notes.append(warning("dates-out-of-range", text, name))
    if durations:
        text = f"Read as durations, in seconds: {listing(durations)}. {to_undo(Rule.TIMES)}"
        notes.append(info("durations-read", text))
    return notes


def _dates(values: np.ndarray, unit: Any, epoch: str) -> np.ndarray:
    if unit == "weeks":  # Stata gives every year 52
        days = (7 * np.nan_to_num(values % 52)).astype("m8[D]")
        return _dates(values // 52, "Y", epoch) + days
    start, step = np.datetime64(epoch, unit), np.timedelta64(1, unit)
    low, high = ((np.datetime64(day, unit) - start) / step for day in (_FIRST_DAY, _LAST_DAY))
    values = np.where((values >= low) & (values <= high), values, np.nan)
    if unit in ("s", "ms"):
        return start + np.rint(values * (step / np.timedelta64(1, "us"))).astype("m8[us]")
    return (start + np.floor(values).astype(f"m8[{unit}]")).astype("M8[us]")

"""Dates in text, and in the numbers that spreadsheets and databases keep them as."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dimred_core.data.reading.naming import is_named_as_time

_TIME = r"(?:,?[T ]\d{1,2}:\d\d.{0,24})?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_ISO = re.compile(rf"(?:1[6-9]|2[01])\d\d-[01]\d(?:-\d\d{_TIME})?")
_EITHER_WAY = re.compile(rf"(\d\d?)(?:[./-](\d\d?)[./-]\d{{4}}|/(\d\d?)/\d\d){_TIME}")
_SPELLED = re.compile(
    rf"(?:\d{{4}}[./-]\d\d?[./-]\d\d?|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}"
    rf"|{_MONTH} (?:\d\d?,? )?\d{{4}}){_TIME}",
    re.IGNORECASE,
)
_UNIT = "datetime64[us]"
_RECENT_DAYS = (25_569, 54_789)  # 1970 to 2050
_SERIAL_RANGES = {
    "days": (15_000, 80_000),
    "digits": (19_000_100, 21_001_232),
    "s": (3e8, 4e9),
    "ms": (3e11, 4e12),
}
_FEWEST_MONTHS = 4  # that many amounts all fall on the first of a month once in a million columns


def is_date(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (_ISO, _EITHER_WAY, _SPELLED))


def day_first(levels: Sequence[str]) -> bool | None:
    """Whether these dates put the day first; None if they could be read in two ways."""
    pairs = [
        (int(parts[1]), int(parts[2] or parts[3]))
        for level in levels
        if (parts := _EITHER_WAY.fullmatch(level))
    ]
    if any(second > 12 for _, second in pairs) or all(first == second for first, second in pairs):
        return False
    return True if any(first > 12 for first, _ in pairs) or "." in levels[0][:3] else None


def parse_dates(levels: Sequence[str], dayfirst: bool) -> np.ndarray:
    text = pd.Series(levels, dtype="str")
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    with warnings.catch_warnings(action="ignore"):
        for form in (None, "mixed"):  # one format for all is far quicker, where it fits
            rest = text[dates.isna()]
            if (rest := rest[[is_date(cell) for cell in rest]]).empty:
                break
            dates[rest.index] = pd.to_datetime(
                rest, format=form, dayfirst=dayfirst, errors="coerce", utc=True
            ).dt.as_unit("us")
    return plain_dates(dates)


def plain_dates(dates: pd.Series) -> np.ndarray:
    """In UTC where they have a time zone, so that every date column compares with every other."""
    return (dates.dt.tz_convert(None) if dates.dt.tz else dates).to_numpy().astype(_UNIT)


def are_spreadsheet_days(name: str, values: np.ndarray, low: float, high: float) -> bool:
    """Recent dates under a name such as "month", or under any name if each starts or ends one."""
    if not _RECENT_DAYS[0] <= low < high <= _RECENT_DAYS[1]:
        return False
    if is_named_as_time(name):
        return True
    days = np.unique(values[~np.isnan(values)])
    if len(days) < _FEWEST_MONTHS or (days % 1).any():
        return False
    dates = pd.to_datetime(days, unit="D", origin="1899-12-30")
    return bool(dates.is_month_start.all() or dates.is_month_end.all())


def dates_from_numbers(values: np.ndarray, low: float, high: float) -> np.ndarray | None:
    """For a column that is named as a date: spreadsheet days, 20250131, or Unix time."""
    if not any(first < low <= high < last for first, last in _SERIAL_RANGES.values()):
        return None
    dates = serial_dates(values)
    return dates if (np.isnan(dates) == np.isnan(values)).all() else None


def serial_dates(values: np.ndarray) -> np.ndarray:
    """In the form that most of the numbers have. Any other number is no date."""
    fits = {form: (low < values) & (values < high) for form, (low, high) in _SERIAL_RANGES.items()}
    form = max(fits, key=lambda form: np.count_nonzero(fits[form]))
    numbers = pd.Series(values).where(fits[form] & ((values % 1 == 0) | (form == "days")))
    if form == "days":
        return plain_dates(pd.to_datetime(numbers, unit="D", origin="1899-12-30").dt.round("s"))
    if form == "digits":
        digits = numbers.astype("Int64").astype(str)
        return plain_dates(pd.to_datetime(digits, format="%Y%m%d", errors="coerce"))
    return plain_dates(pd.to_datetime(numbers, unit=form))

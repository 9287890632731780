"""Numbers as people write them: 1.234,5 and $(1,200) and 42% and 12 kg."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from math import isnan
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.data.names import folded
from dimred_core.data.reading.durations import DURATION, seconds_in
from dimred_core.data.reading.magnitudes import SHORTENED, are_shortened, factor_of

Text = Any  # an Arrow array of strings, chunked or not

NO_TEXT = ("", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "<NA>", "\\N")
_NO_NUMBER = re.compile(
    r"|[-–—.?*_]+|#.*[!?]|#n/a|#nv|#+|err:\d+|\\n|<na>|[+-]?(nan|inf|infinity|∞)|n[./]?\s?[ad]\.?"
    r"|nat|null|none|nil|missing|unknown|blank|empty|tbd|k\.\s?a\.|refused|skipped|no (answer|data)"
    r"|not (applicable|available|answered|sure|asked|recorded|reported|measured|stated|tested)"
    r"|(i )?do(n.?t| not) know|prefer not to (say|answer)|dk|dk/na|suppressed|n\.s\."
    r"|\.[a-z]|:|…|\(x\)|\[[cxz]\]",  # as Stata and statistical offices write it
    re.IGNORECASE,
)
_CURRENCY = (
    r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪฿₦₱₫₴]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|INR|kr\.?|zł|Kč"
    r"|(?:PLN|CZK|HUF|RON|CNY|RMB|HKD|SGD|NZD|KRW|BRL|MXN|ZAR|TRY|RUB|AED|R[sp]?|RM) |S?Fr\.|Rs\.)"
)
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} *-|- *{_CURRENCY}")
_WRITTEN = re.compile(
    rf"'?(?P<open>\()?(?P<sign>[+-]?) ?{_CURRENCY}? ?(?P<inner>[+(-]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '’]\d{3})*)(?P<power>[eE][+-]?\d+|D[+-]\d\d)?"
    r"(?:(?<=[.,])--?|(?P<minus>-))?"  # 35- is negative, but 35,- is a round price
    rf" ?(?:{_CURRENCY}|(?P<unit>%|‰|(?:[^\W\d_]|°)[\w°/.]{{0,9}}?))? ?(?P<close>\))?(?:\*{{1,3}})?"
    rf"(?: ?{_CURRENCY})?"
)
_GROUPED = r"[1-9]\d{0,2}(?:[G '’]\d{3})+|[1-9]\d?(?:,\d\d)+[G]\d{3}"  # the second is Indian
_WITH_MARK = {
    mark: re.compile(rf"(\d*|{_GROUPED.replace('G', other)})(?:[{mark}](\d*))?")
    for mark, other in ((".", ","), (",", "."))
}
_SIMPLE = re.compile(r"-?\d+(\.(?!\d{3}$)\d+)?", re.ASCII)  # most cells, by the shortest way
_BOUND = re.compile(r"(?:(?P<below><=?|≤)|>=?|≥) ?(?P<limit>.+)")
_UNDETECTED = re.compile(
    r"< ?(l?lo[dq]|[mr]?dl|rl)|b[dq]l|blq|below (lo[dq]|detection.*)", re.IGNORECASE
)
_MINUSES = str.maketrans("−–‐‑", "----")
_MOST_LEVELS_JUDGED = 20_000
PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def means_missing(cell: str) -> bool:
    """Whether a cell in a column of numbers says that there is no number."""
    return _NO_NUMBER.fullmatch(cell.strip()) is not None


def readings(cell: str) -> tuple[float, float, str] | None:
    """A cell's value if the decimal mark is a point, its value if a comma, and its unit.

    A cell that makes sense in only one way has NaN for the other.
    """
    if simple := _SIMPLE.fullmatch(cell):
        return float(cell), np.nan if simple[1] else float(cell), ""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_MINUSES)
    if _ACCOUNTING_ZERO.fullmatch(cell):
        return 0.0, 0.0, ""
    parts = _WRITTEN.fullmatch(" ".join(cell.split())) if len(cell) < 64 else None
    if parts is None or bool(parts["close"]) != bool(parts["open"] or parts["inner"] == "("):
        return None
    negative = parts["close"] or "-" in (parts["sign"], parts["inner"], parts["minus"])
    values, power = [], (parts["power"] or "").replace("D", "e")
    for pattern in _WITH_MARK.values():
        split = pattern.fullmatch(parts["digits"])
        plain = split and f"{re.sub(r'[^0-9]', '', split[1])}.{split[2] or 0}{power}"
        values.append((-1 if negative else 1) * float(plain) if plain else np.nan)
    if all(map(isnan, values)):
        return None
    return values[0], values[1], parts["unit"] or ""


def bound_readings(cell: str) -> tuple[float, float, str] | None:
    """As `readings`, for <0.05 (half the limit, as laboratories do) and for >200 (the limit)."""
    if not (parts := _BOUND.fullmatch(cell)) or not (read := readings(parts["limit"])):
        return None
    share = 0.5 if parts["below"] and np.nanmax(read[:2]) > 0 else 1
    return read[0] * share, read[1] * share, read[2]


def is_bound(cell: str) -> bool:
    return bool(bound_readings(cell) or _UNDETECTED.fullmatch(cell))


def votes(cells: Iterable[str]) -> Counter[str]:
    """How many cells can only have a decimal point ("."), only a comma (","), or either ("?")."""
    count: Counter[str] = Counter()
    for cell in cells:
        if ("." in cell or "," in cell) and (read := readings(cell)):
            by_point, by_comma, _ = read
            if by_point != by_comma:
                count["," if isnan(by_point) else "." if isnan(by_comma) else "?"] += 1
    return count


def distinct(cells: Text) -> tuple[list[str], np.ndarray]:
    """The different cells, and each row's position among them. A null is an empty cell."""
    filled = pc.fill_null(cells, "")
    levels = pc.unique(filled)
    return levels.to_pylist(), np.asarray(pc.index_in(filled, levels))


def is_missing(cells: Text) -> np.ndarray:
    levels, positions = distinct(cells)
    return np.array([means_missing(level) for level in levels], bool)[positions]


def has_magnitudes(cells: Text) -> bool:
    """Whether the letters after a column's numbers stand for thousands or millions."""
    levels = pc.unique(cells)[:_MOST_LEVELS_JUDGED].to_pylist()
    read = {level: found for level in levels if (found := readings(level))}
    sizes = np.array([np.fmin(abs(point), abs(comma)) for point, comma, _ in read.values()])
    is_money = any(re.search(_CURRENCY, level) for level in read)
    return are_shortened(sizes, [unit for *_, unit in read.values()], is_money)


def parse_numbers(cells: Text, mark: str, unit: str = "", bounds: bool = True) -> np.ndarray:
    """Every cell's value, or NaN. `mark` settles the cells that could be read in two ways."""
    if unit == DURATION:
        levels, positions = distinct(cells)
        return np.array([seconds_in(level) for level in levels])[positions]
    swapped = cells
    if mark == ",":
        swapped = pc.replace_substring(pc.replace_substring(cells, ".", "!"), ",", ".")
    plain = pc.fill_null(pc.match_substring_regex(swapped, PLAIN), False)
    values = np.asarray(pc.cast(pc.if_else(plain, swapped, None), pa.float64())).copy()
    if (rest := ~np.asarray(plain)).any():
        levels, positions = distinct(pc.filter(cells, pa.array(rest)))
        read = [
            readings(x) or (bound_readings(x) if bounds else None) or (np.nan, np.nan, "")
            for x in levels
        ]
        both = np.array([pair[:2] for pair in read])[:, :: 1 if mark == "." else -1]
        found = np.where(np.isnan(both[:, 0]), both[:, 1], both[:, 0])
        if unit == SHORTENED:  # By way of text, since 1.1 * 1000 is not quite 1100.
            scaled = found * [factor_of(own) for *_, own in read]
            found = np.array([float(f"{x:.15g}") for x in scaled])
        else:
            found[[own.lower() not in ("", "%", unit) for *_, own in read]] = np.nan  # 5k is not 5
        # 42% among 0.38 and 0.45 is a share like them. Otherwise it is read as it is shown.
        if 0 < np.fmax.reduce(np.abs(values), initial=0) <= 1:
            found[[own == "%" for *_, own in read]] /= 100
        if bounds and (values > 0).any():  # with no limit stated, the lowest value stands for it
            found[[bool(_UNDETECTED.fullmatch(x)) for x in levels]] = values[values > 0].min() / 2
        values[rest] = found[positions]
    values[np.isinf(values)] = np.nan
    return values


def score_words(cells: Text, words: Iterable[tuple[str, float]]) -> np.ndarray:
    scores = {folded(word): number for word, number in words}
    levels, positions = distinct(cells)
    return np.array([scores.get(folded(level), np.nan) for level in levels])[positions]

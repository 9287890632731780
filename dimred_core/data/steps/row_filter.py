"""A row filter such as `age >= 18 and region in (North, South)`. It is parsed, never evaluated."""

import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dimred_core.data.names import Names
from dimred_core.data.reading.dates import is_date
from dimred_core.data.reading.numbers import PLAIN, parse_numbers
from dimred_core.errors import DimredError

_COMPARISONS = {
    "=": operator.eq, "==": operator.eq, "is": operator.eq,
    "!=": operator.ne, "<>": operator.ne, "is not": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_ORDERING = ("<", "<=", ">", ">=")
_QUOTED = r""""[^"]*"|`[^`]*`|(?<!\w)'[^']*'(?!\w)"""
_SIGN = r"==|!=|<>|<=|>=|[=<>]|(?<=\s)(?:is\s+not|is|not\s+in|in)(?=[\s(\[])"
_EXAMPLE = "Write conditions such as: age >= 18 and region in (North, South) and q1 is not missing"

Absent = dict[str, list[str]]


def matching_rows(
    text: str, names: Names, cells: Callable[[str], pd.Series], absent: Absent
) -> np.ndarray:
    """Whether each row passes. A missing cell fails every condition but `is missing`.

    Text that a column is to equal or not, and that no row has, is added to `absent`.
    """
    text = text.translate(str.maketrans("“”‘’", "\"\"''")).replace("≥", ">=").replace("≤", "<=")
    if text.count("(") > 50:
        raise DimredError(f"The row filter has too many brackets. {_EXAMPLE}")
    for word, join in ((r"\sor\s|\|\|?", np.logical_or), (r"\sand\s|&&?", np.logical_and)):
        if len(parts := _split(text, word)) > 1:
            return join.reduce([matching_rows(part, names, cells, absent) for part in parts])
    if (inner := text.strip()).startswith("(") and inner.endswith(")"):
        return matching_rows(inner[1:-1], names, cells, absent)
    signs = _outside_brackets(text, _SIGN)
    if not signs:
        raise DimredError(f"The row filter {text.strip()!r} compares nothing. {_EXAMPLE}")
    # A name may itself hold a word such as "in", so take the first sign that follows a name.
    sign = next((s for s in signs if names.find(text[: s.start()])), signs[0])
    column = cells(names.one(text[: sign.start()]))
    return _test(column, " ".join(sign[0].lower().split()), text[sign.end() :].strip(), absent)


def _outside_brackets(text: str, pattern: str) -> list[re.Match[str]]:
    found, depth = [], 0
    for match in re.finditer(rf"{_QUOTED}|[()\[\]]|({pattern})", text, re.IGNORECASE):
        depth += (match[0] in ("(", "[")) - (match[0] in (")", "]"))
        if match[1] and depth == 0:
            found.append(match)
    return found


def _split(text: str, pattern: str) -> list[str]:
    cuts = [0, *(end for m in _outside_brackets(text, pattern) for end in m.span()), len(text)]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _test(column: pd.Series, sign: str, typed: str, absent: Absent) -> np.ndarray:
    present = column.notna().to_numpy()
    if sign.startswith("is") and typed.lower() == "missing":
        return present if sign == "is not" else ~present
    if not typed:
        raise DimredError(f"The row filter has nothing after {column.name} {sign}. {_EXAMPLE}")
    if column.dtype == "str" and sign in _ORDERING:
        column = _in_order(column, _unquoted(typed))
        present = column.notna().to_numpy()
    comparable = column.str.casefold() if column.dtype == "str" else column
    is_list = sign.endswith("in")
    items = _split(re.sub(r"^[(\[](.*)[)\]]$", r"\1", typed), ",") if is_list else [typed]
    values = [_value(column, item) for item in items]
    if column.dtype == "str" and sign not in _ORDERING:
        unmatched = (_unquoted(x) for x in items if not (comparable == _value(column, x)).any())
        absent.setdefault(str(column.name), []).extend(unmatched)
    if is_list:
        inside = comparable.isin(values).to_numpy()
        return present & (inside if sign == "in" else ~inside)
    return present & _COMPARISONS[sign](comparable, values[0]).to_numpy(bool)


def _in_order(column: pd.Series, limit: str) -> pd.Series:
    """Text as it compares with this limit: by the alphabet only if that is no number or date."""
    if not (re.fullmatch(PLAIN, limit) or is_date(limit)):
        return column
    read_as = column.attrs["read_as"]
    if read_as.doubt:
        raise DimredError(read_as.doubt)
    cells = pa.array(column, pa.string())
    values = parse_numbers(cells, read_as.decimal or ".", read_as.unit, bounds=False)
    if is_date(limit) or 2 * np.count_nonzero(~np.isnan(values)) < column.count():
        raise DimredError(
            f"In the row filter, {column.name} holds text, which is neither above nor below "
            f"{limit}. List the values to keep, as in: {column.name} in (a, b)"
        )
    numbers = pd.Series(values, name=column.name)
    numbers.attrs = column.attrs
    return numbers


def _unquoted(typed: str) -> str:
    text = typed.strip()
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _value(column: pd.Series, typed: str) -> Any:
    text = _unquoted(typed)
    words = {word.casefold(): number for word, number in column.attrs["read_as"].words}
    try:
        if column.dtype.kind == "M":
            return pd.Timestamp(np.datetime64(text))
        if column.dtype.kind in "fiu":
            return words[text.casefold()] if text.casefold() in words else float(text)
    except ValueError:
        wanted = "a date such as 2025-01-31" if column.dtype.kind == "M" else "a number"
        raise DimredError(
            f"In the row filter, {column.name} needs {wanted}, not {text!r}."
        ) from None
    return text.casefold()

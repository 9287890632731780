"""Numbers that stand for a missing answer, such as 99 in a 1 to 5 item."""

from dataclasses import dataclass

import numpy as np

FAR_CODES = (
    -99999.0, -9999.0, -999.0, -998.0, -99.0, -98.0, -97.0, -88.0, -77.0, -66.0,
    66.0, 77.0, 88.0, 97.0, 98.0, 99.0, 777.0, 888.0, 997.0, 998.0, 999.0, 9998.0, 9999.0, 99999.0,
)  # fmt: skip
_NEAR_CODES = (-9.0, -8.0, -7.0, -1.0, 8.0, 9.0)
_NINES = (-999999.0, -99999.0, -9999.0, -999.0, -999.9, -999.25, -99.9, -99.0, 999.0, 999.9,
          9999.0, 99999.0, 999999.0, 9999999.0, 99999999.0)  # fmt: skip
_EXTREMES = frozenset(FAR_CODES + _NINES)
LONGEST_SCALE = 11  # from 0 to 10
_FEWEST_ROWS = 8
ENOUGH_ITEMS = 3  # a code close to the scale is clear only when several items share it


@dataclass(frozen=True)
class Codes:
    clear: tuple[float, ...] = ()
    likely: tuple[float, ...] = ()
    is_item: bool = False


def find_codes(values: np.ndarray, low: float, high: float) -> Codes:
    """Judge one column, given its extremes. Most columns are cleared by those alone."""
    ends = (low, high)
    if not all(x in _EXTREMES or (x.is_integer() and abs(x) <= LONGEST_SCALE) for x in ends):
        return _beyond_measures(values) if low in _NINES or high in _NINES else Codes()
    if len(values) < _FEWEST_ROWS:
        return Codes()
    seen = _different(values, low, high)
    far = np.isin(seen, FAR_CODES)
    answers = seen[~far]
    if len(answers) < 2 or (answers % 1).any() or np.abs(answers).max() > LONGEST_SCALE:
        return _beyond_measures(values)
    near = np.isin(answers, _NEAR_CODES)
    scale = answers[~near]
    # 8 and 9 stand apart only from a scale that ends by 5, and -1 from one that starts at 1.
    apart = [
        float(code)
        for code in answers[near]
        if len(scale) > 1
        and len(values) >= 3 * _FEWEST_ROWS
        and scale[0] >= (1 if code >= -1 else 0)
        and (code < 0 or scale[-1] <= 5 or (scale[-1] == 7 and code == 9 and 8 not in answers))
    ]
    return Codes(tuple(seen[far].tolist()), tuple(apart), is_item=True)


def _different(values: np.ndarray, low: float, high: float) -> np.ndarray:
    if values.dtype.kind == "i" and high - low < len(values):
        if len(first := np.unique(values[:1_000])) > high - low:  # every step of the scale is there
            return first.astype(float)
        return np.flatnonzero(np.bincount(values - int(low))) + low
    seen = np.unique(values).astype(float)
    return seen[~np.isnan(seen)]


def _beyond_measures(values: np.ndarray) -> Codes:
    """-999 among temperatures, or 9999 among ages."""
    coded = np.isin(values, _NINES)
    rest = values[~coded & ~np.isnan(values)]
    if len(rest) < 5 or rest.min() == rest.max():
        return Codes()
    low, high = rest.min(), rest.max()
    clear, likely = [], []
    for code, count in zip(*np.unique(values[coded], return_counts=True), strict=True):
        gap = max(low - code, code - high)
        if code < 0 <= low or (gap > 3 * (high - low) and (code < 0 or count > 1)):
            clear.append(float(code))
        elif gap > high - low:
            likely.append(float(code))
    return Codes(tuple(clear), tuple(likely))

"""Amounts that are written short, such as $1.2K or 3.4M, as opposed to kelvins and metres."""

from collections.abc import Sequence

import numpy as np

SHORTENED = "thousands and millions, multiplied out"  # as a column's unit

_FACTORS = {"k": 1e3, "tsd": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "mm": 1e6,
            "b": 1e9, "bn": 1e9, "mrd": 1e9, "t": 1e12, "tn": 1e12}  # fmt: skip
_ONLY_OF_MONEY = {"mm", "t", "tn"}  # Otherwise these are millimetres and tonnes.
_ALSO_UNITS = {"m", "b"}
_KELVIN_RANGE = 1.5  # the warmest over the coldest


def factor_of(unit: str) -> float:
    """NaN for a unit that is no magnitude."""
    return _FACTORS.get(_plain(unit), np.nan) if unit else 1.0


def are_shortened(sizes: np.ndarray, units: Sequence[str], is_money: bool) -> bool:
    """Of a column's different numbers, each with its unit."""
    marks = np.array([_plain(unit) for unit in units])
    short, bare = sizes[np.isin(marks, list(_FACTORS))], sizes[marks == ""]
    used = set(marks) & _FACTORS.keys()
    if len(short) <= len(marks) - len(short) - len(bare):  # Other units are as common.
        return False
    if is_money:
        return True
    if used & _ONLY_OF_MONEY:
        return False
    if len(used) > 1 or not len(bare):
        return len(used) > 1  # One mark throughout is as good as a unit.
    mark = used.pop()
    if mark not in _ALSO_UNITS and len(short) > 1:
        return mark != "k" or sizes.max() > _KELVIN_RANGE * sizes.min()
    # 950 is nearer to 1,200 than to 1.2, and 6 is nearer to 5 m than to five million.
    return bool(np.median(bare) > np.median(short) * np.sqrt(_FACTORS[mark]))


def _plain(unit: str) -> str:
    return unit.lower().removesuffix(".")

"""Many row numbers as short text, such as "3-20 25"."""

import re
from collections.abc import Iterable

import numpy as np

from dimred_core.errors import DimredError

_RUNS = re.compile(r"[0-9]{1,12}(?:-[0-9]{1,12})?(?: [0-9]{1,12}(?:-[0-9]{1,12})?)*+")


def as_runs(rows: Iterable[int]) -> str:
    numbers = np.unique(rows if isinstance(rows, np.ndarray) else list(rows))
    if not len(numbers):
        return ""
    breaks = np.flatnonzero(np.diff(numbers) > 1)
    firsts, lasts = numbers[np.r_[0, breaks + 1]].tolist(), numbers[np.r_[breaks, -1]].tolist()
    return " ".join(f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))


def in_runs(text: str, count: int) -> np.ndarray:
    """Whether each of a table's `count` rows is named."""
    words = text.replace(",", " ").split()
    if not _RUNS.fullmatch(" ".join(words)):
        raise DimredError(f"Row numbers are written like 3-20 25, not {text[:60]!r}.")
    ends = np.sort(np.array([(word.split("-") * 2)[:2] for word in words], np.int64))
    if ends.max() >= count:
        raise DimredError(f"There is no row {ends.max()}: they run from 0 to {count - 1}.")
    starts, stops = (np.bincount(at, minlength=count + 1) for at in (ends[:, 0], ends[:, 1] + 1))
    return np.cumsum(starts - stops)[:count] > 0

"""Bound time and memory: fit to a sample of the rows, and go through them all in blocks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dimred_core import work
from dimred_core.data.sampling import sample_rows
from dimred_core.notes import Note, info

_BLOCK_CELLS = 2**21


def fitting_sample(count: int, most: int, seed: int) -> tuple[np.ndarray, tuple[Note, ...]]:
    """The rows that a model is fitted to, with a note if they are not all of them."""
    text = f"The model was fitted to {most:,} random rows, then all {count:,} were placed with it."
    return sample_rows(count, most, seed), (info("fitted-to-sample", text),) if count > most else ()


def in_blocks(function: Callable[[Any], np.ndarray], values: Any, width: int) -> np.ndarray:
    """`function` of every row, a few at a time, when it needs `width` numbers for each."""
    count, step = values.shape[0], max(64, 2**17 // width)
    blocks = []
    for start in range(0, max(count, 1), step):
        if start:
            work.progress(start / count, "Placing rows")
        blocks.append(function(values[start : start + step]))
    return np.concatenate(blocks)


def row_blocks(values: Any) -> list[slice]:
    """Runs of rows that are small enough to copy."""
    size = max(1, _BLOCK_CELLS // values.shape[1])
    return [slice(start, start + size) for start in range(0, values.shape[0], size)]

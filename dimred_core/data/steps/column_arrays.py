"""Preparing works in place on `columns`: the table transposed, so that each is contiguous."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

_CELLS_AT_ONCE = 2**17


def blocks(columns: np.ndarray) -> Iterator[np.ndarray]:
    """A few columns at a time, so that temporary arrays stay small."""
    step = max(1, _CELLS_AT_ONCE // max(1, columns.shape[1]))
    for start in range(0, max(1, len(columns)), step):
        yield columns[start : start + step]


def column_array(frame: pd.DataFrame, names: Sequence[str], spare: int = 0) -> np.ndarray:
    """A float copy of some number columns, with `spare` more left unset."""
    columns = np.empty((len(names) + spare, len(frame)))
    positions, start = frame.columns.get_indexer(pd.Index(names, dtype=frame.columns.dtype)), 0
    for block in blocks(columns[: len(names)]):
        part = positions[start : start + len(block)]
        block[:] = frame.iloc[:, part[0] if len(part) == 1 else part].to_numpy().T
        start += len(block)
    return columns


def quantiles(columns: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Shares by columns, skipping gaps. Many times faster than `np.nanquantile`."""
    return np.hstack([sorted_quantiles(np.sort(block), shares) for block in blocks(columns)])


def sorted_quantiles(ordered: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    counts = np.full(len(ordered), ordered.shape[1])
    gappy = np.isnan(ordered[:, -1])
    counts[gappy] -= np.isnan(ordered[gappy]).sum(axis=1)
    place = np.outer(shares, np.maximum(counts - 1, 0))
    each = np.arange(len(ordered))
    below, above = (ordered[each, edge(place).astype(int)] for edge in (np.floor, np.ceil))
    return below + (above - below) * (place % 1)


def medians(columns: np.ndarray) -> np.ndarray:
    found = []
    for block in blocks(columns):
        count = block.shape[1]
        split = np.partition(block, count // 2)
        # Gaps sort last, so the upper half shows whether there are any.
        upper = split[:, count // 2 :].min(axis=1)
        middle = upper if count % 2 else split[:, : count // 2].max(axis=1) / 2 + upper / 2
        if (gappy := np.isnan(upper)).any():
            middle[gappy] = quantiles(block[gappy], [0.5])[0]
        found.append(middle)
    return np.concatenate(found)


def extremes(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value of each column; NaN if it is empty."""
    return np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)


def moments(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and sample standard deviations, skipping gaps."""
    means, deviations = [], []
    for block in blocks(columns):
        mean, count = block.mean(axis=1), np.full(len(block), block.shape[1])
        if gappy := np.isnan(mean).any():
            present = ~np.isnan(block)
            count = present.sum(axis=1)
            mean = np.where(present, block, 0).sum(axis=1) / np.maximum(count, 1)
        centered = block - mean[:, None]
        if gappy:
            centered[~present] = 0
        means.append(mean)
        deviations.append(np.sqrt(np.vecdot(centered, centered) / np.maximum(count - 1, 1)))
    return np.concatenate(means), np.concatenate(deviations)

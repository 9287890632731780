"""Preparing works in place on `lines`: one array with a contiguous line for each column."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

_CELLS_AT_ONCE = 2**17


def blocks(lines: np.ndarray) -> Iterator[np.ndarray]:
    """A few columns at a time, so that temporary arrays stay small."""
    step = max(1, _CELLS_AT_ONCE // max(1, lines.shape[1]))
    for start in range(0, max(1, len(lines)), step):
        yield lines[start : start + step]


def lines_of(frame: pd.DataFrame, names: Sequence[str], spare: int = 0) -> np.ndarray:
    """A float copy of some number columns, with `spare` more lines left unset."""
    lines = np.empty((len(names) + spare, len(frame)))
    positions, start = frame.columns.get_indexer(pd.Index(names, dtype=frame.columns.dtype)), 0
    for block in blocks(lines[: len(names)]):
        part = positions[start : start + len(block)]
        block[:] = frame.iloc[:, part[0] if len(part) == 1 else part].to_numpy().T
        start += len(block)
    return lines


def quantiles(lines: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Shares by columns, skipping gaps. Many times faster than `np.nanquantile`."""
    return np.hstack([sorted_quantiles(np.sort(block), shares) for block in blocks(lines)])


def sorted_quantiles(ordered: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    counts = np.full(len(ordered), ordered.shape[1])
    gappy = np.isnan(ordered[:, -1])
    counts[gappy] -= np.isnan(ordered[gappy]).sum(axis=1)
    place = np.outer(shares, np.maximum(counts - 1, 0))
    line = np.arange(len(ordered))
    below, above = (ordered[line, edge(place).astype(int)] for edge in (np.floor, np.ceil))
    return below + (above - below) * (place % 1)


def medians(lines: np.ndarray) -> np.ndarray:
    found = []
    for block in blocks(lines):
        count = block.shape[1]
        split = np.partition(block, count // 2)
        # Gaps sort last, so the upper half shows whether there are any.
        upper = split[:, count // 2 :].min(axis=1)
        middle = upper if count % 2 else split[:, : count // 2].max(axis=1) / 2 + upper / 2
        if (gappy := np.isnan(upper)).any():
            middle[gappy] = quantiles(block[gappy], [0.5])[0]
        found.append(middle)
    return np.concatenate(found)


def extremes(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value of each column; NaN if it is empty."""
    return np.fmin.reduce(lines, axis=1), np.fmax.reduce(lines, axis=1)


def moments(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and sample standard deviations, skipping gaps."""
    means, deviations = [], []
    for block in blocks(lines):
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

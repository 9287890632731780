"""Preparing works in place on `columns`: the table transposed, so that each is contiguous."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from dimred_core.work import thread_map

T = TypeVar("T")

_CELLS_AT_ONCE = 2**17
_CELLS_WORTH_THREADS = 2**21
_ROWS_WORTH_A_BRACKET = 2_000


def blocks(columns: np.ndarray) -> Iterator[np.ndarray]:
    """A few columns at a time, so that temporary arrays stay small."""
    return (columns[run] for run in _runs(columns))


def _runs(columns: np.ndarray) -> list[slice]:
    step = max(1, _CELLS_AT_ONCE // max(1, columns.shape[1]))
    return [slice(start, start + step) for start in range(0, max(1, len(columns)), step)]


def centered_blocks(values: np.ndarray, mean: np.ndarray) -> Iterator[np.ndarray]:
    """The rows less their mean, a few at a time, so that a tall table is never copied."""
    step = max(_CELLS_AT_ONCE // max(1, values.shape[1]), 2_048)
    for start in range(0, len(values), step):
        yield values[start : start + step] - mean


def over_blocks(function: Callable[..., T], *arrays: np.ndarray) -> list[T]:
    """Apply a function to blocks of columns, and the like parts of other arrays, on every core."""
    if len(runs := _runs(arrays[0])) == 1:
        return [function(*arrays)]
    together = [[array[run] for array in arrays] for run in runs]
    with thread_map(arrays[0].size > _CELLS_WORTH_THREADS) as spread:
        return spread.in_order(lambda parts: function(*parts), together)


def column_array(frame: pd.DataFrame, names: Sequence[str], spare: int = 0) -> np.ndarray:
    """A float copy of some number columns, with `spare` more left unset."""
    columns = np.empty((len(names) + spare, len(frame)))
    positions = frame.columns.get_indexer(pd.Index(names, dtype=frame.columns.dtype))

    def copy(block: np.ndarray, part: np.ndarray) -> None:
        if len(part) > 1 and (np.diff(part) == 1).all():  # A run of columns is read in place.
            block[:] = frame.iloc[:, part[0] : part[-1] + 1].to_numpy().T
        else:
            block[:] = frame.iloc[:, part[0] if len(part) == 1 else part].to_numpy().T

    over_blocks(copy, columns[: len(names)], positions)
    return columns


def transposed_copy(rows: np.ndarray) -> np.ndarray:
    """Floats, copied in pieces that stay in the processor's cache."""
    columns = np.empty(rows.shape[::-1])
    step = max(64, 2**15 // rows.shape[1])

    def copy(start: int) -> None:
        columns[:, start : start + step] = rows[start : start + step].T

    with thread_map(rows.size > _CELLS_WORTH_THREADS) as spread:
        list(spread(copy, range(0, len(rows), step)))
    return columns


def quantiles(
    columns: np.ndarray, shares: Sequence[float], cases: np.ndarray | None = None
) -> np.ndarray:
    """Shares by columns, skipping gaps. Many times faster than `np.nanquantile`.

    Here and below, `cases` says how many times each row counts.
    """
    if cases is not None:
        found = [_weighted_quantiles(column, np.asarray(shares), cases) for column in columns]
        return np.reshape(found, (len(columns), len(shares))).T
    return np.hstack(over_blocks(lambda block: sorted_quantiles(np.sort(block), shares), columns))


def _weighted_quantiles(column: np.ndarray, shares: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """The mean over a window one case wide, which for whole counts is the usual quantile."""
    order = np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
    if not len(order):
        return np.full(len(shares), np.nan)
    ordered, ends, found = column[order], np.cumsum(cases[order]), []
    for start in shares * max(ends[-1] - 1, 0):
        first, last = np.searchsorted(ends, [start, start + 1]).clip(max=len(ends) - 1)
        inside = np.diff(ends[first : last + 1].clip(start, start + 1), prepend=start)
        rise = np.average(ordered[first : last + 1] - ordered[last], weights=inside)
        found.append(ordered[last] + rise)
    return np.array(found)


def sorted_quantiles(ordered: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    counts = np.full(len(ordered), ordered.shape[1])
    gappy = np.isnan(ordered[:, -1])
    counts[gappy] -= np.isnan(ordered[gappy]).sum(axis=1)
    place = np.outer(shares, np.maximum(counts - 1, 0))
    each = np.arange(len(ordered))
    below, above = (ordered[each, edge(place).astype(int)] for edge in (np.floor, np.ceil))
    return below + (above - below) * (place % 1)


def medians(columns: np.ndarray, cases: np.ndarray | None = None) -> np.ndarray:
    if cases is not None or columns.shape[1] < _ROWS_WORTH_A_BRACKET:
        return quantiles(columns, [0.5], cases)[0]
    return np.concatenate(over_blocks(_bracketed_medians, columns))


def _bracketed_medians(block: np.ndarray) -> np.ndarray:
    """A sample brackets each median, and only the cells between are sorted. Ties cost nothing."""
    sample = np.sort(block[:, :: int(block.shape[1] ** 0.3) | 1])
    reach = min(1.6 / np.sqrt(sample.shape[1]), 0.5)  # about three deviations
    places = np.outer(np.sum(~np.isnan(sample), axis=1) - 1, [0.5 - reach, 0.5 + reach])
    low, high = np.take_along_axis(sample, places.astype(int), axis=1).T[:, :, None]
    inside = (block > low) & (block < high)
    count, passed, sizes = map(_trues, (~np.isnan(block), block <= low, inside))
    ordered = np.repeat(high, sizes.max() + 2, axis=1)
    ordered[:, :1], between = low, ordered[:, 1:-1]
    between[np.arange(sizes.max()) < sizes[:, None]] = block.compress(inside.ravel())
    between.sort()
    ranks = (np.array([(count - 1) // 2, count // 2]) - passed + 1).clip(0, sizes + 1)
    found = np.sum(ordered[np.arange(len(block)), ranks] / 2, axis=0)
    if (misled := 2 * np.minimum(_trues(block >= low), _trues(block <= high)) <= count).any():
        found[misled] = quantiles(block[misled], [0.5])[0]
    return found


def _trues(marks: np.ndarray) -> np.ndarray:
    """In each line. Counting bits is several times as quick as `np.count_nonzero` along an axis."""
    return np.bitwise_count(np.packbits(marks, axis=1)).sum(axis=1, dtype=int)


def extremes(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value of each column; NaN if it is empty."""
    ends = over_blocks(lambda block: [end.reduce(block, 1) for end in (np.fmin, np.fmax)], columns)
    low, high = np.hstack(ends)
    return low, high


def moments(columns: np.ndarray, cases: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Means and sample standard deviations, skipping gaps."""
    measure = _moments if cases is None else partial(_weighted_moments, cases=cases)
    found = np.hstack(over_blocks(measure, columns))
    return found[0], found[1]


def _moments(block: np.ndarray) -> np.ndarray:
    mean, count = block.mean(axis=1), np.full(len(block), block.shape[1])
    if gappy := np.isnan(mean).any():
        present = ~np.isnan(block)
        count = present.sum(axis=1)
        mean = np.where(present, block, 0).sum(axis=1) / np.maximum(count, 1)
    centered = block - mean[:, None]
    if gappy:
        centered[~present] = 0
    squares = np.einsum("ij,ij->i", centered, centered)  # BLAS would start threads within ours.
    return np.array([mean, np.sqrt(squares / np.maximum(count - 1, 1))])


def _weighted_moments(block: np.ndarray, cases: np.ndarray) -> np.ndarray:
    present = ~np.isnan(block)
    size = np.maximum(present @ cases, np.finfo(float).tiny)
    mean = np.where(present, block, 0) @ cases / size
    squares = np.where(present, block - mean[:, None], 0) ** 2 @ cases
    return np.array([mean, np.sqrt(squares / np.maximum(size - 1, size / 2))])

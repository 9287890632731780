"""A table's cells as they were read, by which an edit is noticed without a pass over them."""

from typing import Any

import numpy as np
import pandas as pd

from dimred_core.snapshots import Shared, Snapshot


class AsRead(Shared):
    """While this holds a view of a frame, pandas moves any column that is written to."""

    def __init__(self, frame: pd.DataFrame, sparse: Any, digest: str) -> None:
        self.digest = digest
        self._cells = Snapshot((frame, sparse))

    def __reduce__(self) -> tuple[Any, ...]:
        return AsRead, (*self._cells.copy(), self.digest)

    @property
    def frame(self) -> pd.DataFrame:
        return self._cells.copy()[0]

    def matches(self, frame: pd.DataFrame, sparse: Any) -> bool:
        own_frame, own_sparse = self._cells.copy()
        return _same_frame(own_frame, frame) and _same_sparse(own_sparse, sparse)


def _same_frame(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    if not (first.columns.equals(second.columns) and first.index.identical(second.index)):
        return False
    return _places(first) == _places(second) or first.equals(second)


def _places(frame: pd.DataFrame) -> list[Any]:
    """Asked of pandas' blocks, since making a Series of each column is slow for a wide table."""
    blocks = frame._mgr.blocks
    return [(block.mgr_locs.as_array.tobytes(), _place(block.values)) for block in blocks]


def _place(cells: Any) -> Any:
    if isinstance(cells, pd.arrays.ArrowExtensionArray):
        chunks = cells.__arrow_array__().chunks
        return [(x.offset, len(x), [b and b.address for b in x.buffers()]) for x in chunks]
    # Cells that have to be converted get a new place, and so are compared by value.
    return _Memory(np.asarray(cells))


class _Memory:
    def __init__(self, array: np.ndarray) -> None:
        self._array = array

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Memory) and self._layout() == other._layout()

    def _layout(self) -> tuple[Any, ...]:
        array = self._array
        return array.ctypes.data, array.shape, array.strides, array.dtype


def _same_sparse(first: Any, second: Any) -> bool:
    if first is None or second is None:
        return first is second
    parts = ("data", "indices", "indptr")
    return first.shape == second.shape and all(
        _Memory(getattr(first, part)) == _Memory(getattr(second, part))
        or np.array_equal(getattr(first, part), getattr(second, part))
        for part in parts
    )

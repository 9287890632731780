"""Typed columns as a `Table`, with a digest that is the same whatever format they came in."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.cache import digest
from dimred_core.data.reading.text_columns import Typed
from dimred_core.data.table import Table
from dimred_core.work import for_each


def table_of(typed: Sequence[Typed], name: str, index: pd.Index | None) -> Table:
    stored = for_each(_stored, typed, len(typed[0].values), "Reading")
    cells = {item.column.name: values for item, (values, _) in zip(typed, stored, strict=True)}
    if (block := _whole_block(list(cells.values()))) is not None:
        frame = pd.DataFrame(block.T, index, list(cells), copy=False)
    else:  # Joining columns into one block costs a copy, which only a wide table repays.
        frame = pd.DataFrame(cells, index=index, copy=len(cells) > 100)
    written = {
        item.column.name: pd.Series(pd.array(item.written, "str"))
        for item in typed
        if item.written is not None
    }
    content = digest(b"".join(own for _, own in stored))
    return Table(name, frame, tuple(item.column for item in typed), content, written=written)


def _whole_block(columns: Sequence[Any]) -> np.ndarray | None:
    """The array that these lie in, if they are all of it, in order and untouched."""
    block = getattr(columns[0], "base", None)
    if not isinstance(block, np.ndarray) or block.shape != (len(columns), len(columns[0])):
        return None
    is_own = (
        getattr(column, "base", None) is block
        and column.__array_interface__ == own.__array_interface__
        for column, own in zip(columns, block, strict=True)
    )
    return block if all(is_own) else None


def whole_if_so(values: np.ndarray) -> np.ndarray:
    """Whole numbers are shown and exported without a decimal point."""
    if values.dtype.kind != "f" or not all(map(float.is_integer, values[:32].tolist())):
        return values
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64)
    return whole if (whole == values).all() else values


def _stored(item: Typed) -> tuple[Any, bytes]:
    hasher = hashlib.sha256(repr((item.column.name, item.column.kind, len(item.values))).encode())
    if not isinstance(item.values, np.ndarray):
        hasher.update(np.asarray(pc.fill_null(pc.binary_length(item.values), -1)).data)
        for chunk in filter(len, pa.chunked_array(item.values.drop_null()).chunks):
            _, offsets, letters = chunk.buffers()
            ends = np.frombuffer(offsets, np.int32)
            hasher.update(letters[ends[chunk.offset] : ends[chunk.offset + len(chunk)]])
        return pd.array(item.values, "str"), hasher.digest()
    values = compact = whole_if_so(item.values)
    if values.dtype.kind == "i":  # Hashing ratings as single bytes is eight times as quick.
        compact = values.astype(np.min_scalar_type(np.bitwise_or.reduce(values).view(np.uint64)))
    hasher.update(compact.dtype.str.encode())
    hasher.update(np.ascontiguousarray(compact).view(np.uint8).data)
    return values, hasher.digest()

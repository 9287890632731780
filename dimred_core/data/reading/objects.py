"""Columns that already have a type, from pandas, NumPy or Arrow."""

import numbers
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.data.reading import limits
from dimred_core.data.reading.dates import plain_dates
from dimred_core.data.reading.source import Cells, RawColumn
from dimred_core.data.reading.words import TRUTH
from dimred_core.data.reasons import Reason
from dimred_core.data.steps.column_arrays import transposed_copy
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import counted, info

_CLASS_NAMES = {"label", "labels", "class", "category", "cluster", "target", "y", "digit", "split"}
_LONGEST_EXACT = 10**15


def cell_text(cell: Any) -> str:
    """A typed cell as text that no rule about decimal marks can misread."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral):
        text = repr(float(cell)).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and text[-3:].isdecimal() else text
    return str(cell)


def frame_cells(frame: pd.DataFrame, name: str) -> Cells:
    limits.check_shape(name, *frame.shape)
    cells = Cells(
        [], index=frame.index, has_header=not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    )
    for header, series in frame.items():
        parts = header if isinstance(header, tuple) else (header,)
        cells.columns += _series_columns(" ".join(map(str, parts)), series, cells)
    return with_classes_set_apart(cells, frame.shape[1])


def array_cells(array: np.ndarray, name: str) -> Cells:
    if array.dtype.names:
        return frame_cells(pd.DataFrame(array.ravel()), name)
    if array.ndim == 0 or array.size == 0:
        raise DimredError(f"{name} has no rows or no columns. Give a table of rows by columns.")
    notes = (
        [info("rows-flattened", f"Each row of shape {array.shape[1:]} was flattened.")]
        if array.ndim > 2
        else []
    )
    array = array.reshape(len(array), -1)
    limits.check_shape(name, *array.shape)
    if array.dtype.kind not in "fiu":
        return frame_cells(pd.DataFrame(array), name)
    columns = [
        RawColumn(str(at), x, role=Role.INPUT) for at, x in enumerate(transposed_copy(array))
    ]
    return Cells(columns, notes, has_header=False)


def arrow_cells(table: pa.Table, name: str) -> Cells:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    limits.check_shape(name, *table.shape)
    stored_index = (table.schema.pandas_metadata or {}).get("index_columns", ())
    cells = Cells([])
    for header, column in zip(table.column_names, table.itercolumns(), strict=True):
        found = _arrow_columns("" if header.startswith("__index_") else header, column, cells)
        if header in stored_index and found:
            found[0].role, found[0].reason = Role.LABEL, Reason.ROW_NAMES
        cells.columns += found
    return with_classes_set_apart(cells, table.num_columns)


def text_cells(cells: Iterable[Any]) -> pa.Array:
    return pa.array([cell_text(cell) for cell in cells], pa.string())


def _series_columns(name: str, series: pd.Series, cells: Cells) -> list[RawColumn]:
    if series.dtype == object:
        series = series.convert_dtypes()
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        plain = pd.Series(np.asarray(series)).infer_objects()
        found = _series_columns(name, plain, cells)
        if dtype.categories.dtype.kind in "fiub":
            found[0].role, found[0].reason = Role.LABEL, Reason.CATEGORIES
        return found
    if dtype.kind == "c":
        raise DimredError(f"{name} holds complex numbers. Give their real parts or their sizes.")
    if dtype.kind == "M":
        return [RawColumn(name, plain_dates(pd.to_datetime(series)))]
    if dtype.kind == "m":
        return [RawColumn(name, series.dt.total_seconds().to_numpy(float, na_value=np.nan))]
    if (
        dtype.kind in "iu"
        and series.count()
        and max(series.max(), -int(series.min())) >= _LONGEST_EXACT
    ):
        return [RawColumn(name, text_cells(series))]
    if dtype.kind in "fiub":
        values = series.to_numpy(float, na_value=np.nan, copy=True)
        return [RawColumn(name, values, words=TRUTH if dtype.kind == "b" else ())]
    if isinstance(dtype, pd.StringDtype | pd.ArrowDtype):
        return _arrow_columns(name, pa.chunked_array(pa.array(series)), cells)
    if isinstance(next(iter(series.dropna()), None), list | tuple | np.ndarray):
        with suppress(pa.ArrowInvalid, pa.ArrowTypeError):  # lists of mixed types stay text
            # Lists of records stay text too: Arrow would give each the fields of all.
            if "struct" not in str(pa.infer_type(series.dropna())):
                return _arrow_columns(name, pa.chunked_array(pa.array(series)), cells)
    return [RawColumn(name, text_cells(series))]


def _arrow_columns(name: str, column: pa.ChunkedArray, cells: Cells) -> list[RawColumn]:
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        stored = pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type)
        if pa.types.is_nested(stored.type):
            return _arrow_columns(name, stored, cells)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_null(kind):
        return [RawColumn(name, column.cast(pa.string()))]
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        cells.notes.append(info("bytes-skipped", f"Skipped {name}, which holds raw bytes."))
        return []
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return [RawColumn(name, column.cast(pa.float64()).to_numpy())]
    if pa.types.is_nested(kind):
        return vector_columns(name, column, cells) or [
            RawColumn(name, text_cells(column.to_pylist()))
        ]
    return _series_columns(name, column.to_pandas(date_as_object=False), cells)


def vector_columns(name: str, column: pa.ChunkedArray, cells: Cells) -> list[RawColumn]:
    """A column for each place, if the lists are of numbers and of one length. They join `cells`."""
    present, flat, width = np.asarray(column.is_valid()), column, 1
    while hasattr(flat.type, "value_type") and not pa.types.is_dictionary(flat.type):
        lengths = pc.min_max(pc.list_value_length(flat)).as_py()
        flat, width = pc.list_flatten(flat), width * (lengths["max"] or 0)
        if lengths["min"] != lengths["max"]:
            why = f"its lists have from {lengths['min']} to {lengths['max']} entries"
            cells.notes.append(info("vectors-as-text", f"{name} was kept as text, because {why}."))
            return []
    if not (width and (pa.types.is_floating(flat.type) or pa.types.is_integer(flat.type))):
        return []
    limits.check_shape(name, len(column), len(cells.columns) + width)
    columns = transposed_copy(flat.to_numpy().reshape(-1, width))
    if not present.all():
        columns, given = np.full((width, len(column)), np.nan), columns
        columns[:, present] = given
    cells.notes.append(
        info("vectors-expanded", f"The vectors in {name} became {counted(width, 'column')}.", name)
    )
    return [RawColumn(f"{name}_{at}", x, role=Role.INPUT) for at, x in enumerate(columns)]


def with_classes_set_apart(cells: Cells, stored_columns: int) -> Cells:
    if len(cells.columns) > stored_columns:
        for column in cells.columns:
            if column.role is None and column.name.lower() in _CLASS_NAMES:
                column.role, column.reason = Role.LABEL, Reason.BESIDE_VECTORS
    return cells

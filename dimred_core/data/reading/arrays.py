"""NumPy files and sparse matrices. Nothing is unpickled."""

import zipfile
from io import BytesIO
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.reading import limits
from dimred_core.data.reading.objects import array_cells
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.source import Cells, InputFile
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.notes import info, listing


def read_npy(source: InputFile, _: Reading) -> Cells:
    with source.open() as stream:
        return array_cells(_array(stream, source.name), source.name)


def read_npz(source: InputFile, reading: Reading) -> Cells | Table:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(source.name, unpacked, verb="unpacks to")
        shapes = {
            x.removesuffix(".npy"): _shape(archive.open(x), source.name) for x in archive.namelist()
        }
        if {"format", "shape", "data"} <= set(shapes):
            from scipy.sparse import load_npz

            rows, columns = _array(archive.open("shape.npy"), source.name)
            limits.check_sparse(source.name, rows, columns, max(map(prod, shapes.values())))
            stream.seek(0)
            return sparse_table(load_npz(stream), source.name)
        name = reading.sheet or max(shapes, key=lambda x: prod(shapes[x]))
        if name not in shapes:
            raise DimredError(f"There is no array called {name!r}. Choose from {listing(shapes)}.")
        cells = array_cells(_array(archive.open(f"{name}.npy"), source.name), source.name)
    cells.sheets, cells.sheet = tuple(shapes), name
    cells.notes.insert(0, info("array-chosen", f"Read the array {name}."))
    return cells


def read_matrix_market(source: InputFile, _: Reading) -> Cells | Table:
    from scipy.io import mminfo, mmread

    content = source.start(source.size)
    rows, columns, stored, layout, *_ = mminfo(BytesIO(content))
    if layout == "array":
        limits.check_shape(source.name, rows, columns)
        return array_cells(mmread(BytesIO(content)), source.name)
    limits.check_sparse(source.name, rows, columns, stored)
    return sparse_table(mmread(BytesIO(content), spmatrix=False), source.name)


def sparse_table(matrix: Any, name: str) -> Table:
    from scipy.sparse import csr_array

    if matrix.ndim != 2 or 0 in matrix.shape or matrix.dtype.kind == "c":
        raise DimredError(f"{name} is not a matrix of real numbers with rows and columns.")
    rows, columns = matrix.shape
    limits.check_sparse(name, rows, columns, matrix.nnz)
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    values = csr_array(matrix, dtype=float, copy=True)
    values.sum_duplicates()
    values.eliminate_zeros()
    if not np.isfinite(values.data).all():
        raise DimredError(
            f"{name} holds NaN or infinity, which a sparse matrix cannot keep apart from zero. "
            "Replace them, or save it as a dense table."
        )
    canonical = (values.indptr.astype(np.int64), values.indices.astype(np.int64), values.data)
    return Table(
        name,
        pd.DataFrame(index=pd.RangeIndex(rows)),
        (),
        digest(columns, *canonical),
        sparse=values,
        sparse_columns=tuple(map(str, range(columns))),
        has_header=False,
    )


def _shape(stream: Any, name: str) -> tuple[int, ...]:
    old = np.lib.format.read_magic(stream) == (1, 0)
    header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
    shape, _, dtype = header(stream)
    if dtype.hasobject:
        raise DimredError(
            f"{name} holds pickled objects, which could run code and are never loaded. "
            "Save an array of numbers, or use Parquet."
        )
    limits.check_bytes(name, prod(shape) * dtype.itemsize)
    return shape


def _array(stream: Any, name: str) -> np.ndarray:
    shape = _shape(stream, name)
    limits.check_shape(name, prod(shape[:1]), prod(shape[1:]))
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)

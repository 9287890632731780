"""Vectors that were saved as text, such as "[0.1, 0.2]" in a CSV file."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.data.reading.numbers import NO_TEXT
from dimred_core.data.reading.objects import vector_columns, with_classes_set_apart
from dimred_core.data.reading.source import Cells, RawColumn

# As Python, NumPy and PostgreSQL print them. Round brackets need a space: (1,200) is a debt.
_VECTOR = re.compile(r"\s*(\[[^\[\]]+\]|\{[^{}]+\}|\([^(),]+,\s[^()]+\))\s*")


def with_vectors_as_columns(cells: Cells) -> Cells:
    wide = replace(cells, columns=[], notes=list(cells.notes))
    for column in cells.columns:
        wide.columns += _parts(column, wide) or [column]
    return with_classes_set_apart(wide, len(cells.columns))


def _parts(column: RawColumn, cells: Cells) -> list[RawColumn]:
    if isinstance(text := column.cells, np.ndarray):
        return []
    first = next((cell for cell in text[:50].to_pylist() if cell and cell not in NO_TEXT), "")
    if not _VECTOR.fullmatch(first) or len(first[1:-1].replace(",", " ").split()) < 2:
        return []
    text = pc.if_else(pc.is_in(text, pa.array(NO_TEXT)), None, text)
    bare = pc.ascii_trim(pc.replace_substring(text, ",", " "), "[]{}() \t\r\n")
    try:
        lists = pc.ascii_split_whitespace(bare).cast(pa.list_(pa.float64()))
    except pa.ArrowInvalid:
        return []
    return vector_columns(column.name or "vector", lists, cells)

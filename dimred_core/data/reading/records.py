"""Records with named fields, from JSON or in memory.

A record names only the fields that it has, and the table has a cell for every field of any record.
So the cells are counted first: a small file can make a table that no memory holds.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sized
from io import BytesIO
from typing import Any

import pandas as pd
import pyarrow as pa

from dimred_core.data.reading import decoding, limits
from dimred_core.data.reading.objects import arrow_cells, frame_cells, text_cells
from dimred_core.data.reading.options import Reading, Rule
from dimred_core.data.reading.source import Cells, InputFile, RawColumn
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Role
from dimred_core.errors import DimredError

Path = tuple[str, ...]


def read_json(source: InputFile, reading: Reading) -> Cells:
    from pyarrow import json as arrow_json

    encoding, _ = decoding.survey(source, reading.encoding, in_memory=False)
    content = b"".join(decoding.record_blocks(source, encoding, decoding.BLOCK_BYTES)).strip()
    first_line = content[: content.find(b"\n") + 1 or None].strip()
    is_lines = first_line.startswith(b"{") and first_line.endswith(b"}")
    # Parsing takes memory for each value and each bracket.
    limits.check_cells(source.name, sum(map(content.count, b",[{")))
    if is_lines and (b"\n" in content or source.suffix != ".json"):
        # The values do not matter yet, and numbers are slow to parse.
        _check_records(_decoded(BytesIO(content), source.name, parse_float=len), source.name)
        try:
            options = arrow_json.ReadOptions(block_size=max(2**22, 4 * len(first_line)))
            return arrow_cells(arrow_json.read_json(pa.BufferReader(content), options), source.name)
        except pa.ArrowInvalid:  # a field has two types, as with "n/a" among numbers
            frame = pd.json_normalize(list(_decoded(BytesIO(content), source.name)))
    else:
        limits.check_bytes(source.name, len(content), limits.WORKBOOK_BYTES)
        frame = _document_frame(next(_decoded([content], source.name)), source.name)
    cells = frame_cells(frame, source.name)
    # pandas writes the rows' names as keys, or their positions if they have none.
    is_named = frame.index.dtype.kind != "i" and list(frame.index) != [*map(str, range(len(frame)))]
    if is_named and reading.follows(Rule.JSON_NAMES):
        names = RawColumn("", text_cells(frame.index), role=Role.LABEL, reason=Reason.ROW_NAMES)
        cells.columns.insert(0, names)
    cells.index = None
    return cells


def frame_of(data: Any, name: str) -> pd.DataFrame:
    """A list of rows, or a dict of columns, each of which may have keys of its own."""
    if isinstance(data, Mapping | list | tuple):
        parts = data.values() if isinstance(data, Mapping) else data
        keys: set[Any] = set()
        longest = 1
        for part in parts:
            if isinstance(part, Mapping | pd.Series):
                keys.update(part.keys())
            elif isinstance(part, Sized) and not isinstance(part, str):
                longest = max(longest, len(part))
        shape = len(parts), max(longest, len(keys))
        limits.check_shape(name, *(shape[::-1] if isinstance(data, Mapping) else shape))
    return pd.DataFrame(data)


def _document_frame(document: Any, name: str) -> pd.DataFrame:
    if isinstance(document, dict):
        document = next(filter(_are_records, document.values()), document)
    if not _are_records(document):
        return frame_of(document, name)
    _check_records(document, name)
    return pd.json_normalize(document)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _check_records(records: Iterable[Any], name: str) -> None:
    """Records in a list within a record are laid out as a table too, and count as one."""
    rows: dict[Path, int] = defaultdict(int)
    fields: dict[Path, dict[Path, set[str]]] = defaultdict(lambda: defaultdict(set))

    def count_rows(values: Iterable[Any], table: Path) -> None:
        for value in values:
            rows[table] += 1
            if isinstance(value, dict):
                count_fields(value, table, table)
            elif isinstance(value, list) and _is_nested(value):
                count_rows(value, table)

    def count_fields(record: dict[str, Any], table: Path, path: Path) -> None:
        fields[table][path].update(record)
        for key, value in record.items() if _is_nested(record.values()) else ():
            if isinstance(value, dict):
                count_fields(value, table, (*path, key))
            elif isinstance(value, list) and _is_nested(value):
                count_rows(value, (*path, key))

    count_rows(records, ())
    # A field that holds more fields is no column itself.
    widths = {table: sum(map(len, x.values())) - len(x) + 1 for table, x in fields.items()}
    limits.check_shape(name, rows[()], widths.get((), 1))
    limits.check_cells(name, sum(rows[table] * width for table, width in widths.items()))


def _is_nested(values: Iterable[Any]) -> bool:
    return not {dict, list}.isdisjoint(map(type, values))


def _decoded(texts: Iterable[bytes], name: str, **options: Any) -> Iterator[Any]:
    decoder = json.JSONDecoder(**options)
    for before, text in enumerate(texts):
        try:
            if text := text.rstrip():
                yield decoder.decode(text.decode())
        except json.JSONDecodeError as error:
            raise DimredError(
                f"Line {before + error.lineno:,} of {name} is not valid JSON "
                f"({error.msg}). The file may be cut off. Correct the line, or export it again."
            ) from None

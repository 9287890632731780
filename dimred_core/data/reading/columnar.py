"""Parquet and Feather."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.data.reading import limits
from dimred_core.data.reading.objects import arrow_cells
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.source import Cells, InputFile, explained, no_rows
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import listing
from dimred_core.work import progress


def read_parquet(sources: Sequence[InputFile], name: str) -> Cells:
    """One file, or the parts of one table."""
    rows = values = size = 0
    for part in _parquet_files(sources):
        rows += part.metadata.num_rows
        for group in map(part.metadata.row_group, range(part.num_row_groups)):
            size += group.total_byte_size
            values += sum(group.column(at).num_values for at in range(group.num_columns))
        limits.check_shape(name, rows, -(-values // max(rows, 1)))
        limits.check_bytes(name, size, verb="unpacks to")
    tables, size = [], 0
    # Repeated text is stored once, so only reading shows its true size.
    for table in _parquet_tables(sources, 2**22):
        limits.check_bytes(name, size := size + _unpacked_bytes(table), verb="unpacks to")
        tables.append(table)
    if not tables:
        raise no_rows(name)
    return _parquet_cells(pa.concat_tables(tables, promote_options="permissive"), sources, name)


def parquet_chunks(sources: Sequence[InputFile], chunk_cells: int) -> Iterator[Cells]:
    name = sources[0].name
    for table in _parquet_tables(sources, chunk_cells):
        limits.check_bytes(name, _unpacked_bytes(table), verb="unpacks to")
        yield _parquet_cells(table, sources, name)


def _parquet_cells(table: pa.Table, sources: Sequence[InputFile], name: str) -> Cells:
    cells = arrow_cells(_as_text(table), name)
    for column in cells.columns:
        if column.name in sources[0].partition and not isinstance(column.cells, np.ndarray):
            column.role, column.reason = Role.LABEL, Reason.PARTITION
    return cells


def _parquet_files(sources: Sequence[InputFile]) -> Iterator[Any]:
    from pyarrow import parquet

    for source in sources:
        with explained(source.name), (source.whole() if source.packed else source).open() as stream:
            schema = parquet.read_schema(stream)
            text = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
            yield parquet.ParquetFile(
                stream, read_dictionary=text, pre_buffer=False, buffer_size=2**16
            )


def _parquet_tables(sources: Sequence[InputFile], chunk_cells: int) -> Iterator[pa.Table]:
    names: list[str] = []
    for number, part in enumerate(_parquet_files(sources)):
        stored = part.schema_arrow.names
        added = {key: x for key, x in sources[number].partition.items() if key not in stored}
        own = [*stored, *added]
        if differing := set(names := names or own) ^ set(own):
            raise DimredError(
                f"{sources[number].name} and {sources[0].name} differ in the columns "
                f"{listing(sorted(differing))}. Keep only the parts of one table in the folder."
            )
        if not part.metadata.num_rows:
            continue
        first, done = part.metadata.row_group(0), 0
        values = sum(first.column(at).num_values for at in range(first.num_columns))
        step = max(1, chunk_cells * max(1, first.num_rows) // max(values, len(own)))
        for batch in part.iter_batches(step):
            progress((number + done / part.metadata.num_rows) / len(sources), "Reading")
            done += len(batch)
            for key, value in added.items():
                batch = batch.append_column(
                    key, pa.repeat(pa.scalar(value, pa.string()), len(batch))
                )
            yield pa.table(batch if own == names else batch.select(names))


def _is_coded_text(kind: pa.DataType) -> bool:
    return pa.types.is_dictionary(kind) and kind.value_type in (pa.string(), pa.large_string())


def _unpacked_bytes(table: pa.Table) -> int:
    size = table.nbytes
    for column in table.itercolumns():
        for chunk in column.chunks if _is_coded_text(column.type) else ():
            size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    return size


def _as_text(table: pa.Table) -> pa.Table:
    fields = [f.with_type(pa.string()) if _is_coded_text(f.type) else f for f in table.schema]
    return table.cast(pa.schema(fields, table.schema.metadata))


def read_feather(source: InputFile, _: Reading) -> Cells:
    from pyarrow import dataset

    with source.open() as stream:
        fragment = dataset.IpcFileFormat().make_fragment(pa.py_buffer(stream.read()))
    limits.check_shape(
        source.name, fragment.count_rows(), sum(map(_width, fragment.physical_schema))
    )
    batches, size = [], 0
    for batch in fragment.to_batches(batch_readahead=0):
        size += _unpacked_bytes(pa.table(batch))
        limits.check_bytes(source.name, size, verb="unpacks to")
        batches.append(batch)
    table = pa.Table.from_batches(batches, fragment.physical_schema)
    return arrow_cells(_as_text(table), source.name)


def _width(field: pa.Field) -> int:
    """The columns that a field becomes, as far as its type says."""
    inner = sum(_width(field.type.field(at)) for at in range(field.type.num_fields))
    return max(1, inner * getattr(field.type, "list_size", 1))

"""Which reader a file needs. Its first bytes decide, since names are often wrong."""

import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from dimred_core.data.reading import h5ad, limits, statistical
from dimred_core.data.reading.arrays import read_matrix_market, read_npy, read_npz
from dimred_core.data.reading.columnar import read_feather, read_parquet
from dimred_core.data.reading.delimited import read_delimited
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.records import read_json
from dimred_core.data.reading.single_cells import read_h5ad
from dimred_core.data.reading.source import Cells, InputFile, explained, source_at
from dimred_core.data.reading.workbook import read_workbook
from dimred_core.data.table import Table
from dimred_core.errors import DimredError

_SIGNATURES = {
    rb"PAR1\x15": "parquet",
    rb"ARROW1": "feather",
    rb"\x93NUMPY": "npy",
    rb"%%MatrixMarket": "matrix market",
    **dict.fromkeys(statistical.SIGNATURES.values(), "statistical"),
    rb"\xd0\xcf\x11\xe0": "workbook",
    h5ad.SIGNATURE: "h5ad",
    rb"PK\x03\x04": "zip",
    rb"\x80[\x02-\x05]": "pickle",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': "json",
}
_READERS: dict[str, Callable[[InputFile, Reading], Cells | Table]] = {
    "feather": read_feather,
    "h5ad": read_h5ad,
    "npy": read_npy,
    "npz": read_npz,
    "matrix market": read_matrix_market,
    "statistical": statistical.read_statistical,
    "workbook": read_workbook,
    "json": read_json,
}


def format_of(source: InputFile) -> str:
    start = source.start(64)
    found = next((name for sign, name in _SIGNATURES.items() if re.match(sign, start)), "text")
    if found == "text" and source.suffix in (".json", ".jsonl", ".ndjson"):
        return "json"
    return "parquet" if start.startswith(b"PAR1") and source.suffix == ".parquet" else found


def read_source(source: InputFile, reading: Reading) -> Cells | Table:
    with explained(source.name):
        try:
            return _read_as(format_of(source), source, reading)
        except limits.TooLarge as error:
            if _is_bomb(source):  # not a file to go on with in chunks, unasked
                raise DimredError(str(error)) from None
            raise


def _read_as(kind: str, source: InputFile, reading: Reading) -> Cells | Table:
    if kind == "text":
        return read_delimited(source, reading)
    if kind == "parquet":
        return read_parquet([source], source.name)
    if kind == "pickle":
        raise DimredError(
            f"{source.name} is a pickle, which could run code and is never loaded. "
            "Save the table as Parquet or CSV."
        )
    source = source.whole()
    return _READERS[_zipped_format(source) if kind == "zip" else kind](source, reading)


def _is_bomb(source: InputFile) -> bool:
    """Real tables shrink to a tenth or so. One that shrinks far more is padding."""
    if not source.packed:
        return source.size < limits.CELLS / 100
    start = source.start(2**20)
    return len(start) > 50 * len(zlib.compress(start))


def _zipped_format(source: InputFile) -> str:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        members = archive.namelist()
    if all(member.endswith(".npy") for member in members):
        return "npz"
    if any(member.startswith("xl/") or member == "content.xml" for member in members):
        return "workbook"
    raise DimredError(f"{source.name} is a zip archive, not a table. Open the table that is in it.")


def parquet_parts(folder: Path) -> list[InputFile]:
    """In natural order, so that part-2 comes before part-10."""
    paths = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq")
        and path.is_file()
        and not any(part.startswith((".", "_")) for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise DimredError(f"{folder} is a folder with no Parquet files. Name a file.")
    paths.sort(key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))
    return [replace(source_at(x), partition=_partition(x.relative_to(folder))) for x in paths]


def _partition(path: Path) -> dict[str, str | None]:
    """Spark, Hive and Arrow keep a column's value in a folder's name, as in region=North."""
    pairs = (folder.split("=", 1) for folder in path.parent.parts if "=" in folder)
    return {
        unquote(name): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, value in pairs
    }

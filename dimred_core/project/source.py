"""The data that a project carries."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dimred_core.cache import digest, stage
from dimred_core.data.loading import Reading, load, load_upload
from dimred_core.data.samples import find_sample
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.project.saved_table import SavedTable, restored_table, saved_table
from dimred_core.stored import stored

_SAMPLE = "sample:"


@stored("source")
@dataclass(frozen=True, eq=False)
class Source:
    """A file exactly as it came, or a sample by name. It is never a path."""

    name: str
    content: bytes | None = None  # None for a sample
    table: SavedTable | None = None  # if `content` is the cells of a table that was in memory

    @cached_property
    def cache_key(self) -> str:
        return digest(self.name, self.content, self.table)

    @property
    def as_argument(self) -> str:
        """What a command calls it, from the folder that holds it."""
        return _SAMPLE + self.name if self.content is None else self.name


@stage
def read_source(source: Source, reading: Reading) -> Table:
    if source.content is None:
        return load(source.as_argument, **reading.changed())
    if source.table is not None:
        return restored_table(source.content, source.table, reading)
    return load_upload(source.content, source.name, reading)


def source_at(file: str) -> Source:
    """For a path that was given to the command or to Python. A browser never supplies one."""
    if file.startswith(_SAMPLE):
        return Source(find_sample(file.removeprefix(_SAMPLE)).name)
    if not (path := Path(file).expanduser()).is_file():
        raise DimredError(f"There is no file at {file}.")
    return Source(path.name, path.read_bytes())


def source_of_table(table: Table, reading: Reading) -> Source:
    """For data that is in no single file."""
    suffix = "parquet" if table.sparse is None else "npz"
    return Source(f"{table.name}.{suffix}", *saved_table(table, reading))

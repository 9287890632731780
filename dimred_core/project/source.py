"""The data that a project carries."""

from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path

from dimred_core.cache import digest, stage
from dimred_core.data.input_kinds import InputKind, guess_kind
from dimred_core.data.loading import Reading, load, load_upload
from dimred_core.data.samples import find_sample
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.stored import stored

_SAMPLE = "sample:"


@stored("source")
@dataclass(frozen=True, eq=False)
class Source:
    """A file exactly as it came, or a sample by name. It is never a path."""

    name: str
    content: bytes | None = None  # None for a sample

    @cached_property
    def cache_key(self) -> str:
        return digest(self.name, self.content)

    @property
    def as_argument(self) -> str:
        """What a command calls it, from the folder that holds it."""
        return _SAMPLE + self.name if self.content is None else self.name


@stage
def read_source(source: Source, reading: Reading) -> Table:
    if source.content is None:
        return load(source.as_argument)
    return load_upload(source.content, source.name, reading)


def source_at(file: str) -> Source:
    """For a path that was given to the command or to Python. A browser never supplies one."""
    if file.startswith(_SAMPLE):
        return Source(find_sample(file.removeprefix(_SAMPLE)).name)
    if not (path := Path(file).expanduser()).is_file():
        raise DimredError(f"There is no file at {file}.")
    return Source(path.name, path.read_bytes())


def source_of_table(table: Table) -> tuple[Source, Reading]:
    """For data that is in no single file: its cells, and how to read them back."""
    buffer = BytesIO()
    if table.sparse is not None:
        from scipy.sparse import save_npz

        save_npz(buffer, table.sparse)
        return Source(f"{table.name}.npz", buffer.getvalue()), Reading(input=table.stated or None)
    table.frame.to_parquet(buffer, index=False)
    # A cross-table may be known only by the index, which is not saved.
    numbers = tuple(x.name for x in table.columns if x.role is Role.INPUT and x.kind == "number")
    is_crossed = guess_kind(table, numbers).kind is InputKind.CROSS_TABLE
    held = table.matrix or table.stated or ("counts" if is_crossed else None)
    reading = Reading(input=held, n=table.observations)
    return Source(f"{table.name}.parquet", buffer.getvalue()), reading

"""Bytes to read, wherever they are, and the untyped cells that every format turns them into."""

import gzip
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from dimred_core.data.reading import limits
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import Note, listing


@dataclass(frozen=True)
class InputFile:
    name: str
    open: Callable[[], Any]  # a new binary stream at each call
    size: int
    suffix: str
    packed: bool = False
    partition: Mapping[str, str | None] = field(default_factory=dict)  # cells that its path gives

    def start(self, count: int) -> bytes:
        with self.open() as stream:
            return stream.read(count)

    def blocks(self, size: int = 2**22) -> Iterator[bytes]:
        with self.open() as stream:
            while block := stream.read(size):
                yield block

    def whole(self) -> "InputFile":
        """For formats that are not read front to back: checked for size, and unpacked."""
        limits.check_bytes(self.name, self.size)
        if not self.packed:
            return self
        size = 0
        for block in self.blocks():
            limits.check_bytes(self.name, size := size + len(block), verb="unpacks to")
        content = self.start(size)
        return InputFile(self.name, lambda: BytesIO(content), size, self.suffix)


def source_at(path: Path) -> InputFile:
    if not path.is_file():
        raise DimredError(f"There is no file at {path}. Check the name and the folder.")
    return _unwrapped(path.name, lambda: path.open("rb"), path.stat().st_size)


def source_of(content: bytes, name: str) -> InputFile:
    return _unwrapped(name, lambda: BytesIO(content), len(content))


def _unwrapped(name: str, opener: Callable[[], Any], size: int) -> InputFile:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    source = InputFile(name, opener, size, suffix)
    with explained(name):
        if source.start(2) == b"\x1f\x8b":
            source = InputFile(name, lambda: _inside(opener, gzip.open), size, suffix, packed=True)
        elif suffix == ".zip":
            member = _only_member(source)
            source = InputFile(
                name,
                lambda: _inside(opener, partial(_member, member)),
                size,
                PurePath(member.lower()).suffix,
                packed=True,
            )
        if not source.start(1):
            raise DimredError(f"{name} is empty. Export it again.")
    return source


@contextmanager
def _inside(opener: Callable[[], Any], unpack: Callable[[Any], Any]) -> Iterator[Any]:
    with opener() as outer, unpack(outer) as inner:
        yield inner


def _member(name: str, archive: Any) -> Any:
    return zipfile.ZipFile(archive).open(name)


def _only_member(source: InputFile) -> str:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        names = [x for x in archive.namelist() if not x.endswith("/") and "__MACOSX" not in x]
    if len(names) != 1:
        raise DimredError(f"{source.name} holds {listing(names) or 'no file'}. Unzip the table.")
    return names[0]


def no_rows(name: str) -> DimredError:
    return DimredError(f"{name} has no rows of data. Export it again, with its rows.")


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Each format's library has errors of its own for a damaged file. Users get one kind."""
    try:
        yield
    except DimredError:
        raise
    except PermissionError:
        raise DimredError(f"{name} may not be read. Close it, or check its permissions.") from None
    except MemoryError:
        raise limits.TooLarge(f"{name} does not fit in memory. Use a part of it.") from None
    except Exception as error:
        detail = " ".join(str(error).split())[:160] or type(error).__name__
        raise DimredError(
            f"{name} could not be read: it is damaged or cut off ({detail}). Export it again."
        ) from error


@dataclass
class RawColumn:
    name: str
    cells: Any  # an Arrow array of text, or a NumPy array of numbers or dates
    description: str = ""
    words: tuple[tuple[str, float], ...] = ()
    role: Role | None = None  # where the format itself says
    reason: Reason | None = None
    is_nominal: bool = False  # the file declares that its numbers are categories


@dataclass
class Cells:
    columns: list[RawColumn]
    notes: list[Note] = field(default_factory=list)
    has_header: bool = True
    title: str = ""  # any text above the header
    footer: str = ""  # and any notes below the rows
    separator: str = ""
    votes: Counter[str] | None = None  # on the decimal mark, if the format has counted them
    index: pd.Index | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

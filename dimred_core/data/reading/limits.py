"""How much is read into memory. Each limit is checked before the memory is taken."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from dimred_core.errors import DimredError

BYTES = 2 * 2**30  # of a file, and of what it unpacks to
WORKBOOK_BYTES = 512 * 2**20  # unpacked
ROWS = 20_000_000
COLUMNS = 100_000
CELLS = 200_000_000  # for a sparse matrix, those that are stored
WORKBOOK_CELLS = 20_000_000
SPARSE_COLUMNS = 1_100_000
LINE_BYTES = 16 * 2**20

_WAY_OUT = (
    "Use a part of it, or `dimred run --method pca --chunked`, which reads CSV and Parquet files "
    "of any length."
)
_BYTES_FOR_A_CELL = 40  # while it is read, prepared and fitted
_BYTES_FOR_LIBRARIES = 350 * 2**20
_FEWEST_CELLS_ALLOWED = 2_000_000


class TooLarge(DimredError):
    """Too much to hold in memory, though it may still be read in chunks."""


@cache
def cells_that_fit() -> int:
    """In this machine's memory, or under a cap on this process or its container."""
    caps = [2**62]
    if sys.platform != "win32":
        import resource

        caps.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
        # Half of the address space goes on mappings that hold no data.
        caps.append(resource.getrlimit(resource.RLIMIT_AS)[0] // 2)
        caps.append(resource.getrlimit(resource.RLIMIT_DATA)[0])
    with suppress(OSError, ValueError):
        caps.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    spare = min(cap for cap in caps if cap > 0) - _BYTES_FOR_LIBRARIES
    return max(_FEWEST_CELLS_ALLOWED, spare // _BYTES_FOR_A_CELL)


def bytes_that_fit() -> int:
    """Of a file that is held as it is: as many as the largest table takes as floats."""
    return min(BYTES, 8 * min(CELLS, cells_that_fit()))


def check_bytes(name: str, size: int, most: int | None = None, verb: str = "holds") -> None:
    most = BYTES if most is None else most
    if size > most:
        raise TooLarge(f"{name} {verb} more than the limit of {most / 2**20:,.0f} MB. {_WAY_OUT}")


def check_shape(name: str, rows: int, columns: int, most_cells: int | None = None) -> None:
    if columns > COLUMNS:
        raise DimredError(
            f"{name} has {columns:,} columns, and the limit is {COLUMNS:,}. "
            "Keep fewer, or save it as a sparse matrix."
        )
    if rows > ROWS:
        raise TooLarge(f"{name} has more than the limit of {ROWS:,} rows. {_WAY_OUT}")
    check_cells(name, rows * columns, most_cells)


def check_cells(name: str, cells: int, most: int | None = None) -> None:
    most = CELLS if most is None else most
    if cells > most:
        raise TooLarge(f"{name} has more than the limit of {most:,} cells. {_WAY_OUT}")
    if cells > (room := cells_that_fit()):
        raise TooLarge(
            f"{name} has {cells:,} cells, and the memory here sets a limit of {room:,}. {_WAY_OUT}"
        )


def check_sparse(name: str, rows: int, columns: int, stored: int) -> None:
    if rows > ROWS or columns > SPARSE_COLUMNS or stored > CELLS:
        raise DimredError(
            f"{name} is {rows:,} by {columns:,} with {stored:,} stored values. The limits are "
            f"{ROWS:,} rows, {SPARSE_COLUMNS:,} columns and {CELLS:,} values. Use a part of it."
        )

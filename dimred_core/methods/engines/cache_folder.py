"""A folder for compiled kernels, for an account that can write to none of numba's own."""

import atexit
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType

import numba

from dimred_core.errors import DimredError

_LIBRARIES_WITH_KERNELS = ("umap", "pynndescent")


def provide_cache_folder() -> None:
    """Without a folder, numba refuses even to define a kernel that asks to be cached."""
    found = filter(None, map(find_spec, _LIBRARIES_WITH_KERNELS))
    if not all(map(_can_cache, [__file__, *(spec.origin for spec in found if spec.origin)])):
        numba.config.CACHE_DIR = str(private_folder())  # type: ignore[attr-defined]


def _can_cache(source_file: str) -> bool:
    probe = FunctionType((lambda: None).__code__.replace(co_filename=source_file), {})
    try:
        numba.njit(cache=True)(probe)
    except RuntimeError:
        return False
    return True


def private_folder() -> Path:
    """The same one for all of this account's processes, if possible, so that they compile once."""
    try:
        if hasattr(os, "getuid"):
            lasting = Path(tempfile.gettempdir(), f"dimred-kernels-{os.getuid()}")
            with suppress(FileExistsError):
                lasting.mkdir(mode=0o700)
            if _is_private(lasting):
                return lasting
        passing = tempfile.mkdtemp(prefix="dimred-kernels-")
    except OSError:
        raise DimredError(
            "Maps need a folder for their compiled code, and this account can write to none. "
            "Set NUMBA_CACHE_DIR to one that it can write to."
        ) from None
    atexit.register(shutil.rmtree, passing, ignore_errors=True)
    return Path(passing)


def _is_private(folder: Path) -> bool:
    """Numba runs what it finds there, so nobody else may have been able to put it there."""
    found = folder.lstat()
    is_own_folder = stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid()
    return is_own_folder and stat.S_IMODE(found.st_mode) == 0o700

"""AnnData files. Only the parts that are used are read, and nothing outside the file."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from dimred_core.data.reading import limits
from dimred_core.data.reading.source import InputFile
from dimred_core.errors import DimredError, extra_needed

SIGNATURE = rb"\x89HDF\r\n\x1a\n"
_COUNTS_LAYERS = ("counts", "raw_counts", "count")

Lazy = Callable[[], Any]


@dataclass(frozen=True)
class Annotated:
    """An AnnData object's parts, each read when it is called."""

    obs: pd.DataFrame
    embeddings: Mapping[str, Lazy]  # `obsm`
    matrices: Mapping[str, tuple[Lazy, Lazy]]  # values and `var`, the rawest first
    weights: Lazy  # of the stored principal components; it gives None without them


def of_object(data: Any) -> Annotated:
    layers = (name for name in _COUNTS_LAYERS if name in data.layers)
    found = {f"layers/{name}": (data.layers[name], data.var) for name in layers}
    found |= {"raw": (data.raw.X, data.raw.var)} if data.raw is not None else {}
    found |= {"X": (data.X, data.var)} if data.X is not None else {}
    if data.isbacked:
        raise DimredError("This AnnData is backed by a file. Give its path, or call to_memory().")
    return Annotated(
        data.obs,
        {key: x.copy for key, x in data.obsm.items() if x.ndim == 2},
        {key: (values.copy, var.copy) for key, (values, var) in found.items()},
        partial(data.varm.get, "PCs"),
    )


@contextmanager
def opened(source: InputFile) -> Iterator[Annotated]:
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        how = extra_needed("Opening AnnData (.h5ad)", "cells")
        raise DimredError(f"{source.name} is an HDF5 file. {how}") from None

    with source.open() as stream, h5py.File(stream) as file:
        _refuse_links(file, source.name)
        if "obs" not in file or "var" not in file:
            raise DimredError(
                f"{source.name} is an HDF5 file, but not AnnData. Save it as .h5ad, CSV or Parquet."
            )
        if not isinstance(file["obs"], h5py.Group):
            _check_size(file, source.name)
            yield of_object(_read_old_layout(source))
            return

        def read(path: str) -> Any:
            if path not in file:
                return None
            _check_size(file[path], source.name)
            return read_elem(file[path])

        paths = {f"layers/{name}": (f"layers/{name}", "var") for name in _COUNTS_LAYERS}
        paths |= {"raw": ("raw/X", "raw/var"), "X": ("X", "var")}
        stored = file.get("obsm", {})
        yield Annotated(
            read("obs"),
            {x: partial(read, f"obsm/{x}") for x in stored if getattr(stored[x], "ndim", 0) == 2},
            {
                key: (partial(read, values), partial(read, var))
                for key, (values, var) in paths.items()
                if values in file
            },
            partial(read, "varm/PCs"),
        )


def _read_old_layout(source: InputFile) -> Any:
    """Before version 0.7 the parts did not describe themselves, so all are read together."""
    from anndata import read_h5ad

    with source.open() as stream, warnings.catch_warnings(action="ignore"):
        return read_h5ad(stream)


def _refuse_links(group: Any, name: str) -> None:
    """HDF5 can point at other files, and would read them. anndata never writes that."""
    import h5py

    def points_outside(_: str, link: Any) -> bool | None:
        return not isinstance(link, h5py.HardLink) or None

    def lies_outside(_: str, part: Any) -> bool | None:
        return bool(isinstance(part, h5py.Dataset) and (part.external or part.is_virtual)) or None

    if group.visititems_links(points_outside) or group.visititems(lies_outside):
        raise DimredError(f"{name} links to other data, which is never followed. Write it again.")


def _check_size(part: Any, name: str) -> None:
    sizes = [getattr(part, "nbytes", 0)]
    if hasattr(part, "visititems"):
        part.visititems(lambda _, inner: sizes.append(getattr(inner, "nbytes", 0)))
    if sum(sizes) > limits.BYTES:
        where = part.name.lstrip("/") or "all"
        raise DimredError(
            f"{name} has {sum(sizes) / 2**20:,.0f} MB in {where}, and the limit is "
            f"{limits.BYTES / 2**20:,.0f} MB. Use a part of the cells."
        )
    if len(shape := part.attrs.get("shape", ())) == 2:
        limits.check_sparse(name, int(shape[0]), int(shape[1]), part["data"].size)

"""Dimensionality reduction that says what in the picture is real."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Resolved on first use, so that `dimred --help` imports no numerical library.
_PUBLIC = {
    "DimredError": "errors",
    "Reducer": "methods.reducer",
    "Result": "methods.result",
    "Table": "data.table",
    "fit": "api",
    "load": "data.loading",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)

"""Dimensionality reduction that says what in the picture is real.

`Study` puts every question to one table. `fit` and `Reducer` fit one method, with no checks.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.4.1"
__all__ = [
    "DimredError",
    "Finding",
    "Note",
    "Recipe",
    "Reducer",
    "Result",
    "SavedStudy",
    "Study",
    "Table",
    "fit",
    "load",
    "open",
]

if TYPE_CHECKING:
    from dimred_core.api import SavedStudy, fit, open
    from dimred_core.data.loading import load
    from dimred_core.data.table import Table
    from dimred_core.errors import DimredError
    from dimred_core.methods.reducer import Reducer
    from dimred_core.methods.result import Result
    from dimred_core.notes import Finding, Note
    from dimred_core.project.recipe import Recipe
    from dimred_core.study import Study
else:
    # Resolved on first use, so that `dimred --help` imports no numerical library.
    _HOMES = {
        "DimredError": "errors",
        "Finding": "notes",
        "Note": "notes",
        "Recipe": "project.recipe",
        "Reducer": "methods.reducer",
        "Result": "methods.result",
        "SavedStudy": "api",
        "Study": "study",
        "Table": "data.table",
        "fit": "api",
        "load": "data.loading",
        "open": "api",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

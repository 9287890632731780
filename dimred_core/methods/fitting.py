"""Run any method on prepared data."""

from dataclasses import replace
from functools import cache
from importlib.metadata import version

import numpy as np

from dimred_core import __version__
from dimred_core.cache import digest, stage
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared, prepare
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.registry import find_method, methods_taking
from dimred_core.methods.result import Result
from dimred_core.notes import listing
from dimred_core.parameters import Settings

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "umap-learn")
_version = cache(version)


def prepare_for(
    method: str, table: Table, preparation: Preparation, within: np.ndarray | None = None
) -> Prepared:
    """Prepare a table, leaving missing cells as gaps only for a method that fits around them."""
    declared = find_method(method)
    if preparation.missing is None:
        preparation = replace(preparation, missing="pairwise" if declared.keeps_gaps else "median")
    elif preparation.missing == "pairwise" and not declared.keeps_gaps:
        raise DimredError(
            f"{declared.title} needs a value in every cell, so missing cannot be pairwise. "
            "Choose median, mean, drop, knn or iterative."
        )
    return prepare(table, preparation, within)


def input_kind(prepared: Prepared) -> str:
    """What `Method.takes` calls this data."""
    return prepared.matrix or ("rows" if isinstance(prepared.values, np.ndarray) else "sparse")


@stage
def fit_method(prepared: Prepared, method: str, settings: Settings) -> Result:
    declared, kind = find_method(method), input_kind(prepared)
    if kind not in declared.takes:
        able = listing(methods_taking(kind), most=12)
        raise DimredError(
            f"{declared.title} cannot use a {kind} matrix. These methods can: {able}."
        )
    fit = declared.fit(prepared, settings)
    return Result(
        method=declared.name,
        requested=settings,
        settings=fit.settings,
        preparation=prepared.preparation,
        preparer=prepared.preparer,
        model=fit.model,
        points=fit.coordinates,
        rows=prepared.rows,
        index=prepared.table.frame.index[prepared.rows],
        rows_read=len(prepared.table.frame),
        columns=prepared.columns,
        notes=prepared.notes + fit.notes,
        data_digest=prepared.table.digest,
        versions=library_versions(),
        cache_key=digest(prepared, declared.name, settings),
    )


def library_versions() -> dict[str, str]:
    return {"dimred": __version__} | {name: _version(name) for name in _LIBRARIES}

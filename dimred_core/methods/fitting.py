"""Run any method on prepared data."""

from dataclasses import replace
from functools import cache
from importlib.metadata import version

import numpy as np

from dimred_core import __version__
from dimred_core.cache import digest, stage
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared, prepare, repeats_by_number
from dimred_core.data.steps.weighting import not_weighted
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.base import Method
from dimred_core.methods.registry import find_method, methods_taking
from dimred_core.methods.result import Result
from dimred_core.notes import Note, listing
from dimred_core.parameters import Settings

_ABOUT_COLUMNS = ("efa", "ca")  # The dimensions of text mean nothing one by one.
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
    if declared.narrowed:
        narrowed, notes = declared.narrowed(prepare(table, preparation))
        if notes:
            if narrowed.exclude != preparation.exclude:
                whole = repeats_by_number(table, preparation)
                narrowed = replace(narrowed, drop_repeats=False, drop_rows=whole.drop_rows)
            prepared = prepare(table, narrowed, within)
            return replace(prepared, notes=(*notes, *prepared.notes))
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
    if prepared.text and declared.name in _ABOUT_COLUMNS:
        raise DimredError(f"{declared.title} is not offered for text. Draw a map, with tsne say.")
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
        notes=_preparation_notes(prepared, declared) + fit.notes,
        data_digest=prepared.table.digest,
        versions=library_versions(),
        cache_key=digest(prepared, declared.name, settings),
        revision=declared.revision,
    )


def _preparation_notes(prepared: Prepared, method: Method) -> tuple[Note, ...]:
    if prepared.weights is None or method.uses_weights:
        return prepared.notes
    others = (note for note in prepared.notes if note.code != "weighted")
    return (*others, not_weighted(prepared.weights, method.title))


def library_versions() -> dict[str, str]:
    return {"dimred": __version__} | {name: _version(name) for name in _LIBRARIES}

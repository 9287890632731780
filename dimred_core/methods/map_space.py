"""The space in which maps measure distance, and the one neighbour search that they share."""

import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from dimred_core.blas import blas_limit
from dimred_core.cache import current_store, digest, stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.neighbors import QUICK_NEIGHBORS, Neighbors, Rescaling, directions, nearest
from dimred_core.notes import Note, counted, info, listing, warning
from dimred_core.stored import stored
from dimred_core.work import progress, thread_map

COMPONENTS = 100
WIDEST = 2 * COMPONENTS  # more columns than this are reduced first
QUICK_ABOVE = 10_000  # distinct rows; past this an exact search would take longer than the layout

_AXIS_ROWS = 10_000  # rows from which the components are found
_RESOLUTION = 2**22
_PROJECTED_CELLS = 2**18  # at a time
_USUAL_NEIGHBORS = 16  # enough for the scores and for UMAP as it comes

_searching: WeakValueDictionary[str, Any] = WeakValueDictionary()


@stored("map-projection")
@dataclass(frozen=True, eq=False)
class Projection:
    """The way from prepared rows into a map's space."""

    cosine: bool
    mean: np.ndarray | None
    axes: np.ndarray | None  # columns by components, for wide or sparse rows
    rescaling: Rescaling

    def apply(self, values: Any) -> np.ndarray:
        projected = np.empty((values.shape[0], len(self.rescaling.center)), np.float32)
        dense = values if isinstance(values, np.ndarray) else projected
        size = max(64, _PROJECTED_CELLS // dense.shape[1])

        def project(start: int) -> None:
            turned = _turn(values[start : start + size], self.cosine, self.mean, self.axes)
            block = self.rescaling.apply(turned)
            if self.axes is not None:  # A matrix product may round two equal rows differently.
                block = np.round(block * _RESOLUTION) / _RESOLUTION
            projected[start : start + size] = block

        with _steady_products(self.axes), thread_map(len(projected) > size) as spread:
            list(spread(project, range(0, len(projected), size)))
        return projected


@dataclass(frozen=True, eq=False)
class MapSpace:
    values: np.ndarray  # float32; the distinct rows, in order of first appearance
    positions: np.ndarray  # of each prepared row among `values`
    metric: str  # to use on `values`: rows compared by cosine are Euclidean here
    projection: Projection
    notes: tuple[Note, ...]

    @property
    def first_rows(self) -> np.ndarray:
        """For each row of `values`, the first prepared row that it stands for."""
        return np.unique(self.positions, return_index=True)[1]

    def is_searched_quickly(self, k: int) -> bool:
        return len(self.values) > QUICK_ABOVE and k <= QUICK_NEIGHBORS

    def neighbors(self, k: int) -> Neighbors:
        return nearest(self.values, k, self.metric, self.is_searched_quickly(k))


@stage
def map_space(prepared: Prepared, metric: str) -> MapSpace:
    notes = _zero_row_notes(prepared) if metric == "cosine" else ()
    return space_of(prepared.values, metric, notes)


def space_of(values: Any, metric: str, notes: tuple[Note, ...] = ()) -> MapSpace:
    """The space of a plain matrix, dense or sparse."""
    progress(0, "Preparing the rows")
    projection, reduction_notes = _fit_projection(values, metric)
    distinct, positions = _distinct_rows(projection.apply(values))
    notes = (*reduction_notes, *notes, *_repeat_notes(positions, metric))
    within = "manhattan" if metric == "manhattan" else "euclidean"
    return MapSpace(distinct, positions, within, projection, notes)


def space_neighbors(prepared: Prepared, metric: str, k: int) -> Neighbors:
    """Neighbours among `map_space(...).values`. A smaller k slices the largest search yet."""
    space = map_space(prepared, metric)
    width = min(max(k, _USUAL_NEIGHBORS), len(space.values) - 1)
    key = digest(space_neighbors, prepared, metric, space.is_searched_quickly(width))
    with _searching.setdefault(key, threading.Lock()):  # Seeds wait for the first one's search.
        found = current_store().get(key)
        if found is None or found.indices.shape[1] < width:
            found = current_store().put(key, space.neighbors(width))
    return found.first(k)


def _steady_products(axes: np.ndarray | None) -> AbstractContextManager[None]:
    """On one BLAS thread, so that the number of cores changes no digit of a product with these."""
    return nullcontext() if axes is None else blas_limit(1)


def _is_reduced(values: Any, metric: str) -> bool:
    # A rotation would change Manhattan distances.
    wide = values.shape[1] > WIDEST and metric != "manhattan"
    return wide or not isinstance(values, np.ndarray)


def _turn(values: Any, cosine: bool, mean: np.ndarray | None, axes: np.ndarray | None) -> Any:
    if cosine and isinstance(values, np.ndarray):
        values = directions(values).round(12)  # so that a row equals its multiples
    elif cosine:
        values = _sparse_unit(values)
    if mean is not None:
        values = values - mean
    return values if axes is None else values @ axes


def _sparse_unit(values: Any) -> Any:
    from scipy import sparse
    from sklearn.preprocessing import normalize

    return sparse.hstack([normalize(values), _is_zero(values)[:, None] * 1.0], format="csr")


def _is_zero(values: Any) -> np.ndarray:
    return np.asarray((values != 0).sum(axis=1)).ravel() == 0


def _fit_projection(values: Any, metric: str) -> tuple[Projection, tuple[Note, ...]]:
    from dimred_core.methods.subspace import leading_directions

    cosine, (count, width) = metric == "cosine", values.shape
    mean, axes, notes = None, None, []
    if not isinstance(values, np.ndarray):
        axes, _ = leading_directions(_turn(values, cosine, None, None), min(COMPONENTS, count))
        notes.append(
            f"The {width:,} sparse columns were reduced to {axes.shape[1]} by truncated SVD "
            "before distances were measured."
        )
    elif _is_reduced(values, metric):
        sample = _turn(_some_rows(values, _AXIS_ROWS), cosine, None, None)
        mean = sample.mean(axis=0)
        axes, share = leading_directions(sample - mean, max(1, min(COMPONENTS, len(sample) - 1)))
        source = f", found from {len(sample):,} rows," if len(sample) < count else ""
        notes.append(
            f"The {width:,} columns were reduced by PCA before distances were measured: "
            f"{counted(axes.shape[1], 'component')}{source} with {share:.0%} of the variance."
        )
    with _steady_products(axes):
        rescaling = Rescaling.fitted_to(_turn(_some_rows(values, 1_000), cosine, mean, axes))
    return Projection(cosine, mean, axes, rescaling), tuple(
        info("columns-reduced", text) for text in notes
    )


def _some_rows(values: Any, most: int) -> Any:
    if values.shape[0] <= most:
        return values
    return values[sample_rows(values.shape[0], most, 0)]


def _distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values += 0.0  # -0.0 and 0.0 differ in their bytes
    whole_rows = values.view(np.dtype((np.void, values.itemsize * values.shape[1]))).ravel()
    _, first, kinds = np.unique(whole_rows, return_index=True, return_inverse=True)
    kept, positions = np.unique(first[kinds], return_inverse=True)
    return (values if len(kept) == len(values) else values[kept]), positions


def _repeat_notes(positions: np.ndarray, metric: str) -> tuple[Note, ...]:
    copies = np.bincount(positions)
    if len(copies) == len(positions):
        return ()
    sameness = "the direction of " if metric == "cosine" else ""
    return (
        info(
            "repeated-rows",
            f"{counted(len(positions) - len(copies), 'row repeats', 'rows repeat')} {sameness}an "
            f"earlier row. Equal rows share one point, so the map has {len(copies):,} distinct "
            f"points; the commonest stands for {copies.max():,} rows.",
        ),
    )


def _zero_row_notes(prepared: Prepared) -> tuple[Note, ...]:
    rows = prepared.rows[_is_zero(prepared.values)]
    if not len(rows):
        return ()
    return (
        warning(
            "zero-rows",
            f"{counted(len(rows), 'row is', 'rows are')} all zero, with no direction for cosine "
            f"distance to compare (row {listing(rows)}, counting from 0). Their place on the map "
            "means nothing. Euclidean distance can place them.",
        ),
    )

"""Dissimilarities, between rows or from a matrix that holds them or their opposite."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.methods.neighbors import METRICS, directions
from dimred_core.notes import Note, info, listing, warning
from dimred_core.stored import stored

DISTANCES = METRICS | {"gower": "Gower (mixed columns)", "braycurtis": "Bray-Curtis (counts)"}


@stored("distance")
@dataclass(frozen=True, eq=False)
class Ruler:
    """A distance between prepared rows, measured on `values * factor + offset`."""

    metric: str
    factor: np.ndarray
    offset: np.ndarray

    def convert(self, values: np.ndarray) -> np.ndarray:
        if self.metric == "cosine":
            return directions(values)
        converted = np.multiply(values, self.factor, order="C")
        converted += self.offset
        if self.metric == "braycurtis":
            converted[np.abs(converted) < 1e-12 * np.abs(self.offset)] = 0  # a zero, unscaled
            if (converted < 0).any():
                raise DimredError(
                    "Bray-Curtis compares counts or amounts, and some values here are negative. "
                    "Leave out those columns or the transform, or choose Gower distance."
                )
        return converted

    def between(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """From each converted row to each other. Equal rows are at exactly zero."""
        if self.metric == "euclidean":
            return np.sqrt(squared_euclidean(rows, others))
        if self.metric == "cosine":
            return squared_euclidean(rows, others) / 2
        from scipy.spatial.distance import cdist

        distances = cdist(rows, others, "cityblock")
        if self.metric == "braycurtis":
            totals = rows.sum(axis=1)[:, None] + others.sum(axis=1)
            np.divide(distances, totals, out=distances, where=totals > 0)
        return distances

    def among(self, values: np.ndarray) -> np.ndarray:
        """The square matrix for prepared rows."""
        converted = self.convert(values)
        return self.between(converted, converted)


def squared_euclidean(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """By one matrix product, so centre both first. What is only rounding becomes zero."""
    lengths = np.add.outer(*(np.einsum("ij,ij->i", x, x) for x in (rows, others)))
    squares = (-2 * rows) @ others.T
    squares += lengths
    lengths *= 1e-13
    squares[squares < lengths] = 0
    return squares


def fit_ruler(prepared: Prepared, metric: str) -> tuple[Ruler, tuple[Note, ...]]:
    values, preparer = prepared.values, prepared.preparer
    if metric == "gower":
        is_level = np.arange(values.shape[1]) >= len(preparer.numbers)
        # Two rows in different categories differ in two of that column's levels.
        ranges = np.ptp(values, axis=0) * np.where(is_level, 2, 1) * len(preparer.inputs)
        factor = 1 / np.where(ranges > 0, ranges, np.inf)
        return Ruler(metric, factor, -values[0] * factor), _gower_notes(prepared)
    if metric == "braycurtis":
        scaling, categories = preparer.scaling, preparer.categories
        factor = np.concatenate([scaling.scale, *(1 / column.weights for column in categories)])
        offset = np.concatenate([scaling.center, *(column.shares for column in categories)])
        note = info(
            "distance-unscaled",
            "Bray-Curtis distance was measured on the values as they are, unscaled.",
        )
        return Ruler(metric, factor, offset), (note,)
    center = np.median(values[:: max(1, len(values) // 1_000)], axis=0)
    notes: tuple[Note, ...] = ()
    if metric == "cosine" and len(empty := prepared.rows[~values.any(axis=1)]):
        text = f"All-zero rows have no direction, so their place means nothing: {listing(empty)}."
        notes = (warning("zero-rows", text),)
    return Ruler(metric, np.ones(len(center)), -center), notes


def _gower_notes(prepared: Prepared) -> tuple[Note, ...]:
    text = "Gower distance measures each column against its own range, whatever the scaling."
    unused = [
        name
        for name in prepared.named(Role.LABEL)
        if name != prepared.preparation.label and 1 < prepared.frame[name].nunique() <= 20
    ]
    if unused:
        text += f" Labels such as {listing(unused)} count only if chosen as categorical inputs."
    return (info("gower-ranges", text),)


def matrix_dissimilarities(prepared: Prepared) -> tuple[np.ndarray, tuple[Note, ...]]:
    """A square matrix in which larger means farther, with NaN for missing pairs."""
    square, notes = np.array(prepared.values), []
    if prepared.matrix == "correlation":
        square = np.sqrt(2 * np.maximum(1 - square, 0))
        notes.append(
            info(
                "correlations-as-distances", "Each correlation r became the distance sqrt(2 - 2r)."
            )
        )
    elif prepared.matrix == "similarity":
        top = np.nanmax(square)
        square = top - square
        notes.append(
            info("similarities-as-distances", f"Each similarity s became the distance {top:g} - s.")
        )
    np.fill_diagonal(square, 0)
    if not np.nanmax(square) > 0:
        raise DimredError("Every distance is zero or missing, so there is nothing to map.")
    return square, (*notes, *_gap_notes(square, np.array(prepared.columns)))


def _gap_notes(square: np.ndarray, names: np.ndarray) -> list[Note]:
    known = ~np.isnan(square)
    if known.all():
        return []
    from scipy.sparse.csgraph import connected_components

    count, parts = connected_components(known, directed=False)
    if count > 1:
        apart = names[parts != np.bincount(parts).argmax()]
        raise DimredError(
            f"No known pair links {listing(apart)} to the other items, so there is no place for "
            "them on the map. Fill in some of those pairs, or exclude the items."
        )
    notes = []
    if len(loose := names[known.sum(axis=1) <= 3]):
        text = f"Fewer than three known pairs do not fix a place on a map: {listing(loose)}."
        notes.append(warning("too-few-pairs", text))
    return notes

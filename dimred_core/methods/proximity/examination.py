"""Measure an MDS map again, and refit it at other sizes and to shuffled data."""

from dataclasses import replace
from typing import Any

import numpy as np

from dimred_core import work
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows, shuffled_columns
from dimred_core.methods.base import Examination, Fit
from dimred_core.methods.proximity import evidence
from dimred_core.methods.proximity.distances import fit_ruler, matrix_dissimilarities
from dimred_core.methods.proximity.stress import (
    Pairs,
)
from dimred_core.methods.proximity.variants import MdsSettings, lay_out, measured_rows

_REFITTED_POINTS, _SHUFFLES, _MOST_DIMENSIONS = 150, 19, 6
# Some point always fits worst. It is named only if there is stress to speak of, and it has a good
# part of that, and a multiple of an even share.
_NOTABLE_STRESS, _WORST_SHARE, _TIMES_EVEN = 0.02, 0.15, 2


def examine(prepared: Prepared, fitted: Fit[MdsSettings, Any]) -> Examination:
    """The stress and its charts are of the first two dimensions, which are the picture."""
    settings = fitted.settings
    measured = measured_rows(prepared, settings)
    square = _square(prepared, settings, measured)
    pairs, points = Pairs(square, settings.by_rank), fitted.coordinates[measured, :2]
    is_flat = fitted.coordinates.shape[1] <= 2
    stress = fitted.model.stress if is_flat else pairs.stress(points)
    shares = evidence.point_shares(pairs, points)
    names = np.array(prepared.columns) if prepared.matrix else prepared.rows[measured].astype(str)
    shepard = evidence.shepard_diagram(pairs, points)
    by_point = evidence.worst_points(shares, names, "Item" if prepared.matrix else "Row")

    # A sample of a matrix with gaps might fall apart into unlinked pieces.
    most = len(square) if np.isnan(square).any() else _REFITTED_POINTS
    few = sample_rows(len(square), most, settings.seed)
    small = square[np.ix_(few, few)]
    if not np.nanmax(small) > 0:
        return Examination(None, (shepard, by_point))
    sizes = [replace(settings, k=k) for k in range(1, min(_MOST_DIMENSIONS + 1, len(few)))]
    with work.portion(0, 0.5):
        stresses = work.fan_out(_best_stress, sizes, small, text="Trying other dimensions")
    note = f"Fitted to {len(few)} random points." if len(few) < len(prepared.rows) else ""
    copies = [small, *_shuffled(prepared, settings, measured[few], small)]
    with work.portion(0.5, 1):
        beside, *chance = work.fan_out(_quick_stress, copies, settings, text="Shuffling the data")

    remarks = [evidence.closest_and_farthest(square, names)] if prepared.matrix else []
    if stress > _NOTABLE_STRESS and shares.max() > max(_WORST_SHARE, _TIMES_EVEN / len(shares)):
        name = names[shares.argmax()] if prepared.matrix else f"Row {names[shares.argmax()]}"
        remarks.append(f"{name} fits worst, with {shares.max():.0%} of the stress.")
    whole = None if is_flat else (fitted.coordinates.shape[1], fitted.model.stress)
    finding = evidence.stress_finding(stress, beside, np.array(chance), remarks, whole)
    return Examination(finding, (shepard, evidence.stress_by_dimensions(stresses, note), by_point))


def _square(prepared: Prepared, settings: MdsSettings, rows: np.ndarray) -> np.ndarray:
    if prepared.matrix:
        return matrix_dissimilarities(prepared)[0]
    return fit_ruler(prepared, settings.metric)[0].among(prepared.values[rows])


def _shuffled(
    prepared: Prepared, settings: MdsSettings, rows: np.ndarray, square: np.ndarray
) -> list[np.ndarray]:
    """Copies with no pattern: a matrix's known pairs shuffled, or each column on its own."""
    rng, copies = np.random.default_rng(settings.seed), []
    if prepared.matrix:
        known = np.triu(~np.isnan(square), 1)
        for _ in range(_SHUFFLES):
            copy = np.triu(square)
            copy[known] = rng.permutation(square[known])
            copies.append(copy + copy.T)
        return copies
    ruler, _ = fit_ruler(prepared, settings.metric)
    values, sources = prepared.values[rows], prepared.preparer.sources
    return [ruler.among(shuffled_columns(values, sources, rng)) for _ in range(_SHUFFLES)]


def _best_stress(settings: MdsSettings, square: np.ndarray) -> float:
    return lay_out(square, settings).stress


def _quick_stress(square: np.ndarray, settings: MdsSettings) -> float:
    return lay_out(square, replace(settings, k=min(settings.k, len(square) - 1)), starts=1).stress

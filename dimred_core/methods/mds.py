"""Multidimensional scaling: classical, metric and nonmetric, from rows or from a matrix."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from dimred_core import work
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.errors import DimredError
from dimred_core.methods.base import Detail, Fit, Method, Model, lowered
from dimred_core.methods.pca import PcaModel, decompose_unweighted
from dimred_core.methods.proximity import evidence
from dimred_core.methods.proximity.distances import Ruler, fit_ruler, matrix_dissimilarities
from dimred_core.methods.proximity.examination import examine
from dimred_core.methods.proximity.placing import Landmarks, rank_curve
from dimred_core.methods.proximity.stress import (
    Pairs,
    inner_products,
)
from dimred_core.methods.proximity.variants import (
    EXACT_ROWS,
    LANDMARKS,
    Configuration,
    MdsSettings,
    completed,
    lay_out,
    measured_rows,
)
from dimred_core.notes import info, listing
from dimred_core.stored import stored

FOR_ROWS_ONLY = ("metric", "landmarks")  # the settings that a matrix has no use for


@stored("matrix-mds-model")
@dataclass(frozen=True, eq=False)
class MdsModel(Model):
    """As fitted to a matrix, which leaves no way to place a row."""

    stress: float
    eigenvalues: np.ndarray | None  # classical only

    def summary(self) -> dict[str, Any]:
        classical = {} if self.eigenvalues is None else {"eigenvalues": self.eigenvalues}
        return {"stress": self.stress} | classical

    def details(self, columns: tuple[str, ...]) -> tuple[Detail, ...]:
        return () if self.eigenvalues is None else (evidence.eigenvalue_bars(self.eigenvalues),)


@stored("row-mds-model")
@dataclass(frozen=True, eq=False)
class RowMdsModel(MdsModel):
    keeps_rows: ClassVar[bool] = True

    placer: Landmarks | PcaModel

    def place(self, values: np.ndarray) -> np.ndarray:
        return self.placer.place(values)


def _spectrum(square: np.ndarray, settings: MdsSettings) -> np.ndarray | None:
    if settings.variant != "classical":
        return None
    products = inner_products(completed(square, settings.k, settings.seed))
    return np.linalg.eigvalsh(products)[::-1].copy()


def _fit_matrix(prepared: Prepared, settings: MdsSettings) -> Fit:
    square, notes = matrix_dissimilarities(prepared)
    if settings.variant == "classical" and np.isnan(square).any():
        notes += (
            info(
                "pairs-completed",
                "Classical MDS took the missing pairs from a metric map of the others.",
            ),
        )
    if unused := [name for name in FOR_ROWS_ONLY if name in settings.changed()]:
        notes += (
            info(
                "settings-unused",
                f"A matrix is mapped whole, as given. Not used: {listing(unused)}.",
            ),
        )
    layout = lay_out(square, settings)
    model = MdsModel(layout.stress, _spectrum(square, settings))
    return Fit(layout.points, settings, model, notes + layout.notes)


def _fit_rows(prepared: Prepared, settings: MdsSettings) -> Fit:
    values = prepared.values
    ruler, notes = fit_ruler(prepared, settings.metric)
    measured = measured_rows(prepared, settings)
    placer: Landmarks | PcaModel
    pairs, eigenvalues = None, None
    if (settings.variant, settings.metric) == ("classical", "euclidean"):  # the same as PCA
        axes = decompose_unweighted(prepared)
        placer = axes.first(min(settings.k, axes.rank))
        eigenvalues = axes.eigenvalues * (len(values) - 1)
    else:
        most = settings.landmarks or (EXACT_ROWS if len(values) <= EXACT_ROWS else LANDMARKS)
        chosen = sample_rows(len(values), most, settings.seed)
        with work.portion(0, max(0.1, len(chosen) / len(values))):
            placer, layout, eigenvalues = _fit_landmarks(values[chosen], ruler, settings)
        notes += layout.notes
        pairs = layout.pairs if np.array_equal(chosen, measured) else None
        if len(chosen) < len(values):
            settings = replace(settings, landmarks=most)
            text = f"{most:,} random rows were laid out as landmarks, and the rest placed by them."
            notes += (
                info(
                    "landmarks",
                    text + ("" if eigenvalues is None else " The eigenvalues are theirs."),
                ),
            )
    if len(measured) < len(values):
        notes += (
            info("stress-from-sample", f"Stress was measured on {len(measured):,} random rows."),
        )
    points = placer.place(values)
    stress = (pairs or Pairs(ruler.among(values[measured]), settings.by_rank)).stress(
        points[measured]
    )
    return Fit(points, settings, RowMdsModel(stress, eigenvalues, placer), notes)


def _fit_landmarks(
    rows: np.ndarray, ruler: Ruler, settings: MdsSettings
) -> tuple[Landmarks, Configuration, np.ndarray | None]:
    square = ruler.among(rows)
    if not square.any():
        raise DimredError("Nearly all rows are at distance zero. Try another distance, or PCA.")
    layout = lay_out(square, settings)
    landmarks = Landmarks(
        ruler,
        ruler.convert(rows),
        layout.points,
        np.mean(square**2, axis=0) if settings.variant == "classical" else None,
        rank_curve(layout.pairs, layout.points) if settings.by_rank else None,
    )
    return landmarks, layout, _spectrum(square, settings)


def fit(prepared: Prepared, settings: MdsSettings) -> Fit:
    room = replace(settings, k=min(settings.k, len(prepared.rows) - 1))
    fitted = (_fit_matrix if prepared.matrix else _fit_rows)(prepared, room)
    found = fitted.coordinates.shape[1]
    k, notes = lowered("k", settings.k, found, "the distances have no more dimensions")
    return replace(fitted, settings=replace(fitted.settings, k=k), notes=fitted.notes + notes)


METHOD = Method(
    name="mds",
    title="MDS",
    purpose="Which items are alike? A map in which distance means difference.",
    settings=MdsSettings,
    fit=fit,
    takes=frozenset({"rows", "dissimilarity", "similarity", "correlation"}),
    examine=examine,
)

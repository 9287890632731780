"""Robust PCA: the components of the regular rows, and the rows that lie far from them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.base import (
    Detail,
    Examination,
    Fit,
    Method,
    Model,
    components_setting,
    lowered,
)
from dimred_core.methods.large_tables import fitting_sample
from dimred_core.methods.pca import PcaModel
from dimred_core.methods.regular_rows import outlier_distances, regular_axes
from dimred_core.notes import Finding, counted, info
from dimred_core.parameters import Settings, seed_setting, setting
from dimred_core.stored import stored

_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 8_000_000
_TABLE_RISK = 0.01  # that either cut-off flags any row at all in a normal table
_DRAWN_ROWS = 5_000


@stored("robust-pca")
@dataclass(frozen=True)
class RobustPcaSettings(Settings):
    k: int = components_setting()
    outlier_share: float = setting(
        0.25,
        label="Outliers to withstand",
        help="The largest share of rows that may be outliers. It is not how many are flagged.",
        low=0,
        high=0.5,
        slider=(0.05, 0.5, 0.05),
        advanced=True,
    )
    seed: int = seed_setting()


@stored("robust-pca-model")
@dataclass(frozen=True, eq=False)
class RobustPcaModel(Model):
    regular: PcaModel  # of the regular rows, with each column divided by its unit
    units: np.ndarray
    cutoffs: np.ndarray  # for the score distance and the orthogonal distance
    flagged_rows: np.ndarray  # positions in the table

    def place(self, values: np.ndarray) -> np.ndarray:
        return self.regular.place(values / self.units)

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return self.regular.reconstruct(coordinates) * self.units

    def variance_shares(self) -> np.ndarray:
        return self.regular.variance_shares()

    def without_rows(self) -> "RobustPcaModel":
        return replace(self, flagged_rows=self.flagged_rows[:0])

    def summary(self) -> dict[str, Any]:
        return self.regular.summary() | {
            "flagged_rows": self.flagged_rows,
            "score_cutoff": self.cutoffs[0],
            "orthogonal_cutoff": self.cutoffs[1],
        }


def fit(prepared: Prepared, settings: RobustPcaSettings) -> Fit:
    values = prepared.values
    most = max(2_000, min(_SAMPLE_ROWS, _SAMPLE_CELLS // values.shape[1]))
    chosen, sampled = fitting_sample(len(values), most, settings.seed)
    risk, standardized = _TABLE_RISK / len(values), prepared.preparation.scaling == "standard"
    axes, cutoffs, units = regular_axes(
        values[chosen], settings.k, settings.outlier_share, risk, settings.seed, standardized
    )
    k, notes = lowered(
        "k", settings.k, axes.weights.shape[1], "the regular rows have no more components"
    )
    flagged = (outlier_distances(axes, values / units) > cutoffs).any(axis=1)
    model = RobustPcaModel(axes, units, cutoffs, prepared.rows[flagged])
    if (units != 1).any():
        notes += (
            info(
                "rescaled-without-outliers",
                "The columns were standardised again without the flagged rows.",
            ),
        )
    return Fit(model.place(values), replace(settings, k=k), model, sampled + notes)


def examine(prepared: Prepared, fitted: Fit[RobustPcaSettings, RobustPcaModel]) -> Examination:
    model = fitted.model
    distances = outlier_distances(model.regular, prepared.values / model.units)
    flagged = np.isin(prepared.rows, model.flagged_rows)
    details = (_outlier_map(prepared, distances, flagged, model.cutoffs),)
    if not flagged.any():
        text = (
            "No row is an outlier: none lies farther out than chance allows in a table this size."
        )
        return Examination(Finding("no-outliers", text, tone="nothing"), details)
    listed = _flagged_table(prepared, model, distances, flagged)
    row, *_, column = listed.frame.iloc[0]
    text = (
        f"{counted(len(model.flagged_rows), 'row')} of {len(flagged):,} "
        f"{'lies' if flagged.sum() == 1 else 'lie'} far from the rest. "
        f"The farthest is row {row}, which is most unusual in {column}."
    )
    detail = "Flagged is not the same as wrong: long tails and small groups are flagged too."
    return Examination(Finding("outliers", text, detail, "caution"), (*details, listed))


def _outlier_map(
    prepared: Prepared, distances: np.ndarray, flagged: np.ndarray, cutoffs: np.ndarray
) -> Detail:
    drawn = np.union1d(
        sample_rows(len(flagged), _DRAWN_ROWS, 0),
        _farthest_first(distances, flagged, cutoffs)[:_DRAWN_ROWS],
    )
    along, off = distances[drawn].T
    frame = pd.DataFrame(
        {
            "Distance along the components (deviations)": along,
            "Regular": np.where(flagged[drawn], np.nan, off),
            "Flagged": np.where(flagged[drawn], off, np.nan),
        },
        index=prepared.rows[drawn],
    )
    caption = (
        "Right of the dashed line, a row follows the usual pattern to an extreme. Above the other, "
        "it breaks the pattern, so it can look ordinary on the map."
    )
    if len(drawn) < len(flagged):
        caption += f" The farthest rows are drawn, with {_DRAWN_ROWS:,} chosen at random."
    marks = {"x_marks": (cutoffs[0],), "y_marks": (cutoffs[1],)}
    y_title = "Distance off the components"
    return Detail(
        "Outlier map", caption, "scatter", frame, y_title=y_title, names_rows=True, **marks
    )


def _farthest_first(distances: np.ndarray, flagged: np.ndarray, cutoffs: np.ndarray) -> np.ndarray:
    positions = np.flatnonzero(flagged)
    excess = np.max(distances[positions] / np.where(cutoffs > 0, cutoffs, 1), axis=1)
    return positions[np.argsort(-excess, kind="stable")]


def _flagged_table(
    prepared: Prepared, model: RobustPcaModel, distances: np.ndarray, flagged: np.ndarray
) -> Detail:
    shown, axes = _farthest_first(distances, flagged, model.cutoffs)[:200], model.regular
    gaps = np.abs(prepared.values[shown] / model.units - axes.mean) / np.maximum(
        axes.deviations, 1e-100
    )
    frame = pd.DataFrame(
        {
            "Row": prepared.rows[shown],
            "Along the components": distances[shown, 0].round(2),
            "Off the components": distances[shown, 1],
            "Most unusual column": np.array(prepared.columns)[gaps.argmax(axis=1)],
        }
    )
    caption = "The farthest first, at most 200. Rows are counted from 0, as in the coordinates."
    return Detail("Flagged rows", caption, "table", frame)


METHOD = Method(
    name="robust-pca",
    title="Robust PCA",
    purpose="Which rows are outliers, and what are the components without them?",
    settings=RobustPcaSettings,
    fit=fit,
    axis="Component",
    examine=examine,
)

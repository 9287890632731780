"""Robust PCA: the components of the regular rows, and how far every row lies from them.

Like Hubert's ROBPCA it starts from the rows that are least outlying along random directions.
Rows are then let back in while they fit, so a table with no outliers gives ordinary PCA.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core import work
from dimred_core.data.prepare import Prepared
from dimred_core.methods.base import (
    Detail,
    Examination,
    Fit,
    Method,
    Model,
    fitting_sample,
    in_blocks,
    k_setting,
    lowered,
    sample_rows,
)
from dimred_core.methods.pca import PcaModel, principal_axes
from dimred_core.notes import Finding, counted, listing
from dimred_core.parameters import Settings, seed_setting, setting

_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 8_000_000
_DIRECTIONS = 250
_READMISSIONS, _READMISSION_RISK = 3, 0.01
_TABLE_RISK = 0.01  # that either cut-off flags any row at all in a normal table
_DRAWN_ROWS = 5_000


@dataclass(frozen=True)
class RobustPcaSettings(Settings):
    k: int = k_setting(2, "Components (k)", "How many components to keep.")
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


@dataclass(frozen=True, eq=False)
class RobustPcaModel(Model):
    regular: PcaModel  # of the regular rows
    cutoffs: np.ndarray  # for the score distance and the orthogonal distance
    flagged_rows: np.ndarray  # positions in the table

    def place(self, values: np.ndarray) -> np.ndarray:
        return self.regular.place(values)

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return self.regular.reconstruct(coordinates)

    def variance_shares(self) -> np.ndarray:
        return self.regular.variance_shares()

    def summary(self) -> dict[str, Any]:
        return self.regular.summary() | {
            "flagged_rows": self.flagged_rows,
            "score_cutoff": self.cutoffs[0],
            "orthogonal_cutoff": self.cutoffs[1],
        }


def outlier_distances(axes: PcaModel, values: np.ndarray) -> np.ndarray:
    """For each row, its distance along the components in deviations, and its distance off them."""
    spread = np.sqrt(axes.eigenvalues[: axes.weights.shape[1]])

    def measure(block: np.ndarray) -> np.ndarray:
        scores = axes.place(block)
        off = np.linalg.norm(block - axes.reconstruct(scores), axis=1)
        rounding = 1e-7 * (spread[0] + np.linalg.norm(scores, axis=1))
        return np.column_stack([np.linalg.norm(scores / spread, axis=1), off * (off > rounding)])

    return in_blocks(measure, values, values.shape[1])


def _outlyingness(values: np.ndarray, seed: int) -> np.ndarray:
    """Stahel and Donoho's measure: the most robust deviations out, along lines between rows."""
    first, second = np.random.default_rng(seed).integers(len(values), size=(2, _DIRECTIONS))
    projected = (values[first] - values[second]) @ (values - values[0]).T
    gaps = np.abs(projected - np.median(projected, axis=1, keepdims=True))
    spread = np.median(gaps, axis=1)
    spread = np.where(spread > 0, spread, gaps.mean(axis=1))
    return np.max(gaps[spread > 0] / spread[spread > 0, None], axis=0, initial=0)


def _cutoffs(axes: PcaModel, core: np.ndarray, risk: float) -> np.ndarray:
    """The distances that a fresh row like those in `core` exceeds with probability `risk`."""
    from scipy.special import chdtri, fdtri, stdtrit

    count, k = len(core), axes.weights.shape[1]
    along = np.sqrt(k * (count**2 - 1) / (count * (count - k)) * fdtri(k, count - k, 1 - risk))
    rest = axes.eigenvalues[k:] / axes.eigenvalues[0]
    if not rest.any():
        return np.array([along, 0.0])
    # A fit lies closer to its own rows than to fresh ones, by each row's leverage.
    score, off = outlier_distances(axes, core).T
    off = off / np.maximum(1 - 1 / count - score**2 / (count - 1), 0.2)
    # The larger of two tails: Wilson and Hilferty's from the distances themselves, which allows
    # for rows that are not normal, and Pearson's from the spectrum, which is right far out.
    roots = off ** (2 / 3)
    observed = (roots.mean() + roots.std(ddof=1) * stdtrit(count - 1, 1 - risk)) ** 1.5
    first, second, third = (np.sum(rest**power) for power in (1, 2, 3))
    freedom = second**3 / third**2
    ratio = 1 + third / second * (chdtri(freedom, risk) - freedom) / first
    return np.array([along, max(observed, np.sqrt(ratio * np.mean(off**2)))])


def _fit_core(core: np.ndarray, k: int, risk: float) -> tuple[PcaModel, np.ndarray]:
    axes = principal_axes(core, k)
    axes = axes.first(min(k, axes.rank))
    return axes, _cutoffs(axes, core, risk)


def _regular_axes(
    values: np.ndarray, settings: RobustPcaSettings, risk: float
) -> tuple[PcaModel, np.ndarray]:
    outlying = _outlyingness(values, settings.seed)
    size = min(len(values), max(settings.k + 3, int(len(values) * (1 - settings.outlier_share))))
    start = outlying <= np.sort(outlying)[size - 1]
    if not np.ptp(values[start], axis=0).any():  # one row, repeated, has no components
        start[:] = True
    core = start
    for step, step_risk in enumerate([_READMISSION_RISK] * _READMISSIONS + [risk]):
        work.progress(step / (_READMISSIONS + 1), "Finding the regular rows")
        axes, cutoffs = _fit_core(values[core], settings.k, step_risk)
        core = (outlier_distances(axes, values) <= cutoffs).all(axis=1)
        if core.sum() < size or not np.ptp(values[core], axis=0).any():
            core |= start
    return _fit_core(values[core], settings.k, risk)


def fit(prepared: Prepared, settings: RobustPcaSettings) -> Fit:
    values = prepared.values
    most = max(2_000, min(_SAMPLE_ROWS, _SAMPLE_CELLS // values.shape[1]))
    chosen, sampled = fitting_sample(len(values), most, settings.seed)
    axes, cutoffs = _regular_axes(values[chosen], settings, _TABLE_RISK / len(values))
    k, notes = lowered(
        "k", settings.k, axes.weights.shape[1], "the regular rows have no more components"
    )
    flagged = (outlier_distances(axes, values) > cutoffs).any(axis=1)
    model = RobustPcaModel(axes, cutoffs, prepared.rows[flagged])
    return Fit(model.place(values), replace(settings, k=k), model, sampled + notes)


def examine(prepared: Prepared, fitted: Fit[RobustPcaSettings, RobustPcaModel]) -> Examination:
    model = fitted.model
    distances = outlier_distances(model.regular, prepared.values)
    flagged = np.isin(prepared.rows, model.flagged_rows)
    details = (_outlier_map(prepared, distances, flagged, model.cutoffs),)
    if not flagged.any():
        text = (
            "No row is an outlier: none lies farther out than chance allows in a table this size."
        )
        return Examination(Finding(text, tone="nothing"), details)
    listed = _flagged_table(prepared, model, distances, flagged)
    text = (
        f"{counted(len(model.flagged_rows), 'row')} of {len(flagged):,} "
        f"{'lies' if flagged.sum() == 1 else 'lie'} far from the rest, and did not shape the "
        f"components. Farthest first: row {listing(listed.frame['Row'].head(4))}."
    )
    detail = "Flagged is not the same as wrong: long tails and small groups are flagged too."
    return Examination(Finding(text, detail, "caution"), (*details, listed))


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
    gaps = np.abs(prepared.values[shown] - axes.mean) / np.maximum(axes.deviations, 1e-100)
    frame = pd.DataFrame(
        {
            "Row": prepared.rows[shown],
            "Along the components": distances[shown, 0],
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

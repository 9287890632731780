"""Winsorising, and log and power transforms: what is done to a column's tails."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dimred_core.data.steps.column_arrays import extremes, medians, moments, quantiles
from dimred_core.notes import Note, counted, info, listing
from dimred_core.stored import stored
from dimred_core.work import progress

_ROWS_FOR_POWER = 20_000


@stored("shaping")
@dataclass(frozen=True, eq=False)
class Shaping:
    """One entry for each column. A transform acts on (value - origin) / unit."""

    low: np.ndarray
    high: np.ndarray
    logged: np.ndarray
    power: np.ndarray  # Yeo and Johnson's exponent, or NaN
    origin: np.ndarray
    unit: np.ndarray

    def apply(self, columns: np.ndarray) -> None:
        for at in np.flatnonzero(np.isfinite(self.low) | np.isfinite(self.high)):
            np.clip(columns[at], self.low[at], self.high[at], out=columns[at])
        for at in np.flatnonzero(self.logged):
            columns[at] = np.log(columns[at] - self.origin[at])
        for at in np.flatnonzero(~np.isnan(self.power)):
            columns[at] = _yeo_johnson(
                (columns[at] - self.origin[at]) / self.unit[at], self.power[at]
            )

    def undo(self, columns: np.ndarray) -> None:
        for at in np.flatnonzero(self.logged):
            columns[at] = np.exp(columns[at]) + self.origin[at]
        for at in np.flatnonzero(~np.isnan(self.power)):
            plain = _yeo_johnson(columns[at], self.power[at], backwards=True)
            columns[at] = plain * self.unit[at] + self.origin[at]


def fit_shaping(columns: np.ndarray, transform: str, winsorize: float) -> Shaping:
    count = len(columns)
    low, high = np.full(count, -np.inf), np.full(count, np.inf)
    logged, power = np.zeros(count, bool), np.full(count, np.nan)
    origin, unit = np.zeros(count), np.ones(count)
    if winsorize:
        tails = quantiles(columns, [winsorize / 100, 1 - winsorize / 100])
        # A rare yes in a yes-or-no column is not a tail, and clipping would leave nothing.
        low, high = np.where(tails[0] < tails[1], tails, [low, high])
    if transform == "log":
        least = np.maximum(extremes(columns)[0], low)
        logged, origin = least >= 0, np.where(least == 0, -1.0, 0.0)
        # A new row's zero or negative value needs a logarithm too.
        low = np.where(logged, np.maximum(low, least / 100), low)
    elif transform == "power":
        for at, column in enumerate(columns):
            progress(at / count, "Fitting power transforms")
            origin[at], unit[at], power[at] = _best_power(np.clip(column, low[at], high[at]))
    return Shaping(low, high, logged, power, origin, unit)


def shaping_notes(
    shaping: Shaping, names: Sequence[str], transform: str, winsorize: float
) -> list[Note]:
    notes = []
    if winsorize:
        clipped = counted(int(np.isfinite(shaping.high).sum()), "column")
        notes.append(info("winsorised", f"Winsorised {clipped} at {winsorize:g}% in each tail."))
    if transform == "log":
        text = f"Took the log of {counted(int(shaping.logged.sum()), 'column')}"
        text += ", adding 1 first where a column has zeros." if shaping.origin.any() else "."
        if signed := [name for name, done in zip(names, shaping.logged, strict=True) if not done]:
            text += f" Left as they were, for their negative values: {listing(signed)}."
        notes.append(info("log-taken", text))
    if transform == "power":
        notes.append(
            info(
                "power-transformed",
                "Each column was standardised and given its own Yeo-Johnson power.",
            )
        )
    return notes


def _best_power(column: np.ndarray) -> tuple[float, float, float]:
    from scipy.optimize import minimize_scalar

    # Standardising first makes the power independent of units, and safe under large offsets.
    origin, unit = medians(column[None])[0], moments(column[None])[1][0]
    values = column[~np.isnan(column)]
    if len(values) > _ROWS_FOR_POWER:
        values = np.quantile(values, (np.arange(_ROWS_FOR_POWER) + 0.5) / _ROWS_FOR_POWER)
    values = (values - origin) / unit
    stretch = np.mean(np.sign(values) * np.log1p(np.abs(values)))

    def misfit(power: float) -> float:
        return np.log(_yeo_johnson(values, power).var() + 1e-300) / 2 - (power - 1) * stretch

    return origin, unit, minimize_scalar(misfit, bounds=(-3, 5), method="bounded").x


def _yeo_johnson(values: np.ndarray, power: float, backwards: bool = False) -> np.ndarray:
    exponent = np.where(values >= 0, power, 2 - power)
    exponent[np.abs(exponent) < 1e-12] = 1e-12
    if backwards:
        reach = np.maximum(np.abs(values) * exponent, 1e-12 - 1)
        return np.sign(values) * np.expm1(np.log1p(reach) / exponent)
    return np.sign(values) * np.expm1(exponent * np.log1p(np.abs(values))) / exponent

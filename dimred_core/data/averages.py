"""Averages of a frame's columns, skipping gaps, with or without weights."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from dimred_core.data.steps import column_arrays
from dimred_core.data.weights import Weights, cases_of

Average = Callable[[pd.DataFrame, Weights | None], pd.Series]


def mean(frame: pd.DataFrame, weights: Weights | None) -> pd.Series:
    return pd.Series(_means(frame.to_numpy(float), weights), frame.columns)


def variance(frame: pd.DataFrame, weights: Weights | None) -> pd.Series:
    """Over n."""
    cells = frame.to_numpy(float)
    return pd.Series(_means((cells - _means(cells, weights)) ** 2, weights), frame.columns)


def _means(cells: np.ndarray, weights: Weights | None) -> np.ndarray:
    plain = np.average(cells, axis=0, weights=weights.given if weights else None)
    if not np.isnan(plain).any():
        return plain
    known, given = ~np.isnan(cells), weights.given if weights else np.ones(len(cells))
    with np.errstate(invalid="ignore"):
        return given @ np.where(known, cells, 0) / (given @ known)


def quantiles(frame: pd.DataFrame, shares: Sequence[float], weights: Weights | None) -> np.ndarray:
    """Shares by columns."""
    return column_arrays.quantiles(frame.to_numpy(float).T, shares, cases_of(weights))


def median(frame: pd.DataFrame, weights: Weights | None) -> pd.Series:
    return pd.Series(
        column_arrays.medians(frame.to_numpy(float).T, cases_of(weights)), frame.columns
    )


def by_group(
    average: Average, frame: pd.DataFrame, labels: np.ndarray, weights: Weights | None
) -> pd.DataFrame:
    """A line for each label."""
    members = {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}
    lines = [average(frame.iloc[rows], weights and weights[rows]) for rows in members.values()]
    return pd.DataFrame(lines, list(members))

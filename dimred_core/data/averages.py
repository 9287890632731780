"""Averages of a frame's columns, skipping gaps, with or without weights."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from dimred_core.data.steps import column_arrays
from dimred_core.data.weights import Weights, cases_of

Average = Callable[[pd.DataFrame, Weights | None], pd.Series]


def mean(frame: pd.DataFrame, weights: Weights | None) -> pd.Series:
    if weights is None:
        return frame.mean()
    return frame.mul(weights.given, axis=0).sum() / (weights.given @ frame.notna())


def variance(frame: pd.DataFrame, weights: Weights | None) -> pd.Series:
    """Over n."""
    return mean((frame - mean(frame, weights)) ** 2, weights)


def quantiles(frame: pd.DataFrame, shares: Sequence[float], weights: Weights | None) -> np.ndarray:
    """Shares by columns."""
    return column_arrays.quantiles(frame.to_numpy(float).T, shares, cases_of(weights))


def median(frame: pd.DataFrame, weights: Weights | None) -> pd.Series:
    return pd.Series(quantiles(frame, [0.5], weights)[0], frame.columns)


def by_group(
    average: Average, frame: pd.DataFrame, labels: np.ndarray, weights: Weights | None
) -> pd.DataFrame:
    """A line for each label."""
    members = {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}
    lines = [average(frame.iloc[rows], weights and weights[rows]) for rows in members.values()]
    return pd.DataFrame(lines, list(members))

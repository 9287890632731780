"""Putting columns on one scale."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.steps.column_arrays import extremes, moments, over_blocks, quantiles
from dimred_core.stored import stored


@stored("scaling")
@dataclass(frozen=True, eq=False)
class Scaling:
    center: np.ndarray
    scale: np.ndarray

    def apply(self, columns: np.ndarray) -> None:
        def standardize(block: np.ndarray, center: np.ndarray, scale: np.ndarray) -> None:
            block -= center[:, None]
            block /= scale[:, None]

        over_blocks(standardize, columns, self.center, self.scale)

    def undo(self, columns: np.ndarray) -> None:
        columns *= self.scale[:, None]
        columns += self.center[:, None]


def fit_scaling(columns: np.ndarray, scaling: str, cases: np.ndarray | None = None) -> Scaling:
    if scaling == "none":  # not even centred: cosine distance and SVD need the true origin
        return Scaling(np.zeros(len(columns)), np.ones(len(columns)))
    if scaling == "standard":
        center, scale = moments(columns, cases)
    elif scaling == "minmax":
        center, high = extremes(columns)
        scale = high - center
    else:
        low, center, high = quantiles(columns, [0.25, 0.5, 0.75], cases)
        scale = high - low
        # A column that is mostly one value has no quartile range.
        scale[scale == 0] = moments(columns[scale == 0], cases)[1]
    return Scaling(center, np.where(scale > 0, scale, 1.0))

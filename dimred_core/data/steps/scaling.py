"""Putting columns on one footing."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.steps.lines import extremes, moments, quantiles
from dimred_core.stored import stored


@stored("scaling")
@dataclass(frozen=True, eq=False)
class Scaling:
    center: np.ndarray
    scale: np.ndarray

    def apply(self, lines: np.ndarray) -> None:
        lines -= self.center[:, None]
        lines /= self.scale[:, None]

    def undo(self, lines: np.ndarray) -> None:
        lines *= self.scale[:, None]
        lines += self.center[:, None]


def fit_scaling(lines: np.ndarray, scaling: str) -> Scaling:
    if scaling == "none":  # not even centred: cosine distance and SVD need the true origin
        return Scaling(np.zeros(len(lines)), np.ones(len(lines)))
    if scaling == "standard":
        center, scale = moments(lines)
    elif scaling == "minmax":
        center, high = extremes(lines)
        scale = high - center
    else:
        low, center, high = quantiles(lines, [0.25, 0.5, 0.75])
        scale = high - low
        # A column that is mostly one value has no quartile range.
        scale[scale == 0] = moments(lines[scale == 0])[1]
    return Scaling(center, np.where(scale > 0, scale, 1.0))

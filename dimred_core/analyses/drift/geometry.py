"""The shape of the training cloud, and how far a row strays from it."""

from dataclasses import dataclass

import numpy as np

from dimred_core.methods.pca import principal_axes
from dimred_core.stored import stored

_MOST_AXES = 64
_MOST_SCORES = 10
_BLOCK_ROWS = 512  # their distances to every anchor stay in the processor's cache
_FARTHEST = 1e6  # deviations; keeps squares finite in single precision


@dataclass(frozen=True, eq=False)
class Strays:
    """Measures of some rows, one line each."""

    scores: np.ndarray  # on the leading components
    error: np.ndarray  # what those components fail to rebuild
    surprise: np.ndarray  # each cell's distance from what the row's other cells suggest
    distance: np.ndarray  # to the nearest anchor that is not a copy of the row
    is_anchor: np.ndarray


@stored("drift-geometry")
@dataclass(frozen=True, eq=False)
class Geometry:
    center: np.ndarray
    scale: np.ndarray
    axes: np.ndarray  # columns by components
    variances: np.ndarray
    floor: float  # the variance allowed in any other direction
    kept: int  # components that count as structure
    anchors: np.ndarray  # training rows on the axes; only the centre, if rows may not be kept

    def project(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows in deviations with gaps at the centre, and their scores on every axis."""
        standard = np.clip((values - self.center) / self.scale, -_FARTHEST, _FARTHEST)
        standard[np.isnan(standard)] = 0
        return standard, standard @ self.axes

    def measure(self, values: np.ndarray) -> Strays:
        standard, scores = self.project(values)
        length = np.einsum("ij,ij->i", standard, standard)
        explained = np.square(scores)
        error = np.maximum(length - explained[:, : self.kept].sum(axis=1), 0)
        beyond = np.maximum(length - explained.sum(axis=1), 0)
        # The inverse of the covariance, applied through its few axes, less a constant factor.
        surprise = standard - (scores * (self.variances / (self.variances + self.floor))) @ (
            self.axes.T
        )
        nearest, is_anchor = self._nearest(scores)
        return Strays(
            scores[:, : min(self.kept, _MOST_SCORES)],
            np.sqrt(error / len(self.center))[:, None],
            np.abs(surprise, out=surprise),
            np.sqrt((nearest + beyond) / len(self.center))[:, None],
            is_anchor,
        )

    def _nearest(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        anchors = self.anchors
        half_lengths = np.einsum("ij,ij->i", anchors, anchors) / 2
        lifted = np.column_stack([anchors, -half_lengths]).T
        queries = np.column_stack([scores, np.ones(len(scores))]).astype(np.float32)
        squared, is_anchor = np.empty(len(scores)), np.zeros(len(scores), bool)
        for start in range(0, len(scores), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            closeness, rows = queries[block] @ lifted, scores[block]
            nearest = closeness.argmax(axis=1)
            same = np.square(rows - anchors[nearest]).sum(axis=1) < 1e-9 * anchors.shape[1]
            closeness[same, nearest[same]] = -np.inf
            nearest[same] = closeness[same].argmax(axis=1)
            squared[block] = np.square(rows - anchors[nearest]).sum(axis=1)
            is_anchor[block] = same
        return squared, is_anchor


def fit_geometry(values: np.ndarray, least_kept: int, keep_units: bool) -> Geometry:
    """Fit to rows that may have gaps. `keep_units` stops quiet columns from being blown up."""
    center, scale = center_and_spread(values)
    varies = scale.any()
    typical = float(np.median(scale[scale > 0])) if varies else 1.0
    scale = np.maximum(scale, typical / 2) if keep_units else np.where(scale > 0, scale, typical)
    standard = np.nan_to_num((values - center) / scale)
    rows, width = values.shape
    count = min(_MOST_AXES, max(1, rows // 3), width)
    # Rows that are all the same have no axes of their own, and any will do.
    model = principal_axes(np.clip(standard, -10, 10) if varies else np.eye(rows, width), count)
    average = model.eigenvalues.sum() / width
    above_noise = np.count_nonzero(model.eigenvalues > average * (1 + np.sqrt(width / rows)) ** 2)
    rest = model.eigenvalues[count:].sum() / max(width - count, 1)
    axes = np.ascontiguousarray(model.weights, np.float32)
    return Geometry(
        center,
        scale,
        axes,
        variances=model.eigenvalues[:count],
        floor=float(max(rest, average * width / rows, 1e-3)),
        kept=max(1, min(max(int(above_noise), least_kept), count, width - 1)),
        anchors=np.unique(
            (np.clip(standard, -_FARTHEST, _FARTHEST) @ axes).astype(np.float32), axis=0
        ),
    )


def center_and_spread(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and deviation, which one entry error in a large table does not move."""
    ordered = np.sort(values, axis=0)
    rows = np.count_nonzero(~np.isnan(ordered), axis=0)
    last, trim = np.maximum(rows - 1, 0), rows // 200
    lowest, low, high, highest = np.take_along_axis(
        ordered, np.array([0 * trim, trim, last - trim, last]), axis=0
    )
    tamed = np.where(low < high, np.clip(ordered, low, high), ordered)
    center = np.nansum(tamed, axis=0) / np.maximum(rows, 1)
    spread = np.sqrt(np.nansum(np.square(tamed - center), axis=0) / np.maximum(last, 1))
    return center, np.where(lowest < highest, spread, 0.0)

"""Cross-validated reconstruction of held-out cells.

A held-out row would be projected with the very cell that is then predicted, so more components
would always win. Here each cell of a held-out row is predicted from the row's other cells.
"""

import numpy as np

from dimred_core import work
from dimred_core.analyses.components.bootstrap import affordable_rows
from dimred_core.data.weighted_rows import WeightedRows
from dimred_core.methods.pca import principal_axes

_FOLDS = 5


def held_out_errors(rows: WeightedRows, most: int) -> np.ndarray:
    """Squared error with 0 to `most` components, as a share of the error of guessing the mean."""
    sample = affordable_rows(rows)
    values, cases = sample.values, sample.cases
    order = np.random.default_rng(0).permutation(len(values))
    folds = np.array_split(order, min(_FOLDS, len(values)))
    errors = work.fan_out(fold_errors, folds, values, most, cases, text="Predicting held-out cells")
    total = np.sum([fold[: min(map(len, errors))] for fold in errors], axis=0)
    return total / total[0]


def fold_errors(
    held: np.ndarray, values: np.ndarray, most: int, cases: np.ndarray | None = None
) -> list[float]:
    training = np.delete(values, held, axis=0)
    # Only the proportions matter to the axes, and a mean of 1 keeps a variance's divisor positive.
    own = None if cases is None else np.delete(cases, held) / np.delete(cases, held).mean()
    residuals = values[held] - np.average(training, axis=0, weights=own)
    leverage = np.zeros(values.shape[1])
    if cases is not None:
        residuals *= np.sqrt(cases[held, None])
    errors = [float(np.sum(residuals**2))]
    if most == 0 or not np.ptp(training, axis=0).any():
        return errors
    for axis in principal_axes(training, most, own).weights.T:
        residuals -= np.outer(residuals @ axis, axis)
        leverage += axis**2
        # Least squares without a cell leaves its residual divided by one minus its leverage.
        errors.append(float(np.sum((residuals / np.maximum(1 - leverage, 1e-6)) ** 2)))
    return errors

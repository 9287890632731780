"""The usual steps from counts to components: totals, log, variable genes, PCA."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from dimred_core.blas import blas_limit
from dimred_core.data.cells.expression import GeneAxes, capped, spans
from dimred_core.errors import DimredError
from dimred_core.work import progress

TOTAL = 10_000
VARIABLE_GENES = 2_000
COMPONENTS = 50
CEILING = 10  # standard deviations above a gene's mean
FEWEST_CELLS = 3  # that have a gene, for it to be used
_LARGEST_LOG = 30  # No log of a count is larger.
_BINS = 20
_CELLS_AT_ONCE = 2_000

State = Literal["counts", "normalised", "logged", "scaled"]


def state_of(values: Any) -> State:
    """How far a CSR array has been processed, going by its values."""
    if values.data.min(initial=0) < 0:
        return "scaled"
    if all((values.data[span] == np.rint(values.data[span])).all() for span in spans(values)):
        return "counts"
    return "logged" if values.data.max() < _LARGEST_LOG else "normalised"


def variable_genes(logged: Any) -> np.ndarray:
    """Positions of the genes that vary most among those of a like mean, as Seurat first chose."""
    means, variances, cells = _moments(logged, np.expm1)
    usable = np.flatnonzero((cells >= min(FEWEST_CELLS, logged.shape[0] - 1)) & (variances > 0))
    if len(usable) <= VARIABLE_GENES:
        return usable
    dispersions = pd.Series(np.log(variances[usable] / means[usable]))
    alike = dispersions.groupby(pd.cut(np.log1p(means[usable]), _BINS, labels=False))
    # A gene that is alone at its level counts as one deviation up.
    scores = ((dispersions - alike.transform("mean")) / alike.transform("std")).fillna(1)
    return np.sort(usable[np.argsort(-scores.to_numpy(), kind="stable")[:VARIABLE_GENES]])


def fit_axes(logged: Any, genes: tuple[str, ...]) -> GeneAxes:
    """Principal components of the standardised genes, of which a few cells at a time are dense."""
    from scipy.linalg import eigh

    rows, width = logged.shape
    if (count := min(COMPONENTS, rows - 1, width - 1)) < 2:
        raise DimredError("Components need at least 3 cells, and 3 genes that vary among them.")
    means, variances, _ = _moments(logged, np.asarray)
    deviations = np.sqrt(variances)
    ceilings = means + CEILING * deviations
    scaled = capped(logged, ceilings)
    scaled.data /= deviations[scaled.indices]
    center = np.bincount(scaled.indices, scaled.data, width) / rows
    products = np.zeros((width, width))
    for start in range(0, rows, _CELLS_AT_ONCE):
        progress(start / rows, "Finding the genes' components")
        block = scaled[start : start + _CELLS_AT_ONCE].toarray()
        block -= center.astype(block.dtype)
        products += block.T @ block
    with blas_limit(1):  # Its steps are small, so more threads would mostly wait.
        axes = eigh(products, subset_by_index=(width - count, width - 1))[1][:, ::-1]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
    return GeneAxes(genes, ceilings, axes / deviations[:, None], center @ axes)


def _moments(values: Any, through: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's mean and variance `through` a function that keeps 0, and its cells."""
    (rows, width), sums = values.shape, np.zeros((3, values.shape[1]))
    for span in spans(values):
        progress(span.start / values.nnz, "Measuring the genes")
        genes, cells = (
            values.indices[span].astype(np.intp),
            through(values.data[span]).astype(float),
        )
        sums += [np.bincount(genes, x, width) for x in (cells, cells**2, None)]
    means = sums[0] / rows
    variances = (sums[1] - rows * means**2) / max(rows - 1, 1)
    return means, np.where(variances > 1e-10 * means**2, variances, 0), sums[2]

"""The correlation matrix that factors are drawn from."""

from dataclasses import dataclass

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.correlation import pearson, ranks
from dimred_core.data.prepare import Prepared
from dimred_core.data.weights import cases_of
from dimred_core.errors import DimredError
from dimred_core.methods.factors import polychoric
from dimred_core.methods.factors.adequacy import is_clear_of_singular, refuse_singular
from dimred_core.notes import Note, counted, info, listing, warning
from dimred_core.stored import stored

KINDS = {"pearson": "Pearson", "spearman": "Spearman", "polychoric": "Polychoric"}
MOST_COLUMNS = 2_000
_MOST_POLYCHORIC_COLUMNS = 500


@stored("correlations")
@dataclass(frozen=True, eq=False)
class Correlations:
    matrix: np.ndarray  # positive definite
    observations: int | None  # the sample size that tests use; None for a matrix without one
    notes: tuple[Note, ...] = ()


@stage
def correlations_of(prepared: Prepared, kind: str) -> Correlations:
    """Refuses data that cannot have a factor model, naming the cause."""
    _refuse_shape(prepared)
    if prepared.matrix:
        return _given(prepared)
    values, columns, cases = prepared.values, prepared.columns, cases_of(prepared.weights)
    gaps = np.isnan(values)
    matrix, pairs = pearson(ranks(values, cases) if kind == "spearman" else values, cases=cases)
    _refuse_unpaired(matrix, columns)
    complete = ~gaps.any(axis=1)
    if not gaps.any() and kind != "spearman":
        refuse_singular(matrix, columns)
    elif complete.sum() > len(columns) + 10 or complete.all():
        # Gaps and ranks both blur an exact total, which the complete rows still show.
        refuse_singular(pearson(values[complete])[0], columns)
    notes: list[Note] = []
    if kind == "polychoric":
        matrix = _underlying(values, cases, matrix, columns, notes)
    observations = round(1 / np.mean(1 / pairs[np.triu_indices(len(columns), 1)]))
    if gaps.any():
        size = f"{len(values):,}" if cases is None else f"{cases.sum():,.0f} cases, once weighted"
        notes.append(
            info(
                "pairwise-correlations",
                f"Each correlation uses the rows that have both values: at least "
                f"{pairs.min():,.0f} of {size}. Tests use the harmonic mean, {observations:,}.",
            )
        )
    return Correlations(_positive_definite(matrix, columns, notes), observations, tuple(notes))


def _refuse_shape(prepared: Prepared) -> None:
    columns = len(prepared.columns)
    rows = prepared.observations if prepared.matrix else len(prepared.rows)
    if columns < 3:
        raise DimredError(
            f"Factor analysis needs at least 3 columns, and this table has {columns}. "
            "Add columns, or use PCA."
        )
    if rows is not None and rows <= columns:
        raise DimredError(
            f"Factor analysis needs more rows than columns, and there are {counted(rows, 'row')} "
            f"for {columns:,} columns. Choose fewer columns, or use PCA."
        )
    if prepared.weights and prepared.weights.size <= columns + 1:
        raise DimredError(
            f"Factor analysis needs more cases than columns, and the weights leave an effective "
            f"{prepared.weights.size:,.0f} for {columns:,} columns. Choose fewer, or use PCA."
        )
    if columns > MOST_COLUMNS:
        raise DimredError(
            f"Factor analysis takes at most {MOST_COLUMNS:,} columns, and this table has "
            f"{columns:,}. Choose fewer columns, or use PCA."
        )


def _refuse_unpaired(matrix: np.ndarray, columns: tuple[str, ...]) -> None:
    undefined = np.isnan(matrix)
    if undefined.any():
        worst = int(np.argmax(undefined.sum(axis=0)))
        others = listing(np.array(columns)[undefined[worst]])
        raise DimredError(
            f"{columns[worst]} has no correlation with {others}: too few rows have both values, "
            f"or those rows do not vary. Leave {columns[worst]} out, or fill the missing cells."
        )


def _given(prepared: Prepared) -> Correlations:
    matrix, notes = np.array(prepared.values), []
    if not np.allclose(np.diag(matrix), 1, atol=1e-6) or not np.all(np.abs(matrix) <= 1 + 1e-6):
        raise DimredError(
            "Factor analysis needs correlations: 1 on the diagonal, and every other cell from "
            "-1 to 1. Use MDS for other similarities."
        )
    if prepared.matrix != "correlation":
        notes.append(
            info(
                "read-as-correlations",
                "The matrix has 1 on its diagonal, so it was read as correlations.",
            )
        )
    if prepared.observations is None:
        notes.append(
            warning(
                "no-sample-size",
                "The matrix's sample size (n) was not given, so there are no tests of fit.",
            )
        )
    matrix = _positive_definite(matrix, prepared.columns, notes)
    return Correlations(matrix, prepared.observations, tuple(notes))


def _underlying(
    values: np.ndarray,
    cases: np.ndarray | None,
    observed: np.ndarray,
    columns: tuple[str, ...],
    notes: list[Note],
) -> np.ndarray:
    """Polychoric between ordered columns, polyserial from those to continuous ones."""
    coded = {
        position: codes
        for position, column in enumerate(values.T)
        if (codes := polychoric.ordinal_codes(np.ascontiguousarray(column))) is not None
    }
    if not 0 < len(coded) <= _MOST_POLYCHORIC_COLUMNS:
        raise DimredError(
            f"Polychoric correlations are for 1 to {_MOST_POLYCHORIC_COLUMNS} columns of ordered "
            f"answers, with at most {polychoric.MOST_CATEGORIES} values each, and this table has "
            f"{len(coded):,}. Choose Pearson or Spearman."
        )
    matrix, ordinal = observed.copy(), np.ix_(list(coded), list(coded))
    if continuous := [name for position, name in enumerate(columns) if position not in coded]:
        gains = np.ones(len(columns))
        gains[list(coded)] = [
            polychoric.polyserial_gain(values[:, at], coded[at], cases) for at in coded
        ]
        matrix = np.clip(matrix * np.outer(gains, gains), -1, 1)
        notes.append(
            info(
                "taken-as-continuous",
                f"Taken as continuous, with more than {polychoric.MOST_CATEGORIES} values: "
                f"{listing(continuous)}. Their correlations are polyserial or Pearson.",
            )
        )
    matrix[ordinal] = polychoric.polychoric(list(coded.values()), observed[ordinal], cases)
    return matrix


def _positive_definite(
    matrix: np.ndarray, columns: tuple[str, ...], notes: list[Note]
) -> np.ndarray:
    """Correlations that were estimated or rounded pair by pair may contradict one another."""
    if is_clear_of_singular(matrix):
        return matrix
    refuse_singular(matrix, columns)
    eigenvalues, vectors = np.linalg.eigh(matrix)
    mended = (vectors * np.maximum(eigenvalues, 0.01)) @ vectors.T
    mended /= np.sqrt(np.outer(np.diag(mended), np.diag(mended)))
    change = np.abs(mended - matrix)
    first, second = np.unravel_index(np.argmax(change), change.shape)
    notes.append(
        warning(
            "correlations-smoothed",
            "The correlations contradict one another (the matrix is not positive definite), so "
            f"they were smoothed, and tests of fit are unreliable. The largest change was "
            f"{change.max():.3f}, between {columns[first]} and {columns[second]}.",
        )
    )
    return mended

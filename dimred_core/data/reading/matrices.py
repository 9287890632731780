"""Square tables of distances, similarities or correlations, whole or triangular."""

import re
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa

from dimred_core.data.counts.recognition import are_whole
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.roles import ROW_NAMES
from dimred_core.data.reading.squares import find_square, is_symmetric
from dimred_core.data.reading.text_columns import Typed
from dimred_core.data.table import Column, MatrixKind, Role
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, warning

_ASK = "Set input to dissimilarity, similarity, correlation, counts or rows."
_HINTS: dict[str, MatrixKind] = {
    r"dissimilar|distan|\bdist\b|\bkm\b|miles": "dissimilarity",
    r"(?<!dis)similar": "similarity",
    r"correl": "correlation",
}
_MEANINGS = {
    "dissimilarity": "distances (larger is farther apart)",
    "similarity": "similarities (larger is closer)",
    "correlation": "correlations",
}


class AmbiguousMatrix(DimredError):
    """Only the user knows whether a larger number means closer or farther."""


def as_matrix(
    typed: list[Typed], index: pd.Index | None, reading: Reading, hint: str
) -> tuple[list[Typed], MatrixKind, list[Note]] | None:
    """The mirrored square after a column of its names, or None if this is a table of rows."""
    asked = reading.input or ("correlation" if reading.n else None)
    if reading.stated_rows:
        return None
    square = find_square(typed, index, insisted=bool(asked))
    if square is None:
        if asked:
            numbers = sum(item.column.kind == "number" for item in typed)
            raise DimredError(
                f"A {asked} matrix is square, and this table has {len(typed[0].values):,} rows and "
                f"{counted(numbers, 'numeric column')}. Check the file, or set input to rows."
            )
        return None
    names, given, label = square
    if not asked and _are_crossed_counts(given):
        return None
    values, notes = _mirrored(given)
    kind = cast(MatrixKind, asked) or _kind(values, f"{hint} {label}")
    values = _completed(values, kind, notes)
    told = "" if asked else " Set input to read it in another way."
    notes.insert(
        0,
        info(
            "matrix-read", f"Read as a matrix of {_MEANINGS[kind]} among {len(names)} items.{told}"
        ),
    )
    if gaps := int(np.isnan(values).sum()) // 2:
        notes.append(info("matrix-gaps", f"No value is given for {counted(gaps, 'pair')}."))
    label = label if label not in (ROW_NAMES, *names) else "name" if "name" not in names else "item"
    columns = [Typed(Column(label, "text", Role.LABEL), pa.array(names))]
    columns += [
        Typed(Column(x, "number", Role.INPUT), cells)
        for x, cells in zip(names, values, strict=True)
    ]
    return columns, kind, notes


def _are_crossed_counts(given: np.ndarray) -> bool:
    """As of fathers' and sons' jobs: unequal halves, round a diagonal that is not 0 nor largest."""
    if np.isnan(given).any() or not are_whole(given) or is_symmetric(given):
        return False
    has_both_halves = np.triu(given, 1).any() and np.tril(given, -1).any()
    is_outdone = ((given + given.T).max(axis=1) / 2 > np.diag(given)).any()
    return bool(has_both_halves and np.diag(given).any() and is_outdone)


def _mirrored(values: np.ndarray) -> tuple[np.ndarray, list[Note]]:
    notes = []
    upper = np.triu(np.ones(values.shape, bool), 1)
    blank = [not np.nan_to_num(side[upper]).any() for side in (values, values.T)]
    if blank[0] != blank[1]:
        values = np.where(upper if blank[0] else upper.T, np.nan, values)
        notes.append(
            info(
                "matrix-mirrored", f"The {'lower' if blank[0] else 'upper'} triangle was mirrored."
            )
        )
    if not is_symmetric(values):
        text = "The two halves of the matrix differ, so each pair was averaged."
        crossed = " If it is a cross-table, set input to counts."
        notes.append(warning("matrix-averaged", text + (crossed if are_whole(values) else "")))
    values = np.where(np.isnan(values), values.T, values)
    return (values + values.T) / 2, notes


def _kind(values: np.ndarray, hint: str) -> MatrixKind:
    diagonal, pairs = np.diag(values), values[np.triu_indices(len(values), 1)]
    pairs = pairs[~np.isnan(pairs)]
    if not len(pairs):
        raise DimredError("This square table has no values off its diagonal. Check the file.")
    hinted = [
        kind for sign, kind in _HINTS.items() if re.search(sign, hint.lower().replace("_", " "))
    ]
    like_correlations = np.abs(pairs).max() <= 1 and (pairs.min() < 0 or hinted == ["correlation"])
    if not np.nan_to_num(diagonal).round(6).any():
        if like_correlations:
            return "correlation"
        if len(hinted) == 1:
            return hinted[0]
        if not np.isnan(diagonal).all() or _obeys_triangle_inequality(values, pairs):
            return "dissimilarity"
        raise AmbiguousMatrix(
            "The diagonal of this matrix is empty, so larger could mean closer or farther. "
            "Set input to similarity or dissimilarity."
        )
    if like_correlations and np.allclose(diagonal[~np.isnan(diagonal)], 1):
        return "correlation"
    if not (np.fmax.reduce(values, axis=1) > diagonal + 1e-6).any():
        return "similarity"
    raise DimredError(
        "This square table has a non-zero diagonal, so it does not hold distances, yet it is not "
        f"largest there, as similarities are. {_ASK} (Covariances count as correlation.)"
    )


def _obeys_triangle_inequality(values: np.ndarray, pairs: np.ndarray) -> bool:
    """Distances do. Similarities do only if they span a narrow range, and ratings may be either."""
    if len(values) < 5 or pairs.max() <= 10 or pairs.max() < 4 * pairs.min():
        return False
    some = values[:60, :60]
    detours = some[:, :, None] + some[None, :, :]
    return bool((some[:, None, :] > 1.05 * detours).mean() < 0.005)


def _completed(values: np.ndarray, kind: MatrixKind, notes: list[Note]) -> np.ndarray:
    diagonal = np.diag(values).copy()
    unstated = not np.nan_to_num(diagonal).any()
    if kind == "dissimilarity":
        size = np.fmax.reduce(np.abs(values), None)
        if (np.abs(diagonal) > 1e-3 * size).any() or (values < -1e-6 * size).any():
            raise DimredError(
                "Distances are zero on the diagonal and never negative, and this matrix has a "
                "non-zero diagonal or a negative value. If larger is closer, set input to "
                "similarity."
            )
        values, diagonal[:] = np.maximum(values, 0), 0
    elif kind == "similarity":
        top = np.fmax.reduce(values, None)
        # Just above the closest pair, which must not share one spot.
        above = top + (top - np.fmin.reduce(values, None)) / 10
        stated = np.fmax.reduce(diagonal) if not unstated else 1 if 0 < top <= 1 else above
        diagonal[np.isnan(diagonal) | unstated] = stated
    else:
        if not unstated and (diagonal > 0).all() and not np.allclose(diagonal, 1):
            values = values / np.sqrt(np.outer(diagonal, diagonal))
            notes.append(
                warning(
                    "covariances-rescaled",
                    "The diagonal is not 1: taken as covariances, and rescaled.",
                )
            )
        if (np.abs(values) > 1 + 1e-6).any():
            raise DimredError(f"Correlations lie between -1 and 1, and these do not. {_ASK}")
        diagonal[:] = 1
    np.fill_diagonal(values, diagonal)
    return values

"""Preparing what is not a dense table of rows: square matrices and sparse data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.counts.preparer import CountsPreparer
from dimred_core.data.counts.preparing import (
    NOTHING_COUNTED,
    column_scale,
    refuse_negative,
    totals_note,
)
from dimred_core.data.counts.totals import bring_to_one_total
from dimred_core.data.input_kinds import BY_TOTALS
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepared import Prepared
from dimred_core.data.preparer import Preparer
from dimred_core.data.steps.choices import Choices
from dimred_core.data.steps.column_arrays import column_array
from dimred_core.data.steps.filling import Filling
from dimred_core.data.steps.rows import RowSelection
from dimred_core.data.steps.scaling import Scaling
from dimred_core.data.steps.shaping import fit_shaping
from dimred_core.data.table import Column, Role, Table
from dimred_core.errors import DimredError
from dimred_core.notes import counted, info, listing, warning


def prepare_matrix(
    table: Table, choices: Choices, selection: RowSelection, within: np.ndarray | None
) -> Prepared:
    """Leaving out an item takes away both its row and its column."""
    _refuse_changes(choices.preparation, "a square matrix", "transform", "winsorize", "categorical")
    items = np.array([column.name for column in table.columns if column.role is Role.INPUT])
    wanted = np.array([choices.roles[name] is Role.INPUT for name in items])
    selection.keep(wanted, "whose column was left out")
    selection.narrow(choices.preparation.sample, within)
    rows = selection.rows
    names = tuple(items[rows].tolist())
    values = column_array(table.frame, names)[:, rows]
    values.setflags(write=False)
    notes = table.notes + selection.notes()
    if choices.preparation.missing_codes or choices.preparation.blank_cells:
        text = (
            "Missing codes and cells set aside do not apply to a square matrix, so every cell "
            "counts as it is written. Mend the file, or leave out the item."
        )
        notes += (warning("matrix-cells-kept", text),)
    return Prepared(
        table,
        choices.preparation,
        {**choices.roles, **dict.fromkeys(items[~selection.kept].tolist(), Role.IGNORED)},
        _only_scaling(names, np.ones(len(names)), tuple(table.by_name)),
        rows,
        names,
        values,
        notes,
        table.matrix,
        selection.set_aside,
    )


def prepare_sparse(
    table: Table, choices: Choices, selection: RowSelection, within: np.ndarray | None
) -> Prepared:
    preparation = choices.preparation
    _refuse_changes(preparation, "sparse data", "winsorize", "categorical", "blank_cells")
    _refuse_other_uses(preparation, table)
    logged = preparation.transform == "log"
    if preparation.transform == "power" or (logged and (table.sparse.data < 0).any()):
        raise DimredError("Sparse data takes only the log transform, and only with no negatives.")
    if preparation.drop_repeats:
        selection.drop_repeats(lambda rows: _repeated_sparse(table.sparse[rows]))
    names = pd.Index(table.sparse_columns)
    wanted = ~names.isin(preparation.exclude)
    if preparation.columns:
        wanted &= names.isin(preparation.columns)
    if is_counts := preparation.scaling == BY_TOTALS:
        refuse_negative(table.sparse.data, "the matrix")
        totals = table.sparse @ wanted.astype(float)
        selection.keep(totals > 0, NOTHING_COUNTED)
    selection.narrow(preparation.sample, within)
    rows = selection.rows
    values = table.sparse[rows]
    if is_counts:
        total = float(np.median(totals[rows]))
        bring_to_one_total(values, total, totals[rows])
    if logged:
        values.data = np.log1p(values.data)

    low, high = (extreme(axis=0).toarray() for extreme in (values.min, values.max))
    low = np.zeros_like(low) if is_counts else low  # Even a steady share is part of the total.
    constant, kept = tuple(names[wanted & (low == high)]), np.flatnonzero(wanted & (low < high))
    if not len(kept):
        raise DimredError("All columns are constant, so there is nothing to reduce.")
    values = values[:, kept] if len(kept) < len(names) else values
    if is_counts:
        scale = column_scale(totals[rows] @ values / totals[rows].sum(), total, preparation)
    else:
        scale = _sparse_scale(values, np.maximum(high, -low)[kept], preparation.scaling)
    values.data /= scale[values.indices]

    preparer = _only_scaling(tuple(names[kept]), scale, table.sparse_columns)
    if logged:
        every = np.ones(len(kept))
        shaping = replace(preparer.shaping, low=0 * every, logged=every > 0, origin=-every)
        preparer = replace(preparer, shaping=shaping)
    notes = [*table.notes, *selection.notes()]
    if constant:
        text = f"Not analysed ({counted(len(constant), 'constant column')}): {listing(constant)}."
        notes.append(info("constant-columns", text))
    if is_counts:
        preparer = CountsPreparer(**vars(preparer), total=total, missing_shares=0 * scale)
        notes.append(totals_note(totals[rows]))
    elif preparation.scaling != "none":
        by = "standard deviation" if preparation.scaling == "standard" else "largest size"
        notes.append(
            info(
                "scaled-uncentred",
                f"To stay sparse, each column was divided by its {by} and not centred.",
            )
        )
    return Prepared(
        table, preparation, choices.roles, replace(preparer, is_sparse=True), rows,
        preparer.columns, values, tuple(notes), set_aside=selection.set_aside, constant=constant,
    )  # fmt: skip


def _refuse_changes(preparation: Preparation, what: str, *settings: str) -> None:
    if asked := [name for name in settings if name in preparation.changed()]:
        raise DimredError(f"{listing(asked)} cannot be used with {what}. Leave that setting out.")


def _refuse_other_uses(preparation: Preparation, table: Table) -> None:
    """Only the columns beside a sparse matrix can have a role or a missing code."""
    with_role = (entry.rpartition("=")[0] for entry in preparation.roles)
    named = {preparation.label, preparation.target, *preparation.protected, *with_role}
    if not named.isdisjoint(table.sparse_columns):
        raise DimredError(
            "A column of a sparse matrix cannot be a label or a target, or have any other role. "
            "To leave it out, name it in exclude."
        )
    if any(entry.rpartition("=")[0] not in table.by_name for entry in preparation.missing_codes):
        _refuse_changes(preparation, "sparse data", "missing_codes")


def _only_scaling(names: tuple[str, ...], scale: np.ndarray, layout: tuple[str, ...]) -> Preparer:
    zeros = np.zeros(len(names))
    return Preparer(
        tuple(Column(name, "number", Role.INPUT) for name in names),
        fit_shaping(np.empty((len(names), 0)), "none", 0),
        Filling(zeros),
        Scaling(zeros, scale),
        layout=layout,
    )


def _sparse_scale(values: Any, largest: np.ndarray, scaling: str) -> np.ndarray:
    if scaling != "standard":
        return np.ones(len(largest)) if scaling == "none" else largest
    rows, width = values.shape
    mean = np.bincount(values.indices, values.data, width) / rows
    squares = np.bincount(values.indices, (values.data - mean[values.indices]) ** 2, width)
    squares += (rows - np.bincount(values.indices, minlength=width)) * mean**2
    return np.sqrt(squares / (rows - 1))


def _repeated_sparse(values: Any) -> np.ndarray:
    spans = zip(values.indptr[:-1], values.indptr[1:], strict=True)
    rows = [values.indices[a:b].tobytes() + values.data[a:b].tobytes() for a, b in spans]
    return pd.Index(rows).duplicated()

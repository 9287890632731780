"""Counts as shares of their row's total, in the geometry of correspondence analysis.

A share is divided by the root of its column's average share, so that distances between rows are
chi-square distances. Unlike a log or a root of each cell, that leaves a row's expected place the
same whatever its total.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from dimred_core.data.counts.preparer import CountsPreparer, row_totals
from dimred_core.data.counts.recognition import blanks_mean_none
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepared import chosen_weights
from dimred_core.data.steps.choices import Choices
from dimred_core.data.steps.decisions import INCOMPLETE_ROWS
from dimred_core.data.steps.filling import Filling
from dimred_core.data.steps.rows import RowSelection, repeated
from dimred_core.data.steps.scaling import Scaling
from dimred_core.data.steps.shaping import fit_shaping
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note, amount, counted, info, listing

NOTHING_COUNTED = "with nothing counted"


def prepare_counts(
    table: Table,
    choices: Choices,
    selection: RowSelection,
    within: np.ndarray | None,
    columns: np.ndarray,
) -> tuple[list[Note], CountsPreparer, np.ndarray]:
    """Notes, the fitted steps and the values. `columns` is the inputs transposed, and is spent."""
    preparation, names = choices.preparation, np.array(choices.numbers, object)
    _refuse_other_inputs(choices, columns[:, selection.kept])
    are_zeros = blanks_mean_none(columns) and not (choices.blanks or choices.codes)
    selection.keep(np.nansum(columns, axis=0) > 0, NOTHING_COUNTED)
    selection.keep(~_margin_row(columns), "with the sums of the other rows")
    if preparation.missing == "drop" and not are_zeros:
        selection.keep(~np.isnan(columns).any(axis=0), INCOMPLETE_ROWS)
    if preparation.drop_repeats:
        selection.drop_repeats(lambda rows: repeated(columns.take(rows, axis=1)))
    selection.narrow(preparation.sample, within)
    columns = columns.take(selection.rows, axis=1)
    is_used = np.nansum(columns, axis=1) > 0
    columns, names = columns[is_used], names[is_used]
    gaps = np.isnan(columns)
    missing_shares = np.zeros(len(columns)) if are_zeros else _usual_shares(columns)

    totals = row_totals(columns, missing_shares)
    total = float(np.median(totals))
    columns *= total / totals
    np.copyto(columns, total * missing_shares[:, None], where=gaps)
    if (np.ptp(columns, axis=1) <= 1e-12 * total).all():
        raise DimredError(
            "As shares of each row's total, all columns are constant, so there is nothing to "
            "reduce. If these are not counts, set scaling to standard."
        )
    shaping = fit_shaping(columns, preparation.transform, preparation.winsorize)
    filled = total * missing_shares[:, None]
    shaping.apply(columns)
    shaping.apply(filled)
    weights = chosen_weights(table, choices, selection.rows)
    center = np.average(columns, axis=1, weights=totals * (weights.cases if weights else 1))
    scaling = Scaling(center, column_scale(center, total, preparation))
    scaling.apply(columns)
    preparer = CountsPreparer(
        tuple(replace(table.by_name[x], missing_codes=choices.codes.get(x, ())) for x in names),
        shaping,
        Filling(filled[:, 0]),
        scaling,
        layout=tuple(table.by_name),
        table_digest=table.digest,
        blanks=choices.blanks,
        total=total,
        missing_shares=missing_shares,
    )
    return [totals_note(totals), *_gap_notes(gaps, names, are_zeros)], preparer, columns.T


def column_scale(means: np.ndarray, total: float, preparation: Preparation) -> np.ndarray:
    """A log or a power has evened out the columns already."""
    if preparation.transform != "none":
        return np.ones(len(means))
    return np.sqrt(np.where(means > 0, means, 1) * total)


def totals_note(totals: np.ndarray) -> Note:
    low, high = amount(totals.min(), 3), amount(totals.max(), 3)
    span = low if low == high else f"from {low} to {high}"
    return info("totals-divided", f"Each row was divided by its total ({span}).")


def refuse_negative(cells: Any, where: str) -> None:
    if (cells < 0).any():
        raise DimredError(
            f"Counts cannot be negative, and {where} has {np.nanmin(cells):g}. Leave that column "
            "out, or analyse the table as measurements, with a method other than ca."
        )


def _refuse_other_inputs(choices: Choices, columns: np.ndarray) -> None:
    if choices.categories:
        raise DimredError(
            f"Counts cannot be analysed together with categories ({listing(choices.categories)}). "
            "Leave those out, or choose another scaling."
        )
    if len(columns) < 2:
        raise DimredError("Counts need at least 2 columns, since a row's total is divided out.")
    for at in np.flatnonzero((columns < 0).any(axis=1))[:1]:
        refuse_negative(columns[at], choices.numbers[at])


def _margin_row(columns: np.ndarray) -> np.ndarray:
    """Marks a last row of totals, whatever it is called."""
    is_margin = np.zeros(columns.shape[1], bool)
    others, last = np.nansum(columns[:, :-1], axis=1), np.nan_to_num(columns[:, -1])
    is_margin[-1] = len(is_margin) > 2 and np.allclose(others, last, atol=0)
    return is_margin


def _usual_shares(columns: np.ndarray) -> np.ndarray:
    means = np.nanmean(columns, axis=1)
    return means / means.sum()


def _gap_notes(gaps: np.ndarray, names: np.ndarray, are_zeros: bool) -> list[Note]:
    if not gaps.any():
        return []
    cells, where = counted(int(gaps.sum()), "missing cell"), listing(names[gaps.any(axis=1)])
    if are_zeros:
        text = f"The table has no zeros, so its {cells} ({where}) count as 0."
        return [info("missing-cells", text)]
    text = f"{cells} ({where}). Each was given its column's usual share of the row."
    return [info("missing-cells", text)]

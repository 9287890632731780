"""From a table and the user's choices to the matrix that methods work on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.cells.preparer import for_new_cells
from dimred_core.data.counts.preparing import prepare_counts
from dimred_core.data.input_kinds import BY_TOTALS
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepared import Prepared, chosen_weights
from dimred_core.data.preparer import LARGEST, Preparer
from dimred_core.data.reading.codes import FAR_CODES
from dimred_core.data.steps import decisions
from dimred_core.data.steps.categories import fit_categories, level_codes
from dimred_core.data.steps.choices import Choices, refuse_unusable_inputs, resolve
from dimred_core.data.steps.column_arrays import column_array, extremes
from dimred_core.data.steps.filling import Filling, fit_filling
from dimred_core.data.steps.other_inputs import prepare_matrix, prepare_sparse
from dimred_core.data.steps.rows import RowSelection, cleaned, repeated
from dimred_core.data.steps.scaling import Scaling, fit_scaling
from dimred_core.data.steps.shaping import Shaping, fit_shaping
from dimred_core.data.steps.weighting import set_aside_unweighted, weight_notes
from dimred_core.data.table import Column, Role, Table
from dimred_core.data.text.preparing import prepare_text
from dimred_core.data.weights import cases_of
from dimred_core.errors import DimredError
from dimred_core.notes import Note

__all__ = ["Prepared", "Preparer", "prepare"]


@stage
def prepare(table: Table, preparation: Preparation, within: np.ndarray | None = None) -> Prepared:
    """Fit the preparation, to the rows at the positions `within` if given (a fold, say)."""
    choices, selection = chosen(table, preparation)
    if table.matrix:
        return prepare_matrix(table, choices, selection, within)
    if table.sparse is not None:
        return prepare_sparse(table, choices, selection, within)
    if choices.text:
        return prepare_text(table, choices.text, choices, selection, within)
    if choices.preparation.scaling == BY_TOTALS:
        counts = prepare_counts(table, choices, selection, within, input_columns(table, choices)[0])
        return accounted_for(table, choices, selection, *counts)
    return for_new_cells(_prepare_rows(table, choices, selection, within))


def repeats_by_number(table: Table, preparation: Preparation) -> Preparation:
    """Repeats are judged on every input: on a few items, different people answer alike."""
    if table.matrix or not preparation.drop_repeats:
        return preparation
    whole = replace(preparation, missing="median", sample=None)  # so that no gap hides a repeat
    before, after = (prepare(table, replace(whole, drop_repeats=x)).rows for x in (False, True))
    dropped = (*preparation.drop_rows, *map(str, np.setdiff1d(before, after)))
    return replace(preparation, drop_repeats=False, drop_rows=dropped)


def chosen(table: Table, preparation: Preparation) -> tuple[Choices, RowSelection]:
    """The columns and rows that the user asked for."""
    choices = resolve(table, preparation)
    refuse_unusable_inputs(table, choices)
    if not (
        choices.numbers
        or choices.categories
        or choices.text
        or table.matrix
        or table.sparse is not None
    ):
        raise DimredError(decisions.nothing_to_analyse(table, choices))
    selection = RowSelection(len(table.frame))
    selection.apply_users_choices(table, choices)
    if choices.weight:
        set_aside_unweighted(table, cleaned(table, choices, choices.weight), selection)
    return choices, selection


def _prepare_rows(
    table: Table, choices: Choices, selection: RowSelection, within: np.ndarray | None
) -> Prepared:
    preparation, names = choices.preparation, choices.numbers + choices.categories
    columns, levels = input_columns(table, choices)
    gaps = np.isnan(columns)
    gappy = [(names, columns, gaps)] if gaps.any() else []
    gap_notes = set_aside_gaps(gappy, selection, preparation.missing, choices.categories)
    if preparation.drop_repeats:
        selection.drop_repeats(lambda rows: repeated(columns.take(rows, axis=1)))
    selection.narrow(preparation.sample, within)
    rows = selection.rows
    if len(rows) < columns.shape[1]:
        columns, gaps = columns.take(rows, axis=1), gaps.take(rows, axis=1)

    cases = cases_of(chosen_weights(table, choices, rows))
    varies = varying(names, *extremes(columns))
    coded = {name: columns[at] for at, name in enumerate(names) if name in levels and varies[at]}
    fitted = [fit_categories(name, column, levels[name], cases) for name, column in coded.items()]
    kept = np.flatnonzero(varies[: len(choices.numbers)])
    columns, gaps = _only(columns, kept), _only(gaps, kept)
    preparer = Preparer(
        tuple(trained_column(table.by_name[names[at]], choices) for at in kept),
        *fit_steps(columns, gaps, preparation, cases),
        tuple(categories for categories, _ in fitted),
        layout=tuple(table.by_name),
        table_digest=table.digest,
        blanks=choices.blanks,
    )
    values = (np.vstack([columns, *(encoded for _, encoded in fitted)]) if fitted else columns).T
    return accounted_for(table, choices, selection, gap_notes, preparer, values)


def accounted_for(
    table: Table,
    choices: Choices,
    selection: RowSelection,
    gap_notes: list[Note],
    preparer: Preparer,
    values: np.ndarray,
) -> Prepared:
    """Prepared values, with every row and column that was left out on the way."""
    values.setflags(write=False)
    fitted = set(preparer.inputs)
    constant = tuple(name for name in choices.numbers + choices.categories if name not in fitted)
    weighted = weight_notes(table, chosen_weights(table, choices, selection.rows), selection)
    notes = decisions.all_notes(
        table, choices, constant, preparer, [*gap_notes, *selection.notes(), *weighted]
    )
    roles = {**choices.roles, **dict.fromkeys(constant, Role.IGNORED)}
    return Prepared(
        table, choices.preparation, roles, preparer, selection.rows, preparer.columns, values,
        notes, set_aside=selection.set_aside, constant=constant,
    )  # fmt: skip


def input_columns(
    table: Table, choices: Choices
) -> tuple[np.ndarray, Mapping[str, tuple[str, ...]]]:
    """The inputs transposed, numbers first. A category is its position among its levels."""
    columns = column_array(table.frame, choices.numbers, spare=len(choices.categories))
    for column, name in zip(columns, choices.numbers, strict=False):
        if name in choices.codes or name in choices.blanks:
            column[:] = cleaned(table, choices, name)
    levels = {}
    for column, name in zip(columns[len(choices.numbers) :], choices.categories, strict=True):
        codes, levels[name] = level_codes(cleaned(table, choices, name))
        column[:] = np.where(codes < 0, np.nan, codes)
    return columns, levels


def varying(names: Sequence[str], low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Which columns can be analysed, given their extremes."""
    size = np.fmax(np.abs(low), np.abs(high))
    # 0.1 + 0.2 beside 0.3 is rounding, which scaling would blow up into a full column.
    varies = high - low > 4 * np.finfo(float).eps * size
    if (unsafe := np.flatnonzero(varies & ((size > LARGEST) | (size < 1 / LARGEST)))).size:
        raise DimredError(
            f"{names[unsafe[0]]} has values of about {size[unsafe[0]]:.0e}, which is too extreme "
            "to compute with. Change its unit, or set that value as a missing code."
        )
    if not varies.any():
        raise DimredError(
            "All columns are constant in the rows analysed, so there is nothing to reduce. "
            "Use rows that differ from each other."
        )
    return varies


def fit_steps(
    columns: np.ndarray, gaps: np.ndarray, preparation: Preparation, cases: np.ndarray | None = None
) -> tuple[Shaping, Filling, Scaling]:
    """Fit each step to what the one before left, changing `columns` in place."""
    shaping = fit_shaping(columns, preparation.transform, preparation.winsorize)
    shaping.apply(columns)
    filling = fit_filling(columns, preparation.missing, cases)
    filling.apply(columns, gaps)
    scaling = fit_scaling(columns, preparation.scaling, cases)
    scaling.apply(columns)
    return shaping, filling, scaling


def trained_column(column: Column, choices: Choices) -> Column:
    """A 99 in a 1 to 5 item is missing in new rows too, even if training happened to have none."""
    codes = choices.codes.get(column.name, ())
    if column.is_item and column.name not in choices.preparation.keep_codes:
        codes = tuple(sorted({*codes, *FAR_CODES}))
    return column if codes == column.missing_codes else replace(column, missing_codes=codes)


def set_aside_gaps(
    blocks: Iterable[tuple[Sequence[str], np.ndarray, np.ndarray]],
    selection: RowSelection,
    missing: str | None,
    categories: Sequence[str] = (),
) -> list[Note]:
    """Each block is some of the inputs: their names, their columns, and where those have gaps."""
    kept, counts = selection.kept, dict[str, int]()
    lacking = np.zeros(len(kept), int)
    for names, columns, gaps in blocks if kept.any() else ():
        # An empty or constant column is not analysed, so its gaps cost no row.
        low, high = extremes(columns if kept.all() else columns[:, kept])
        varies = np.flatnonzero(low < high)
        lacking += gaps[varies].sum(axis=0)
        missed = np.count_nonzero(gaps & kept, axis=1)
        counts |= {names[at]: int(missed[at]) for at in varies.tolist()}
    if not counts:
        return []
    return decisions.set_aside_for_gaps(selection, counts, lacking, missing, categories)


def _only(columns: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The kept columns, moved up in place to save a copy."""
    for to, source in enumerate(kept):
        if to != source:
            columns[to] = columns[source]
    return columns[: len(kept)]

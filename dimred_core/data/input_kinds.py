"""What the inputs are, which decides how they are scaled unless the user says."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data import vector_columns as vectors
from dimred_core.data.counts import recognition as counts
from dimred_core.data.preparation import Preparation
from dimred_core.data.reading.words import TRUTHS
from dimred_core.data.table import Role, Table
from dimred_core.notes import Note, info, listing, warning

if TYPE_CHECKING:
    from dimred_core.data.prepared import Prepared

AUTOMATIC, BY_TOTALS = "auto", "counts"  # values of `Preparation.scaling`
_CELLS_JUDGED, _FEWEST_ROWS_JUDGED, _MOST_SPARSE_COLUMNS = 300_000, 100, 1_000
_LEADING_COLUMNS = 10
_FEWEST_CATEGORIES = 2


class InputKind(StrEnum):
    MEASUREMENTS = "measurements"
    CROSS_TABLE = "cross-table"
    COUNTS = "counts"
    CATEGORIES = "categories"
    COMPONENTS = "components"
    EMBEDDING = "embedding"


@dataclass(frozen=True)
class Guess:
    kind: InputKind = InputKind.MEASUREMENTS
    others: tuple[str, ...] = ()  # number columns that are not of the kind, such as a total
    may_be_counts: bool = False  # nothing speaks against it, and too little for it


def settled(
    table: Table,
    preparation: Preparation,
    roles: Mapping[str, Role],
    categories: Callable[[], tuple[str, ...]],
) -> tuple[Preparation, tuple[Note, ...]]:
    """The preparation with nothing left automatic. `categories` gives those not in other use."""
    inputs = [table.by_name[name] for name, role in roles.items() if role is Role.INPUT]
    numbers = tuple(x.name for x in inputs if x.kind == "number")
    is_automatic, is_mixed = preparation.scaling == AUTOMATIC, len(numbers) < len(inputs)
    usual = replace(preparation, scaling="standard") if is_automatic else preparation
    if table.matrix or is_mixed or preparation.categorical:
        return usual, ()
    truths = [x.name for x in inputs if x.words in TRUTHS]
    # One measurement alone leaves nothing to reduce, so it joins the categories.
    has_one_measure = table.sparse is None and len(numbers) - len(truths) <= 1
    if is_automatic and has_one_measure and not preparation.columns:
        found = categories()
        if len(found) >= max(_FEWEST_CATEGORIES, len(numbers)):
            return replace(usual, categorical=(*found, *truths)), ()
    if preparation.scaling == BY_TOTALS or (is_automatic and table.stated == "counts"):
        return _as_counts(table, preparation, numbers)
    if table.stated == "counts":
        text = f"Under {usual.scaling} scaling the counts are not divided by their row's total."
        return usual, (warning("totals-kept", text),)
    if not is_automatic:
        return usual, ()
    guess = guess_kind(table, numbers)
    if guess.kind in (InputKind.CROSS_TABLE, InputKind.COUNTS):
        return _as_counts(table, preparation, numbers)
    is_by_hand = preparation.columns or any(f"{x}=input" in preparation.roles for x in guess.others)
    if guess.kind is InputKind.MEASUREMENTS or (guess.others and is_by_hand):
        return usual, ()
    roles_given = (*preparation.roles, *(f"{name}={Role.LABEL}" for name in guess.others))
    text = "The columns are axes of one space, so they were not rescaled."
    text += f" Kept as labels: {listing(guess.others)}." if guess.others else ""
    return replace(preparation, scaling="none", roles=roles_given), (info("axes-unscaled", text),)


def kind_of(prepared: "Prepared") -> InputKind:
    """What the inputs were taken to be, by default or by the user's choices."""
    preparer, scaling = prepared.preparer, prepared.preparation.scaling
    numbers = tuple(column.name for column in preparer.numbers)
    if preparer.categories:
        is_all = not numbers and len(preparer.categories) >= _FEWEST_CATEGORIES
        return InputKind.CATEGORIES if is_all else InputKind.MEASUREMENTS
    if scaling == BY_TOTALS:
        table = prepared.table
        is_crossed = counts.fits_one_map(len(table.frame), numbers, table.stated == "counts")
        return InputKind.CROSS_TABLE if is_crossed and not preparer.is_sparse else InputKind.COUNTS
    if scaling == "none" and (guess := guess_for(prepared)).kind in _AXES and not guess.others:
        return guess.kind
    return InputKind.MEASUREMENTS


_AXES = (InputKind.COMPONENTS, InputKind.EMBEDDING)


def guess_for(prepared: "Prepared") -> Guess:
    """What the number inputs look like, whatever they were taken to be."""
    table = prepared.table
    inputs = [x for x in table.columns if prepared.roles[x.name] is Role.INPUT]
    if table.matrix or prepared.preparer.categories or not (inputs or table.sparse is not None):
        return Guess()
    return guess_kind(table, tuple(x.name for x in inputs if x.kind == "number"))


def guess_kind(table: Table, numbers: tuple[str, ...]) -> Guess:
    if isinstance(table.frame, pd.DataFrame):
        return _guess_from_cells(table, numbers)
    # A table on disk is judged by its names, and a few of the cells.
    axes = vectors.named_axes(table, numbers)
    step = 1 + len(table.frame) * _LEADING_COLUMNS // _CELLS_JUDGED
    some = [table.frame[name].to_numpy(float)[::step].copy() for name in axes[:_LEADING_COLUMNS]]
    return _of_axes(axes, numbers, np.column_stack(some)) if axes else Guess()


@stage
def _guess_from_cells(table: Table, numbers: tuple[str, ...]) -> Guess:
    if table.sparse is not None:
        is_counts = table.stated != "rows" and counts.are_rows_of_counts(*_some_sparse(table))
        return Guess(InputKind.COUNTS) if is_counts else Guess()
    if _has_answers_as_row_names(table, numbers):
        cells = _some_cells(table, numbers[1:])
        return Guess() if table.stated == "rows" else _of_whole_numbers(table, numbers[1:], cells)
    if len(numbers) < 2 or any(table.by_name[name].words for name in numbers):
        return Guess()
    if axes := vectors.named_axes(table, numbers):
        return _of_axes(axes, numbers, _some_cells(table, axes))
    cells = _some_cells(table, numbers)
    if vectors.have_one_length(cells):
        return Guess(InputKind.EMBEDDING)
    if not counts.are_whole(cells):
        leading = table.frame[list(numbers[:_LEADING_COLUMNS])].to_numpy(float)
        falls = len(numbers) <= _LEADING_COLUMNS or cells[:, -1].std() < leading[:, -1].std()
        are_scores = falls and vectors.are_principal_scores(leading)
        return Guess(InputKind.COMPONENTS) if are_scores else Guess()
    return Guess() if table.stated == "rows" else _of_whole_numbers(table, numbers, cells)


def _of_axes(axes: list[str], numbers: tuple[str, ...], cells: np.ndarray) -> Guess:
    if not vectors.could_be_axes(axes, cells):
        return Guess()
    kind = InputKind.COMPONENTS if vectors.are_named_as_components(axes) else InputKind.EMBEDDING
    among = set(axes)
    return Guess(kind, tuple(name for name in numbers if name not in among))


def _of_whole_numbers(table: Table, numbers: tuple[str, ...], cells: np.ndarray) -> Guess:
    if margin := counts.margin_among(numbers, cells):
        cells = np.delete(cells, numbers.index(margin), axis=1)
    names = [name for name in numbers if name != margin]
    if _names_its_rows(table) and counts.may_be_cross_table(names, cells):
        is_clear = counts.is_cross_table(names, cells)
        guess = Guess(InputKind.CROSS_TABLE) if is_clear else Guess(may_be_counts=True)
    else:
        guess = Guess(InputKind.COUNTS) if counts.are_rows_of_counts(names, cells) else Guess()
    is_sampled = len(cells) < len(table.frame) and guess.kind is InputKind.COUNTS
    has_negatives = is_sampled and table.frame[names].min(axis=None) < 0
    return Guess() if has_negatives else guess


def _names_its_rows(table: Table) -> bool:
    """Whether all that it has beside numbers is a name for each row."""
    frame, others = table.frame, [x for x in table.columns if x.kind != "number" or x.words]
    if len(frame) > counts.MOST_CROSSED_ROWS:
        return False
    if not others:
        return frame.index.is_unique and frame.index.inferred_type in ("string", "categorical")
    return len(others) == 1 and others[0].kind != "date" and frame[others[0].name].is_unique


def _has_answers_as_row_names(table: Table, numbers: tuple[str, ...]) -> bool:
    """The reader scores "agree" and "disagree", also where they head a cross-table's rows."""
    worded = [name for name in numbers if table.by_name[name].words]
    is_first = len(numbers) > 2 and worded == [table.columns[0].name]
    return is_first and table.frame[worded[0]].is_unique


def _headings(table: Table, numbers: tuple[str, ...]) -> list[str]:
    """Number columns that count nothing: worded answers, or 1, 2, 3 in place of the rows' names."""
    first, frame = numbers[0], table.frame
    is_unnamed = 2 < len(numbers) == len(table.columns) and frame.index.dtype.kind == "i"
    if is_unnamed and len(frame) > 2 and (frame[first].diff()[1:] == 1).all():
        return [first]
    return [name for name in numbers if table.by_name[name].words not in ((), *TRUTHS)]


def _as_counts(
    table: Table, preparation: Preparation, numbers: tuple[str, ...]
) -> tuple[Preparation, tuple[Note, ...]]:
    """A count of 99 is no code for a missing answer, and a column of totals is no column."""
    coded = tuple(name for name in numbers if table.by_name[name].missing_codes)
    kept = tuple(dict.fromkeys((*preparation.keep_codes, *coded)))
    preparation = replace(preparation, scaling=BY_TOTALS, keep_codes=kept)
    if not (numbers and isinstance(table.frame, pd.DataFrame)):
        return preparation, ()
    headings = [] if preparation.columns else _headings(table, numbers)
    roles = (*(f"{name}={Role.LABEL}" for name in headings), *preparation.roles)
    preparation = replace(preparation, roles=roles)
    numbers = tuple(name for name in numbers if name not in headings)
    if not (margin := numbers and _margin(table, numbers)):
        return preparation, ()
    note = info("margin-skipped", f"Not analysed (the sum of the other columns): {margin}.")
    return replace(preparation, exclude=(*preparation.exclude, margin)), (note,)


@stage
def _margin(table: Table, numbers: tuple[str, ...]) -> str | None:
    return counts.margin_among(numbers, _some_cells(table, numbers))


def _some_cells(table: Table, names: tuple[str, ...] | list[str]) -> np.ndarray:
    rows = max(_FEWEST_ROWS_JUDGED, _CELLS_JUDGED // len(names))
    return table.frame.iloc[:: -(-len(table.frame) // rows)][list(names)].to_numpy(float)


def _some_sparse(table: Table) -> tuple[list[str], np.ndarray]:
    """The most used columns. A matrix with any negative or fraction gives none."""
    if not counts.are_whole(table.sparse.data):
        return [], np.empty((0, 0))
    some = table.sparse[:: 1 + table.sparse.shape[0] * _MOST_SPARSE_COLUMNS // _CELLS_JUDGED]
    used = np.argsort(-np.bincount(some.indices), kind="stable")[:_MOST_SPARSE_COLUMNS]
    return [table.sparse_columns[at] for at in used], some[:, used].toarray()

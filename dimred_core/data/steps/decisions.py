"""What preparing tells the user about each choice that it made."""

from collections.abc import Mapping, Sequence

import numpy as np

from dimred_core.data.preparer import Preparer
from dimred_core.data.steps.choices import Choices
from dimred_core.data.steps.filling import MOST_DONORS, NEIGHBORS
from dimred_core.data.steps.rows import RowSelection
from dimred_core.data.steps.shaping import shaping_notes
from dimred_core.data.table import Table
from dimred_core.notes import Note, counted, info, listing, warning

MOSTLY_MISSING = 0.5  # of a row's inputs: past this, more of it is filled than known
EMPTY_ROWS = "with no value in any input"
INCOMPLETE_ROWS = "with a missing cell"

_TREATMENTS = {
    "median": "Each was filled with its column's median.",
    "mean": "Each was filled with its column's mean.",
    "drop": "Those rows were dropped.",
    "knn": f"Each was filled from the {NEIGHBORS} nearest rows.",
    "iterative": "Each was filled by regression on the rest of its row.",
    "pairwise": "They were left as gaps.",
}


def nothing_to_analyse(table: Table, choices: Choices) -> str:
    examples = (note for note in table.notes if note.code == "kept-as-text")
    reasons = " ".join(note.text for note in (*choices.notes, *examples))
    way_out = (
        "Choose the columns to analyse with columns."
        if any(column.kind == "number" for column in table.columns)
        else "Check the separator and the decimal mark, or name text columns as categorical."
    )
    return " ".join(f"There is no numeric column to analyse. {reasons} {way_out}".split())


def all_notes(
    table: Table,
    choices: Choices,
    constant: Sequence[str],
    preparer: Preparer,
    about_rows: Sequence[Note],
) -> tuple[Note, ...]:
    names, chosen = [column.name for column in preparer.numbers], choices.preparation
    shaped = shaping_notes(preparer.shaping, names, chosen.transform, chosen.winsorize)
    about_columns = _column_notes(choices, constant, preparer)
    return (*table.notes, *choices.notes, *about_columns, *about_rows, *shaped)


def set_aside_for_gaps(
    selection: RowSelection,
    gaps: Mapping[str, int],
    lacking: np.ndarray,
    missing: str | None,
    categories: Sequence[str],
) -> list[Note]:
    """`gaps` counts each input's missing cells, and `lacking` each row's."""
    some, every = lacking > 0, lacking == len(gaps)
    empty = int(np.count_nonzero(every & selection.kept))
    selection.keep(~every, EMPTY_ROWS)
    notes = _gap_notes(
        {name: count - empty for name, count in gaps.items()},
        int(np.count_nonzero(some & selection.kept)),
        int(np.count_nonzero(selection.kept)),
        missing,
        categories,
    )
    if missing == "drop":
        selection.keep(~some, INCOMPLETE_ROWS)
    if thin := int(np.count_nonzero((lacking > len(gaps) * MOSTLY_MISSING) & selection.kept)):
        text = f"Over half of the inputs are missing in {counted(thin, 'row')}."
        notes.append(warning("rows-mostly-missing", f"{text} Their scores are mostly guessed."))
    return notes


def _column_notes(choices: Choices, constant: Sequence[str], preparer: Preparer) -> list[Note]:
    notes = []
    if constant:
        notes.append(
            info(
                "constant-columns",
                f"Not analysed (constant or empty): {listing(constant, most=12)}.",
            )
        )
    by_codes: dict[tuple[float, ...], list[str]] = {}
    for name, codes in choices.codes.items():
        by_codes.setdefault(codes, []).append(name)
    for codes, names in by_codes.items():
        text = (
            f"Counted as missing: {listing(f'{code:g}' for code in codes)} in "
            f"{listing(names, most=12)}. To undo this, name the columns in keep_codes."
        )
        notes.append(info("missing-codes", text))
    if cells := sum(map(len, choices.blanks.values())):
        where = (f"row {row} of {name}" for name, rows in choices.blanks.items() for row in rows)
        notes.append(
            info(
                "cells-set-aside",
                f"You set aside {counted(cells, 'cell')} as missing: {listing(where)}.",
            )
        )
    if preparer.categories:
        names = [categories.column for categories in preparer.categories]
        how = ", with FAMD weights" if preparer.numbers else ""
        text = f"Analysed as categories{how}: {listing(names, most=12)}."
        notes.append(info("categories-weighted", text))
        if preparer.numbers and choices.preparation.scaling != "standard":
            text = "The weights of categories balance standardised numbers: use standard scaling."
            notes.append(warning("categories-unbalanced", text))
    return notes


def _gap_notes(
    gaps: Mapping[str, int],
    gappy_rows: int,
    rows: int,
    missing: str | None,
    categories: Sequence[str],
) -> list[Note]:
    if not gappy_rows:
        return []
    names = [name for name, count in gaps.items() if count]
    treatment = _TREATMENTS[missing or "median"]
    if missing != "drop" and (levelled := set(names) & set(categories)):
        for_numbers = f" For numbers: {treatment.lower()}" * (len(levelled) < len(names))
        treatment = f"A missing level counts as its category's average.{for_numbers}"
    text = (
        f"{counted(int(sum(gaps.values())), 'missing cell')} in {counted(gappy_rows, 'row')} "
        f"({listing(names, most=8)}). {treatment}"
    )
    if missing == "knn" and rows > MOST_DONORS:
        text += f" The neighbours come from a sample of {MOST_DONORS:,} rows."
    notes = [
        warning("missing-cells", text)
        if missing == "drop" and gappy_rows > rows / 4
        else info("missing-cells", text)
    ]
    if thin := [name for name in names if gaps[name] > rows / 2]:
        notes.append(
            warning(
                "mostly-missing", f"More than half of the cells are missing in {listing(thin)}."
            )
        )
    return notes

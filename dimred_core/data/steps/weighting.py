"""The weights that a preparation asks for, checked and put into words."""

import numpy as np
import pandas as pd

from dimred_core.data.reasons import Reason
from dimred_core.data.steps.rows import RowSelection
from dimred_core.data.table import Table
from dimred_core.data.weight_columns import is_named_as_count
from dimred_core.data.weights import Weights
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing, warning

NO_WEIGHT, ZERO_WEIGHT = "with no weight", "with a weight of 0"
_FEWEST_CASES = 2
_VERY_UNEVEN = 10  # rows to an effective case; surveys are seldom above 3
_WAY_OUT = "or set weight to none"


def set_aside_unweighted(table: Table, cells: pd.Series, selection: RowSelection) -> None:
    """Rows without a weight stand for nobody. Anything else that is no weight is refused."""
    name = str(cells.name)
    if table.matrix:
        raise DimredError(f"A {table.matrix} matrix has no rows to weight. Leave weight out.")
    if (column := table.by_name[name]).kind != "number":
        raise DimredError(column.doubt or _not_numbers(table, name))
    given = cells.to_numpy(float)
    if (negative := np.flatnonzero((given < 0) & selection.kept)).size:
        raise DimredError(
            f"A weight cannot be negative, and {name} is in {counted(len(negative), 'row')}. If "
            f"{given[negative[0]]:g} means missing, add {name}={given[negative[0]]:g} to "
            f"missing_codes. Otherwise mend the column, {_WAY_OUT}."
        )
    if selection.kept.any() and not (given[selection.kept] > 0).any():
        raise DimredError(f"No row has a weight above 0 in {name}. Name another, {_WAY_OUT}.")
    selection.keep(np.isfinite(given), NO_WEIGHT)
    selection.keep(given > 0, ZERO_WEIGHT)


def weights_of(cells: pd.Series, kind: str | None, rows: np.ndarray) -> Weights | None:
    """From a whole column, those of some rows. None if they would change nothing."""
    name, whole = str(cells.name), cells.to_numpy(float)
    are_whole = not (whole[np.isfinite(whole)] % 1).any()
    if kind == "frequency" and not are_whole:
        raise DimredError(
            f"Frequency weights are whole numbers, and {name} has fractions. Set weight_kind to "
            "survey."
        )
    # Survey weights can be whole too, and taking them as counts would invent millions of cases.
    is_frequency = kind == "frequency" if kind else are_whole and is_named_as_count(name)
    weights = Weights(name, whole[rows], is_frequency)
    if (weights.given == (1 if is_frequency else weights.given[0])).all():
        return None
    if weights.size < _FEWEST_CASES:
        raise DimredError(
            f"One row has nearly all of the weight in {name}, which leaves nothing to analyse. "
            f"Check its largest value, {_WAY_OUT}."
        )
    return weights


def weights_sentence(weights: Weights) -> str:
    rows, size = counted(len(weights.given), "row"), f"{weights.size:,.0f}"
    if weights.is_frequency:
        return f"Weighted by {weights.column}, taken as counts: {rows} stand for {size} cases."
    return (
        f"Weighted by {weights.column}, taken as survey weights: {rows} are as precise as {size} "
        "unweighted ones."
    )


def not_weighted(weights: Weights, what: str) -> Note:
    text = f"{what} does not use the weights in {weights.column}: each row counts once."
    return info("weights-not-used", text, weights.column)


def weight_notes(table: Table, weights: Weights | None, selection: RowSelection) -> list[Note]:
    notes = []
    lost = sum(selection.set_aside.get(reason, 0) for reason in (NO_WEIGHT, ZERO_WEIGHT))
    if lost > len(selection.kept) / 4:
        text = f"{counted(lost, 'row')} have no weight above 0, and are left out."
        notes.append(warning("rows-without-weight", f"{text} To use them, set weight to none."))
    if weights is None:
        return notes
    text = weights_sentence(weights)
    if others := [
        x.name for x in table.columns if x.why is Reason.WEIGHT and x.name != weights.column
    ]:
        text += f" To use another ({listing(others)}), name it as the weight."
    notes.append(info("weighted", text, weights.column))
    if not weights.is_frequency and len(weights.given) > _VERY_UNEVEN * weights.size:
        largest = weights.given.max() / weights.given.sum()
        text = f"The weights are very uneven (one row has {largest:.1%}), so few rows decide."
        notes.append(warning("weights-uneven", text, weights.column))
    return notes


def _not_numbers(table: Table, name: str) -> str:
    cells = table.frame[name].dropna().astype(str)
    words = cells[pd.to_numeric(cells, errors="coerce").isna()]
    example = f", such as {words.iloc[0]!r}" if len(words) else ""
    kind = "dates" if table.by_name[name].kind == "date" else "text"
    return f"Weights are numbers, and {name} holds {kind}{example}. Name another, {_WAY_OUT}."

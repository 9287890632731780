"""Runs of rows that share a value by which few others go: one person's, or one family's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dimred_core.data.reading import keys, naming
from dimred_core.data.reading.text_columns import Typed
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Column, Role

_MOST_TRIED = 60
_FEWEST_RUNS = 30
_RUNS_TO_A_VALUE = 2  # Two families may have one income, but most have their own.
_COMMONEST = 0.1  # of the rows. A value such as 0 makes runs by chance.
_EVEN_RISE = 0.99  # A sorted normal sample gives 0.98.
_LONGEST_NAMED = 10  # rows in the mean run of a text. Longer ones may be classes to find.


def with_unit_runs(columns: Sequence[Column], typed: Sequence[Typed]) -> list[Column]:
    """A column that numbers the runs is their unit. A trait is that only if rows are no series."""
    marked = list(columns)
    if any(column.why is Reason.UNIT for column in columns):
        return marked
    numbers = [x.values for x in typed[:_MOST_TRIED] if x.column.kind == "number"]
    for at, column in enumerate(columns[:_MOST_TRIED]):
        is_text = column.kind == "text" and column.role is Role.LABEL
        if not (is_text or keys.is_number_input(column)) or naming.is_named_as_kind(column.name):
            continue
        if (starts := _run_starts(typed[at])) is None or not _differ_within(starts, numbers):
            continue
        if is_text:
            if len(typed[at].values) <= _LONGEST_NAMED * len(starts):
                marked[at] = replace(column, why=Reason.TRAIT)
        elif keys.is_trait(values := typed[at].values, starts):
            marked[at] = replace(column, why=Reason.TRAIT)
        elif _number_runs(values[starts]) and (
            _are_dealt_out(values) or any(keys.is_trait(x, starts) for x in numbers)
        ):
            marked[at] = replace(column, role=Role.LABEL, why=Reason.UNIT)
    return marked


def _run_starts(item: Typed) -> np.ndarray | None:
    """None unless the runs are many, and far longer than chance would make them."""
    cells = item.series.array if item.column.kind == "text" else item.values
    for part in (cells[: keys.FIRST_ROWS], cells):
        is_start = np.append(True, part[1:] != part[:-1])
        if np.count_nonzero(is_start) > len(part) / keys.ROWS_TO_A_UNIT:
            return None
        counts, starts = pd.Series(part).value_counts(), np.flatnonzero(is_start)
        if len(starts) > _RUNS_TO_A_VALUE * len(counts):
            return None
    is_spread = len(counts) >= _FEWEST_RUNS and counts.max() <= _COMMONEST * len(cells)
    return starts if is_spread else None


def _differ_within(starts: np.ndarray, numbers: Sequence[np.ndarray]) -> bool:
    """Runs of equal rows are copies, which the audit reports."""
    if not numbers:
        return False
    changes = np.logical_or.reduce([np.abs(np.diff(values)) > 0 for values in numbers])
    return bool(np.delete(changes, starts[1:] - 1).mean() > 0.5)


def _are_dealt_out(values: np.ndarray) -> bool:
    """Hundreds of numbers that rise evenly down the file. A sorted measure bends at its tails."""
    is_long = np.count_nonzero(np.diff(values)) > keys.BEYOND_ANY_AGE
    return bool(is_long and np.corrcoef(values, np.arange(len(values)))[0, 1] > _EVEN_RISE)


def _number_runs(values: np.ndarray) -> bool:
    return not np.any(values % 1) and len(np.unique(values)) == len(values)

"""Columns that say whose a row is, or when, whatever they are called: their values show it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dimred_core.data.reading import naming
from dimred_core.data.reading.text_columns import Typed
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Column, Role

FEWEST_UNITS = 8  # Fewer are classes to compare, not a sample of units.
FEWEST_IN_A_SERIES = 20
ROWS_TO_A_UNIT = 1.5
# The coarsest first, each with its highest value.
DATE_PARTS = {"quarter": 4, "qtr": 4, "month": 12, "week": 53, "day": 31, "hour": 24, "minute": 59}

_LEADING = 3  # Keys come first.
FIRST_ROWS = 5_000  # These rule out most columns, which spares a long table the rest.
_MOST_TRIED = 12
_MOSTLY = 0.8
_FEWEST_EVEN_RUNS = 15
BEYOND_ANY_AGE = 120  # A table may be sorted by a measure, but few run from 1 to beyond this.
_ZIGZAG = 0.3  # Unrelated values change direction at two steps in three.
_LAG, _DRIFT = 4, 1.6  # A walk goes twice as far in four steps as in one, and noise no farther.
_ALIKE = 0.5  # the rank correlation of each row with the next


def with_keys(columns: Sequence[Column], typed: Sequence[Typed]) -> list[Column]:
    marked = [_as_time(x, item.values) for x, item in zip(columns, typed, strict=True)]
    numbers = list(possible_codes(marked, typed))
    for at in numbers:
        if _runs_by_unit(at, typed):
            marked[at] = replace(marked[at], role=Role.LABEL, why=Reason.UNIT)
        elif _are_codes(marked[at].name, typed[at].values):
            marked[at] = replace(marked[at], role=Role.LABEL, why=Reason.CATEGORY_CODES)
    coded = [at for at in numbers if naming.may_name_a_key(marked[at].name)]
    if crossing := crossing_time(marked, typed, coded):
        at, why = crossing
        role = Role.LABEL if marked[at].role is Role.INPUT else marked[at].role
        marked[at] = replace(marked[at], role=role, why=why)
    is_keyed = any(x.role is Role.DATE or x.why is Reason.UNIT for x in marked)
    counter = next((at for at, x in enumerate(marked) if x.why is Reason.COUNTER), None)
    if counter is not None and not is_keyed and _move_smoothly(marked, typed):
        marked[counter] = replace(marked[counter], role=Role.DATE, why=Reason.ORDER)
    return marked


def is_number_input(column: Column) -> bool:
    return column.role is Role.INPUT and column.kind == "number"


def _as_time(column: Column, values: np.ndarray) -> Column:
    if not is_number_input(column) or column.name.isdecimal():
        return column
    if _is_date_part(column, values):
        return replace(column, role=Role.DATE, why=Reason.DATE_PART)
    if naming.is_named_as_time(column.name) and recur_evenly(values, 3, FEWEST_UNITS):
        return replace(column, role=Role.DATE, why=Reason.SCHEDULE)
    return column


def recur_evenly(values: np.ndarray, fewest_values: int, fewest_times: int) -> bool:
    """As what was planned does, such as visits or blocks. What was measured does not."""
    counts = pd.Series(values).value_counts()
    if len(counts) < fewest_values or counts.max() < fewest_times:
        return False
    return bool(np.mean(counts >= counts.max() - max(1, counts.max() / 20)) >= _MOSTLY)


def _is_date_part(column: Column, values: np.ndarray) -> bool:
    highest = DATE_PARTS.get(column.name.lower())
    if highest is None:
        return False
    known = values[~np.isnan(values)]
    fits = known.min(initial=0) == 0 and 1 < known.max(initial=0) <= highest
    return bool(fits and not np.any(known % 1))


def _are_codes(name: str, values: np.ndarray) -> bool:
    """Two codes are as good as a yes and a no. More have an order that means nothing."""
    if naming.is_named_as_nominal(name) and pd.Series(values[:FIRST_ROWS]).nunique() > 2:
        return True
    return naming.is_named_as_numbered(name) and recur_evenly(values, 2, 3)


def possible_codes(columns: Sequence[Column], typed: Sequence[Typed]) -> Iterator[int]:
    """Inputs of whole numbers that come first, or have the name of a key."""
    start = next((at for at, x in enumerate(columns) if x.role is not Role.IDENTIFIER), 0)
    for at, column in enumerate(columns):
        if is_number_input(column) and (
            at < start + _LEADING or naming.may_name_a_key(column.name)
        ):
            first = typed[at].values[:FIRST_ROWS]
            if not (column.words or np.any(first % 1 > 0)):
                yield at


def _runs_by_unit(at: int, typed: Sequence[Typed]) -> bool:
    """Each value has one run of rows. A sorted measure has that too, so more is asked."""
    name, values = typed[at].column.name, typed[at].values
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    if not FEWEST_UNITS <= len(starts) <= len(values) / ROWS_TO_A_UNIT:
        return False
    seen = np.unique(values[starts])
    if len(seen) < len(starts):
        return False
    lengths = np.diff(starts, append=len(values))
    # Units are many and short. A file that is sorted by class has a few long runs.
    is_many = len(seen) >= max(_FEWEST_EVEN_RUNS, lengths.mean())
    is_even = is_many and np.bincount(lengths).max() >= _MOSTLY * len(seen)
    is_counted = seen[0] <= 1 and BEYOND_ANY_AGE < len(seen) >= _MOSTLY * seen[-1]
    others = (x.values for x in typed[:_MOST_TRIED] if x.column.kind == "number")
    is_likely = is_even or is_counted or naming.may_name_a_key(name)
    is_likely = is_likely and not naming.is_named_as_kind(name)
    return bool(is_likely or any(is_trait(x, starts) for x in others))


def is_trait(values: np.ndarray, starts: np.ndarray) -> bool:
    """Whether a column is the same within each run, and no smooth function of the run's number."""
    steps = np.diff(values)
    changes = np.flatnonzero(steps) + 1
    if len(changes) < len(starts) / 2 or not np.isin(changes, starts).all():
        return False
    return bool(np.mean(np.diff(np.sign(steps[changes - 1])) != 0) > _ZIGZAG)


def crossing_time(
    columns: Sequence[Column], typed: Sequence[Typed], coded: Sequence[int]
) -> tuple[int, Reason] | None:
    """The column that has at most one row for each of its values at each time, and most often one.

    With many values the table is a panel of units, and with few it is some series side by side.
    """
    dated = [at for at, x in enumerate(columns) if x.role is Role.DATE and x.kind != "text"]
    named = [at for at, x in enumerate(columns) if x.role in (Role.LABEL, Role.IDENTIFIER)]
    if not dated:
        return None
    times = pd.DataFrame({at: typed[at].values for at in dated[:_MOST_TRIED]})
    for at in list(dict.fromkeys([*coded, *named]))[:_MOST_TRIED]:
        keys = typed[at].series
        first = times.head(FIRST_ROWS).assign(key=keys.head(FIRST_ROWS))
        if first["key"].is_unique or first.duplicated().mean() > 0.01:
            continue
        count, moments = keys.nunique(), len(times) - times.duplicated().sum()
        is_grid = min(count, moments) > 1 and count * moments <= 2 * len(times)
        if not is_grid or moments > len(times) / ROWS_TO_A_UNIT:
            continue
        if times.assign(key=keys).duplicated().mean() <= 0.01:
            if FEWEST_UNITS <= count <= len(times) / ROWS_TO_A_UNIT:
                return at, Reason.UNIT
            if count < FEWEST_UNITS and moments >= FEWEST_IN_A_SERIES:
                return at, Reason.SERIES
    return None


def _move_smoothly(columns: Sequence[Column], typed: Sequence[Typed]) -> bool:
    """Whether most columns drift from row to row. Those of a file sorted by class only jump."""
    inputs = [at for at, x in enumerate(columns) if is_number_input(x)]
    inputs = inputs[:: 1 + len(inputs) // _MOST_TRIED]
    if len(inputs) < 2 or len(typed[0].values) < FEWEST_IN_A_SERIES:
        return False
    cells = pd.DataFrame({at: typed[at].values[:FIRST_ROWS] for at in inputs}, dtype=float)
    steps = cells.diff()
    near, far = steps.abs().median(), cells.diff(_LAG).abs().median()
    is_sorted = (steps.min() >= 0) | (steps.max() <= 0)
    ranks = cells.rank()
    is_alike = ranks.corrwith(ranks.shift()) >= _ALIKE + 1.5 / np.sqrt(len(cells))
    drifting = (near > 0) & (far >= _DRIFT * near) & is_alike
    return bool(drifting.mean() >= 0.5 and (drifting & ~is_sorted).sum() >= 2)

"""Numbers that lay out a study, and were not measured in it: its few firms, arms and dates."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dimred_core.data.reading import keys, naming
from dimred_core.data.reading.text_columns import Typed
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Column, Role

_ARMS = re.compile(r"trt|treat|treatment|arm|plan|inst|institution|statefips?|geo|zone|route")
_SERIALS = re.compile(
    r"flight|jersey|page"
    r"|(?:flight|jersey|shirt|train|route|pers|pat|subj|resp|int|case|line|rec|seq)"
    r" ?(?:no|nr|num|number)"
)
_FEWEST_CROSSED = 30  # Fewer values that each have a row at each time may be doses or ages.
_ROW_NAMES = {"rownames", "row names", "row name", "unnamed 0"}
_NAMES = {"name", "desc", "description", "title", "label", "meaning"}
_PAIRED = 0.95  # A few things share a name, or have changed theirs.
_YEARS = (1700, 2100)


def with_design(columns: Sequence[Column], typed: Sequence[Typed]) -> list[Column]:
    marked = [_by_name(x, item.values) for x, item in zip(columns, typed, strict=True)]
    for at, following in enumerate(typed[1:]):
        if keys.is_number_input(marked[at]) and _is_named_by(typed[at], following):
            marked[at] = replace(marked[at], role=Role.LABEL, why=Reason.CATEGORY_CODES)
    if not any(column.why in (Reason.UNIT, Reason.SERIES) for column in marked):
        crossing = keys.crossing_time(marked, typed, list(keys.possible_codes(marked, typed)))
        if crossing and typed[at := crossing[0]].series.nunique() >= _FEWEST_CROSSED:
            marked[at] = replace(marked[at], role=Role.LABEL, why=Reason.UNIT)
    return marked


def _is_named_by(codes: Typed, names: Typed) -> bool:
    """As a hospital's number is by the column of names that follows it, on row after row."""
    if names.column.kind != "text" or _NAMES.isdisjoint(naming.name_words(names.column.name)):
        return False
    pairs = pd.DataFrame({"code": codes.series, "name": names.series}).dropna()
    different = pairs.drop_duplicates()
    is_repeated = 2 < len(different) <= len(pairs) / keys.ROWS_TO_A_UNIT
    is_paired = different.nunique().min() >= _PAIRED * len(different)
    return bool(is_repeated and is_paired and not np.any(different["code"] % 1))


def _by_name(column: Column, values: np.ndarray) -> Column:
    if not keys.is_number_input(column) or column.words or column.name.isdecimal():
        return column
    name = " ".join(words := naming.name_words(column.name))
    if name in _ROW_NAMES:  # R's can be numbers such as 1978.1
        return replace(column, role=Role.IDENTIFIER, why=Reason.ROW_NAMES)
    is_dated, is_unit = naming.is_named_as_date(name), naming.is_named_as_unit(name)
    is_code = (len(words) > 1 and words[-1] == "code") or bool(_SERIALS.fullmatch(name))
    if not (is_dated or is_unit or is_code or _ARMS.fullmatch(name)):
        return column
    seen = np.unique(values[~np.isnan(values)])
    if len(seen) < 2:
        return column
    if is_dated:  # as 1947.01, or as 800102 in order
        is_year = _YEARS[0] <= seen[0] and seen[-1] <= _YEARS[1]
        is_date = is_year or (len(words) == 1 and bool(np.all(np.diff(values) >= 0)))
        return replace(column, role=Role.DATE, why=Reason.NUMBERED_DATE) if is_date else column
    # Two low numbers are as good as a yes and a no, and uneven steps are doses.
    is_flag = len(seen) == 2 and seen[-1] <= 2
    if is_flag or np.any(seen % 1):
        return column
    is_numbered = seen[0] == 1 and seen[-1] <= 2 * len(seen)
    if is_unit:  # "Household" may as well be its size, but sizes are not equally common.
        is_code = is_numbered and keys.recur_evenly(values, 3, 3)
    elif not is_code:
        is_code = is_numbered
    return replace(column, role=Role.LABEL, why=Reason.CATEGORY_CODES) if is_code else column

"""A first guess at what each column is for. Each guess carries its reason."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dimred_core.data.reading import naming
from dimred_core.data.reading.codes import ENOUGH_ITEMS, LONGEST_SCALE, Codes
from dimred_core.data.reading.naming import IDENTIFYING, name_words
from dimred_core.data.reading.options import Reading, Rule
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Column, Role

ROW_NAMES = "row name"
_COUNTING = {"idx", "index", "row", "rowid", "rownames", "no", "nr", "#", "key", "obs", "case",
             "s no", "sl no", "sr no", "sno", "seq", "seqn", "serial", "pid", "uid", "phone",
             "telephone", "level 0"}  # fmt: skip
# These name a row's owner or its place in an earlier table, so they may repeat.
_NAMING = {"subject", "subj", "participant", "respondent", "unnamed 0", "unnamed 0 1", ROW_NAMES}
_SURVEY_METADATA = {
    # Qualtrics, SurveyMonkey and LimeSurvey
    "startdate", "enddate", "status", "ipaddress", "progress", "durationinseconds", "finished",
    "recordeddate", "responseid", "recipientlastname", "recipientfirstname", "recipientemail",
    "externalreference", "locationlatitude", "locationlongitude", "distributionchannel",
    "userlanguage", "qrecaptchascore", "respondentid", "collectorid", "submitdate", "lastpage",
    "startlanguage", "seed", "datestamp", "interviewtime", "datesubmitted", "datestarted",
    "datelastaction", "totaltime",
}  # fmt: skip
_SURVEY_SIGNS = {"responseid", "collectorid", "lastpage", "durationinseconds"}
_TIMINGS = ("grouptime", "questiontime")
_LEAST_COUNTER_ROWS = 8
_LEAST_NUMBERED_ROWS, _FIRST_ROWS = 20, 1_000
_HARDLY_REPEATED, _MOSTLY_IN_TURN = 0.95, 0.8
_SIDE_BY_SIDE = 25  # pairs of numbers one apart, for each repeat
_LAST_YEAR = 2100
_LEAST_KNOWN = 0.25  # of an input's cells
_MOST_LOST, _FEWEST_LEFT = 0.15, 3  # of all inputs' values; inputs
REASONS_FROM_VALUES = (
    Reason.MOSTLY_MISSING,
    Reason.COUNTER,
    Reason.IDENTIFIER,
    Reason.CODES,
    Reason.PERIOD,
)


def number_role(
    column: Column, values: np.ndarray, low: float, high: float, reading: Reading
) -> Column:
    """Distinct whole numbers alone do not make an identifier: a population is a measure."""
    by_name = reading.follows(Rule.NAMED_NUMBERS)
    if by_name and low < high and _holds_periods(column.name, values):
        return replace(column, role=Role.DATE, why=Reason.PERIOD)
    if not (low < high and low.is_integer() and high.is_integer()):
        return column
    counts_rows = high - low == len(values) - 1 and len(values) >= _LEAST_COUNTER_ROWS
    if counts_rows and (np.abs(np.diff(values)) == 1).all():
        return replace(column, role=Role.IDENTIFIER, why=Reason.COUNTER)
    name = " ".join(name_words(column.name))
    coded = naming.is_named_as_code(column.name) or name in _NAMING
    is_registered = by_name and naming.is_named_as_registered(column.name)
    coded = coded or (is_registered and _are_serial_numbers(values))
    if (coded or name in _COUNTING) and not (values % 1 > 0).any():
        if len(np.unique(values)) == len(values):
            return replace(column, role=Role.IDENTIFIER, why=Reason.IDENTIFIER)
        if coded:
            return replace(column, role=Role.LABEL, why=Reason.CODES)
    if reading.follows(Rule.KEYS) and _number_the_rows(column.name, values):
        return replace(column, role=Role.IDENTIFIER, why=Reason.IDENTIFIER)
    return column


def _number_the_rows(name: str, values: np.ndarray) -> bool:
    """A counter with a few rows taken out, a code that only rises, or numbers handed out."""
    first = values[:_FIRST_ROWS]
    if len(np.unique(first, equal_nan=False)) < _HARDLY_REPEATED * len(first):
        return False
    known = values[~np.isnan(values)]
    if len(known) < _LEAST_NUMBERED_ROWS or (known % 1).any():
        return False
    is_named = naming.may_name_a_key(name)
    if ((steps := np.diff(known)) > 0).all():
        is_code = naming.ends_as_code(name) or (is_named and _are_serial_numbers(known))
        return bool(is_code or np.mean(steps == 1) >= _MOSTLY_IN_TURN)
    # A measure repeats about half as often as it differs by one. Ranks start from 1.
    if not (is_named or known.min() > len(known)):
        return False
    gaps = np.diff(np.sort(known))
    side_by_side, repeats = np.count_nonzero(gaps == 1), np.count_nonzero(gaps == 0)
    return bool(side_by_side >= _SIDE_BY_SIDE * (repeats or 1))


def _holds_periods(name: str, values: np.ndarray) -> bool:
    """Years, or months written as 202501, under a name that says so."""
    if not (naming.is_named_as_year(name) or naming.is_named_as_time(name)):
        return False
    values = values[~np.isnan(values) & ~np.isin(values, (0, -1, -9, -99, -999, 9998, 9999))]
    if not len(values):
        return False
    is_plain = name_words(name) in (["year"], ["yr"])
    if is_plain and values.min() >= 50 and values.max() <= 99:
        return not (values % 1).any()
    if np.isin(values % 100, range(1, 13)).all() and values.min() > 190_000:
        values = values // 100
    # The less the name says, the more the values must.
    first = 1000 if is_plain else 1700 if naming.is_named_as_year(name) else 1900
    return bool(first <= values.min() and values.max() <= _LAST_YEAR)


def _are_serial_numbers(values: np.ndarray) -> bool:
    """Numbers that were handed out have one length, or run from 1, or are even and never repeat."""
    seen = np.unique(values[~np.isnan(values)])
    low, high = seen[0], seen[-1]
    if low >= 10_000 and len(f"{low:.0f}") == len(f"{high:.0f}"):
        return True
    if len(seen) <= LONGEST_SCALE or low < 0:
        return False
    # Counts pile up at their low end.
    is_even = abs((np.nanmedian(values) - low) / (high - low) - 0.5) < 0.2
    is_run = high - low + 1 == len(seen) and low % 100 <= 1
    return bool(is_even and (is_run or len(seen) == len(values) or 1_000 <= low < high < 10_000))


def with_noes_counted(columns: Sequence[Column], are_counts: bool) -> list[Column]:
    """Among counts, or beside Yes, a column called No counts answers, and numbers no rows."""
    has_yes = any(x.name.lower() == "yes" and x.kind == "number" for x in columns)
    return [
        replace(x, role=Role.INPUT, why=None)
        if (has_yes or are_counts) and x.name.lower() == "no" and x.why is Reason.IDENTIFIER
        else x
        for x in columns
    ]


def known_share(values: np.ndarray) -> float:
    return 1 - np.count_nonzero(np.isnan(values)) / len(values) if values.dtype.kind == "f" else 1


def without_mostly_missing(columns: Sequence[Column], shares: Mapping[int, float]) -> list[Column]:
    """Filled and scaled, a column of a few values would weigh as much as a whole one.

    Where such columns hold much of the table, as when each person is asked a few of many questions,
    all stay. `shares` has the known share of each number column, by its position.
    """
    known = {at: share for at, share in shares.items() if columns[at].role is Role.INPUT}
    thin = {at: share for at, share in known.items() if 0 < share < _LEAST_KNOWN}
    is_little = sum(thin.values()) <= _MOST_LOST * sum(known.values())
    if not is_little or len(known) - len(thin) < _FEWEST_LEFT:
        return list(columns)
    return [
        replace(x, role=Role.IGNORED, why=Reason.MOSTLY_MISSING) if at in thin else x
        for at, x in enumerate(columns)
    ]


def nominal_role(column: Column, values: np.ndarray) -> Column:
    if column.role is not Role.INPUT or (values % 1 > 0).any():
        return column
    return replace(column, role=Role.LABEL, why=Reason.NOMINAL)


def role_by_kind(column: Column) -> Column:
    if column.kind == "date":
        return replace(column, role=Role.DATE)
    if column.kind == "number" or column.doubt or column.role is not Role.INPUT:
        return column
    if IDENTIFYING.intersection(name_words(column.name)[-1:]):
        return replace(column, role=Role.IDENTIFIER, why=Reason.IDENTIFIER)
    return replace(column, role=Role.LABEL)


def _survey_metadata(keys: set[str]) -> set[str]:
    if len(known := keys & _SURVEY_METADATA) >= 4 and keys & _SURVEY_SIGNS:
        return known | {key for key in keys if key.startswith(_TIMINGS)}
    redcap = {key for key in keys if key.startswith("redcap")}
    if redcap or "recordid" in keys:
        return redcap | {key for key in keys if key.endswith("complete")}
    return set()


def without_survey_metadata(columns: Sequence[Column]) -> list[Column]:
    keys = ["".join(name_words(column.name)) for column in columns]
    metadata = _survey_metadata(set(keys))
    return [
        replace(column, role=Role.IGNORED, why=Reason.SURVEY_METADATA)
        if key in metadata and column.role in (Role.INPUT, Role.LABEL)
        else column
        for column, key in zip(columns, keys, strict=True)
    ]


def with_missing_codes(columns: Sequence[Column], found: Sequence[Codes]) -> list[Column]:
    """A 9 beside answers from 1 to 5 is taken as missing only where several items agree."""
    items = [codes for codes in found if codes.is_item]
    agreeing = Counter(code for codes in items for code in codes.likely)
    shared = {code for code in agreeing if agreeing[code] >= max(ENOUGH_ITEMS, len(items) / 3)}
    marked = []
    for column, codes in zip(columns, found, strict=True):
        if codes != Codes() and column.role not in (Role.IDENTIFIER, Role.DATE):
            clear = {*codes.clear, *(shared.intersection(codes.likely) if codes.is_item else ())}
            column = replace(
                column,
                missing_codes=tuple(sorted(clear)),
                possible_codes=tuple(code for code in codes.likely if code not in clear),
                is_item=codes.is_item,
            )
        marked.append(column)
    return marked

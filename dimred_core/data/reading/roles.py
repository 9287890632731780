"""A first guess at what each column is for. Each guess carries its reason."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dimred_core.data.reading.codes import ENOUGH_ITEMS, Codes
from dimred_core.data.table import Column, Role

ROW_NAMES = "row name"
_IDENTIFYING = {"id", "uuid", "guid", "identifier", "sku", "isbn"}
_CODED = {"zip", "zipcode", "postcode", "postal", "plz", "fips", "ssn"}
_NUMBERING = {"no", "nr", "number", "num", "code", "key"}
_COUNTING = {"idx", "index", "row", "rowid", "rownames", "no", "nr", "#", "key", "obs", "case",
             "s no", "sl no", "sr no", "sno", "seq", "seqn", "serial", "pid", "uid", "phone",
             "telephone", "level 0"}  # fmt: skip
# These name a row's owner or its place in an earlier table, so they may repeat.
_NAMING = {"subject", "subj", "participant", "respondent", "unnamed 0", "unnamed 0 1", ROW_NAMES}
_NUMBERED_THINGS = {"account", "case", "customer", "employee", "invoice", "order", "participant",
                    "patient", "phone", "record", "respondent", "row", "serial", "subject", "area",
                    "product", "student", "sample", "country", "item", "cust", "emp", "acct", "hh",
                    "household", "person", "member", "client", "subj", "resp", "roll"}  # fmt: skip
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
REASONS_FROM_VALUES = _COUNTER, _IDENTIFIER, _CODES = (
    "a row counter",
    "an identifier",
    "codes, not amounts",
)


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_named_as_code(name: str) -> bool:
    words = name_words(name) or [""]
    joined = words[-1].removesuffix("id") in _NUMBERED_THINGS | {"user"} and words[-1].endswith(
        "id"
    )
    numbered = len(words) == 2 and words[0] in _NUMBERED_THINGS and words[1] in _NUMBERING
    leading = words[0] == "id" and len(words) > 1 and not words[-1].isdecimal()
    return bool(words[-1] in _IDENTIFYING or leading or _CODED & set(words) or numbered or joined)


def is_named_as_date(name: str) -> bool:
    return bool({"date", "datetime", "timestamp", "datum", "fecha"} & set(name_words(name)))


def number_role(column: Column, values: np.ndarray, low: float, high: float) -> Column:
    """Distinct whole numbers alone do not make an identifier: a population is a measure."""
    if not (low < high and low.is_integer() and high.is_integer()):
        return column
    counts_rows = high - low == len(values) - 1 and len(values) >= _LEAST_COUNTER_ROWS
    if counts_rows and (np.abs(np.diff(values)) == 1).all():
        return replace(column, role=Role.IDENTIFIER, reason=_COUNTER)
    name = " ".join(name_words(column.name))
    coded = is_named_as_code(column.name) or name in _NAMING
    if (coded or name in _COUNTING) and not (values % 1 > 0).any():
        if len(np.unique(values)) == len(values):
            return replace(column, role=Role.IDENTIFIER, reason=_IDENTIFIER)
        if coded:
            return replace(column, role=Role.LABEL, reason=_CODES)
    return column


def role_by_kind(column: Column) -> Column:
    if column.kind == "date":
        return replace(column, role=Role.DATE)
    if column.kind == "number" or column.doubt or column.role is not Role.INPUT:
        return column
    if _IDENTIFYING.intersection(name_words(column.name)[-1:]):
        return replace(column, role=Role.IDENTIFIER, reason=_IDENTIFIER)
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
        replace(column, role=Role.IGNORED, reason="the survey tool's metadata")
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

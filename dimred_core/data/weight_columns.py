"""Which columns hold weights. A plain "weight" is usually kilograms, so its values must speak."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.identity import MOST_CATEGORIES
from dimred_core.data.reading.codes import LONGEST_SCALE
from dimred_core.data.reading.naming import name_words
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Column, Role, Table

_WEIGHT = r"(?:weights?|weighting|wei?ght|wgh?t|wts?|gewicht(?:ung)?|poids|peso|pond(?:eration)?)"
_OF_SAMPLING = (
    r"(?:survey|svy|sampling|design|post ?strat\w*|rak(?:e|ed|ing)|rim|analysis|calibrat(?:ed|ion)"
    r"|non ?response|expansion|grossing|probability|propensity|respondent|cross ?sectional"
    r"|longitudinal|pop(?:ulation)?|freq(?:uency)?|household|hh)"
)
# As the large surveys spell them: ESS, GSS, IPUMS, ACS, CPS, NHANES, BRFSS, PISA, TIMSS and Stata.
_KNOWN = (
    r"anweight|pspwght|[dpf]weight|wtss(?:all|nr|ps|nrps)?|perwt|perweight|asecwt|wtfinl|pwgtp|wgtp"
    r"|fnlwgt|wtmec\w*yr|wtint\w*yr|llcpwt|w fstuwt|totwgt|sampwt|sampweight|ipw|iptw"
)
_PLAINLY = re.compile(
    rf"\b(?:{_OF_SAMPLING} ?{_WEIGHT}|{_WEIGHT} ?{_OF_SAMPLING})\b|^(?:{_KNOWN})$"
)
_DESCRIBED = re.compile(r"\b(?:survey|sampling|design|post ?stratification|analysis) weight\b")
_PERHAPS = re.compile(
    rf"(?:(?:samples?|final|case|person|row|obs|main|norm\w*) ?)?{_WEIGHT}(?: (?:w|wave ?)?\d+)?|w"
)
_REPLICATES = re.compile(rf"(?:(?:rep|replicate|brr|jk) ?{_WEIGHT}p?|p?wgtp|w fsturwt) ?\d+")
_COUNTS = re.compile(r"(?:freq|frequency|counts?|n|cases|anzahl|effectif|f)(?: ?weights?)?")
# How the sample was drawn, which a weighted survey lists beside its answers.
_DESIGN = re.compile(r"(?i)_?(?:v|sdmv)?(?:psu|stra|strat|strata|stratum)|_?ststr|prob|fpc|idno")
# A quick test that all of those pass, which spares a wide table the rest.
_WORTH_A_LOOK = re.compile(r"(?i)w|poids|peso|pond|freq|count|cases|anzahl|effectif|^\W*[nf]\W*$")
# The European Social Survey has four, and these two correct for most.
_PREFERRED = ("anweight", "pspwght")
_FEWEST_ROWS = 50  # for a mean of 1 to be no accident
_ROWS_OF_A_SURVEY = 1_000
_BODY_WEIGHTS = (20, 400)  # a median in kilograms or pounds


def with_weights(columns: Sequence[Column], cells: Sequence[Any]) -> list[Column]:
    """The columns, with those that hold weights kept out of the inputs. `cells` are by column."""
    inputs = [at for at, x in enumerate(columns) if x.role is Role.INPUT and x.kind == "number"]
    marked = list(columns)
    if len(columns) < 2 or len(inputs) == len(cells[0]):  # A square of numbers may be a matrix.
        return marked
    are_ratings = sum(columns[at].is_item for at in inputs) >= 2 * len(inputs) / 3
    for at in inputs:
        column = columns[at]
        if not (_WORTH_A_LOOK.search(column.name) or column.description):
            continue
        name = _spaced(column.name)
        is_replicate = _REPLICATES.fullmatch(name)
        is_weight = (
            _PLAINLY.search(name)
            or _DESCRIBED.search(_spaced(column.description))
            or (_PERHAPS.fullmatch(name) and _look_like_weights(cells[at], column, are_ratings))
            or (_COUNTS.fullmatch(name) and _counts_patterns(at, inputs, columns, cells))
        )
        if is_replicate or is_weight:
            marked[at] = _set_apart(
                column, Reason.REPLICATE_WEIGHT if is_replicate else Reason.WEIGHT
            )
    if usual_weight(marked):
        for at in (at for at in inputs if _DESIGN.fullmatch(columns[at].name)):
            marked[at] = replace(columns[at], role=Role.IGNORED, why=Reason.SURVEY_DESIGN)
    return marked


def usual_weight(columns: Sequence[Column]) -> str | None:
    """Of the columns that were read as weights, the one to use unasked."""
    names = [column.name for column in columns if column.why is Reason.WEIGHT]
    preferred = (name for wanted in _PREFERRED for name in names if name.lower() == wanted)
    return next(preferred, names[0] if names else None)


def may_be_weight(column: Column, table: Table) -> bool:
    """Plainly named, and more uneven than one kind of body is. Parcels and animals can be too."""
    name = column.name
    if len(table.frame) < _ROWS_OF_A_SURVEY or column.unit or not _WORTH_A_LOOK.search(name):
        return False
    if name not in table.by_name or not _PERHAPS.fullmatch(_spaced(name)):
        return False
    low, high = table.frame[name].quantile([0.02, 0.98])
    return bool(low >= 0 and high > 5 * low)


def is_named_as_count(name: str) -> bool:
    return bool(_COUNTS.fullmatch(_spaced(name)))


def _set_apart(column: Column, why: Reason) -> Column:
    codes = tuple(code for code in column.missing_codes if code < 0)
    return replace(
        column,
        role=Role.IGNORED,
        why=why,
        missing_codes=codes,
        possible_codes=(),
        is_item=False,
    )


def _spaced(text: str) -> str:
    return " ".join(name_words(text))


def _look_like_weights(values: np.ndarray, column: Column, beside_ratings: bool) -> bool:
    """Scaled to a mean of 1, or in a questionnaire and far more uneven than bodies are."""
    values = values[values > 0]
    if len(values) < _FEWEST_ROWS or column.unit or column.is_item:  # A product's may be rated.
        return False
    if abs(values.mean() - 1) < 0.03 and (values % 1).any():
        return True
    low, middle, high = np.quantile(values, [0.02, 0.5, 0.98])
    return beside_ratings and high > 3 * low and not _BODY_WEIGHTS[0] < middle < _BODY_WEIGHTS[1]


def _counts_patterns(
    at: int, inputs: list[int], columns: Sequence[Column], cells: Sequence[Any]
) -> bool:
    """A line for each pattern of answers, and how many gave it. Single cases would repeat."""
    counts, others = cells[at], [x for x in inputs if x != at]
    levels = _levels_of_patterns(counts, others, columns, cells)
    if not others:  # as in R's `as.data.frame(table(...))`
        return len(levels) >= 2 and levels.max() <= min(MOST_CATEGORIES, len(counts) / 2)
    if len(levels) < 3 or levels.max() > LONGEST_SCALE:
        return False
    pairs = len(counts) * (len(counts) - 1) / 2
    return bool(np.log(pairs / 5) > np.log(np.maximum(levels, 1)).sum())


def _levels_of_patterns(
    counts: np.ndarray, others: list[int], columns: Sequence[Column], cells: Sequence[Any]
) -> np.ndarray:
    """Of the labels and `others` that vary. None unless each pattern has one line, and a count."""
    if (counts % 1 != 0).any() or counts.min() < 0:
        return np.empty(0)
    labels = [x for x, column in enumerate(columns) if column.role is Role.LABEL]
    patterns = pd.DataFrame({x: cells[x] for x in others + labels})
    levels = patterns.nunique().to_numpy(float)
    return np.empty(0) if patterns.duplicated().any() else levels[levels > 1]

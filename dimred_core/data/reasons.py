"""Why a column's role is not the obvious one."""

from enum import StrEnum
from typing import Self

from dimred_core.stored import stored


@stored("reason")
class Reason(StrEnum):
    """A code that never changes, and the words to show. They are handed over, so quote no cell."""

    words: str

    def __new__(cls, code: str, words: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.words = code, words or code
        return member

    # From the file's format or layout.
    ROW_NAMES = "row names"
    CATEGORIES = "categories"
    BESIDE_VECTORS = "describes the vectors"
    BESIDE_CELLS = "describes the cells"
    BESIDE_TABLE = "beside the table"
    PARTITION = "partition", "names the parts of the folder"
    LONG_KEY = "long key", "names the rows"
    NOMINAL = "declared nominal"
    SURVEY_METADATA = "survey metadata", "the survey tool's metadata"

    # Why text was not read as numbers or dates.
    DIGITS = "digits", "digits stored as text"
    LEADING_ZEROS = "leading zeros", "codes with leading zeros"
    LONG_CODES = "long codes"
    MIXED = "mixed", "numbers mixed with text"
    OFF_SCALE = "off scale", "answers that are not on a known scale"
    CUT_VECTORS = "cut vectors", "vectors cut short by ..."
    DAY_OR_MONTH = "day or month", "dates that could be day-first or month-first; set dates"

    # Why numbers are no measurements.
    COUNTER = "counter", "a row counter"
    IDENTIFIER = "identifier", "an identifier"
    CODES = "codes", "codes, not amounts"
    CATEGORY_CODES = "category codes", "codes of categories"
    PERIOD = "period", "a year or month"
    NUMBERED_DATE = "numbered date", "a date written as a number"
    DATE_PART = "date part", "part of a date"
    SCHEDULE = "schedule", "the times of a schedule"
    ORDER = "order", "the order of a series"
    UNIT = "unit", "names a row's unit"
    SERIES = "series", "names one of several series"
    WEIGHT = "weight", "a weight"
    REPLICATE_WEIGHT = "replicate weight", "a replicate weight"
    SURVEY_DESIGN = "survey design", "the survey's design"
    MOSTLY_MISSING = "mostly missing", "over three quarters missing"

    # Of a column that keeps its role.
    TRAIT = "trait", "the same through each run of rows"

"""What the user can say about a file, for when it does not say it itself."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from dimred_core.errors import DimredError
from dimred_core.parameters import Settings, refuse_unknown, setting
from dimred_core.stored import stored

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
MARKS = {"point": ".", "comma": ","}


class Rule(StrEnum):
    """A way of reading that changes rows, cells or roles, and that the user can turn off."""

    BOUNDS = "bounds"
    CHECKED_TOTALS = "checked-totals"
    DATE_NAMES = "date-names"
    DESIGN = "design"
    HEADER_LINES = "header-lines"
    JOURNAL = "journal"
    JSON_NAMES = "json-names"
    KEYS = "keys"
    LABEL_ORDER = "label-order"
    LARGEST_SHEET = "largest-sheet"
    MAGNITUDES = "magnitudes"
    MOSTLY_MISSING = "mostly-missing"
    NAMED_NUMBERS = "named-numbers"
    SERIAL_DATES = "serial-dates"
    SPELLINGS = "spellings"
    TIMES = "times"
    TOTALS = "totals"
    UNIT_RUNS = "unit-runs"
    WEIGHTS = "weights"
    WORDY_ROWS = "wordy-rows"


# Turning this off drops rows, which nobody means by "all".
_OFF_ONLY_BY_NAME = {Rule.CHECKED_TOTALS}


def to_undo(rule: Rule) -> str:
    return f"To undo this, name {rule} in rules_off."


@stored("reading")
@dataclass(frozen=True)
class Reading(Settings):
    sheet: str | None = setting(
        None,
        label="Sheet",
        help="The sheet of a workbook: its name, or its number from 1. For AnnData, genes or an "
        "entry of obsm.",
    )
    input: str | None = setting(
        None,
        label="The table holds",
        help="By default, a square table whose rows carry its column names is read as a matrix.",
        choices={
            "rows": "Rows of measurements",
            "counts": "Counts: a cross-table, or rows of counts",
            "dissimilarity": "Distances (larger is farther)",
            "similarity": "Similarities (larger is closer)",
            "correlation": "Correlations",
        },
    )
    n: int | None = setting(
        None,
        label="Rows behind the correlations",
        help="How many rows a correlation matrix was computed from.",
        low=3,
    )
    transpose: bool = setting(
        False,
        label="Transpose",
        help="The columns are the things to be placed, and the rows what was measured in them.",
    )
    long: tuple[str, ...] = setting(
        (),
        label="Long table",
        help="ID,NAME,VALUE: a line is one measurement, so make the table wide. Recognised by "
        "default; none turns that off.",
    )
    header: int | None = setting(
        None,
        label="Header line",
        help="The line with the column names, counting from 1. 0 means that there is none.",
        low=0,
        advanced=True,
    )
    separator: str | None = setting(
        None,
        label="Separator",
        help="What stands between the fields of a text file.",
        choices={name: name.capitalize() for name in SEPARATORS},
        advanced=True,
    )
    decimal: str | None = setting(
        None,
        label="Decimal mark",
        help="Settles whether 1,286 is a little over one or over a thousand.",
        choices={"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
        advanced=True,
    )
    dates: str | None = setting(
        None,
        label="Dates",
        help="Settles whether 01/02/2025 is in February or in January.",
        choices={"day-first": "Day first", "month-first": "Month first"},
        advanced=True,
    )
    encoding: str | None = setting(
        None,
        label="Encoding",
        help="The character set of a text file, such as utf-8, cp1252 or shift_jis.",
        advanced=True,
    )
    all_genes: bool = setting(
        False,
        label="Keep all genes",
        help="For AnnData that a fitted model is to place: keep every gene, and fit no components.",
        advanced=True,
    )
    rules_off: tuple[str, ...] = setting(
        (),
        label="Rules turned off",
        help=f"Ways of reading that do not suit this file: {', '.join(Rule)}, or all.",
        advanced=True,
    )

    def __post_init__(self) -> None:
        for name, signs in (("separator", SEPARATORS), ("decimal", MARKS)):
            words = {sign: word for word, sign in signs.items()} | {"\\t": "tab"}
            object.__setattr__(self, name, words.get(getattr(self, name), getattr(self, name)))
        super().__post_init__()
        rules = [
            x.strip().lower() for entry in self.rules_off for x in entry.split(",") if x.strip()
        ]
        if unknown := [rule for rule in rules if rule not in (*Rule, "all")]:
            raise DimredError(
                f"There is no rule called {unknown[0]!r}. The rules are {', '.join(Rule)}."
            )
        object.__setattr__(self, "rules_off", tuple(dict.fromkeys(rules)))

    def for_new_rows(self, **given: Any) -> "Reading":
        """New rows are given the meaning that these had. How their file is written is their own."""
        meaning = {"transpose": self.transpose, "long": self.long, "rules_off": self.rules_off}
        meaning["all_genes"] = True
        refuse_unknown(given, self.parameters())
        return self.pick(meaning | given)

    def follows(self, rule: Rule) -> bool:
        is_off_with_all = "all" in self.rules_off and rule not in _OFF_ONLY_BY_NAME
        return not (is_off_with_all or rule in self.rules_off)

    @property
    def stated_rows(self) -> str:
        """What the user has said that the rows hold, if anything."""
        return self.input if self.input in ("rows", "counts") else ""

    @property
    def keeps_lines(self) -> bool:
        return [entry.strip().lower() for entry in self.long] == ["none"]

    @property
    def reshapes(self) -> bool:
        return self.transpose or (bool(self.long) and not self.keeps_lines)

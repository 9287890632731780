"""What the user can say about a file, for when it does not say it itself."""

from dataclasses import dataclass

from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": " "}
MARKS = {"point": ".", "comma": ","}


@stored("reading")
@dataclass(frozen=True)
class Reading(Settings):
    sheet: str | None = setting(
        None, label="Sheet", help="The sheet of a workbook: its name, or its number from 1."
    )
    input: str | None = setting(
        None,
        label="The table holds",
        help="By default, a square table whose rows carry its column names is read as a matrix.",
        choices={
            "rows": "Rows of measurements",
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

    def __post_init__(self) -> None:
        for name, signs in (("separator", SEPARATORS), ("decimal", MARKS)):
            words = {sign: word for word, sign in signs.items()} | {"\\t": "tab"}
            object.__setattr__(self, name, words.get(getattr(self, name), getattr(self, name)))
        super().__post_init__()

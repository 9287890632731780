"""The user's choices about which rows and columns are analysed, and how."""

from dataclasses import dataclass

from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored


@stored("preparation")
@dataclass(frozen=True)
class Preparation(Settings):
    scaling: str = setting(
        "auto",
        label="Scaling",
        help="Puts columns on one footing, so that units do not decide the picture. Automatic is "
        "standard, but divides counts by their row's total and leaves embeddings alone.",
        choices={
            "auto": "Automatic",
            "standard": "Standard",
            "robust": "Robust",
            "minmax": "Min-max",
            "none": "None",
            "counts": "Counts, by row total",
        },
    )
    missing: str | None = setting(
        None,
        label="Missing cells",
        help="By default the median fills them, or they stay as gaps for methods that allow it.",
        choices={
            "median": "Fill with the median",
            "mean": "Fill with the mean",
            "drop": "Drop the row",
            "knn": "Fill from nearest neighbours",
            "iterative": "Fill by regression",
            "pairwise": "Leave as gaps",
        },
    )
    columns: tuple[str, ...] = setting(
        (), label="Columns", help="Analyse only these columns. first:last names a run of them."
    )
    exclude: tuple[str, ...] = setting((), label="Exclude", help="Leave these columns out.")
    text: str | None = setting(
        None,
        label="Text",
        help="A column of free text to analyse in place of the others. Recognised by default if "
        "there is nothing else; none ignores all text.",
    )
    text_model: str | None = setting(
        None,
        label="Sentence model",
        help="Compare texts by meaning, and not by their words: a folder, or a model on the hub "
        "such as Xenova/all-MiniLM-L6-v2, which is then downloaded. It needs the text extra.",
    )
    label: str | None = setting(None, label="Label", help="Describes rows; never an input.")
    target: str | None = setting(
        None, label="Target", help="The outcome to predict; never an input."
    )
    weight: str | None = setting(
        None,
        label="Weight",
        help="Survey or frequency weights. Recognised by default; none turns that off.",
    )
    weight_kind: str | None = setting(
        None,
        label="Kind of weight",
        help="Counts add cases, and survey weights do not. By default, whole numbers under a name "
        "such as freq or n are counts.",
        choices={"survey": "Survey weights", "frequency": "Counts of cases"},
        advanced=True,
    )
    factor_items: str = setting(
        "ratings",
        label="Items of factors",
        help="Where most columns are ratings, factors leave out the rest, such as age.",
        choices={"ratings": "Only the ratings", "all": "Every input"},
        advanced=True,
    )
    sample: int | None = setting(
        None, label="Sample", help="Use a fixed random sample of at most this many rows.", low=2
    )
    protected: tuple[str, ...] = setting(
        (), label="Protected", help="Attributes such as sex or age: never inputs."
    )
    roles: tuple[str, ...] = setting(
        (),
        label="Roles",
        help="column=role, with input, label, identifier, date, target, protected or ignored.",
        advanced=True,
    )
    categorical: tuple[str, ...] = setting(
        (),
        label="Categorical inputs",
        help="Analyse these columns as categories, each weighted to count like a number (FAMD).",
    )
    transform: str = setting(
        "none",
        label="Transform",
        help="Draws in long tails before scaling. A column with negative values has no log.",
        choices={"none": "None", "log": "Log", "power": "Power (Yeo-Johnson)"},
    )
    winsorize: float = setting(
        0.0,
        label="Winsorise (% in each tail)",
        help="Pulls each column's most extreme values in to this percentile.",
        low=0,
        high=25,
        slider=(0.0, 10.0, 0.5),
    )
    where: str | None = setting(
        None,
        label="Row filter",
        help="Analyse only the rows that match, as in: age >= 18 and region in (North, South)",
    )
    drop_repeats: bool = setting(
        False, label="Drop repeated rows", help="Keep the first of rows with equal inputs."
    )
    drop_copies: bool = setting(
        False,
        label="Drop copied rows",
        help="Keep the first of rows that are equal in every column, identifiers aside.",
    )
    drop_rows: tuple[str, ...] = setting(
        (),
        label="Rows set aside",
        help="Row numbers to leave out, counting from 0.",
        advanced=True,
        by_row=True,
    )
    only_rows: str | None = setting(
        None,
        label="Only these rows",
        help="Row numbers to keep, counting from 0, as in 3-20 25.",
        advanced=True,
        by_row=True,
    )
    blank_cells: tuple[str, ...] = setting(
        (),
        label="Cells set aside",
        help="row:column, for single cells to treat as missing.",
        advanced=True,
        by_row=True,
    )
    missing_codes: tuple[str, ...] = setting(
        (),
        label="Missing codes",
        help="More numbers that mean missing: 9 for every input, or column=9 for one column.",
        advanced=True,
    )
    keep_codes: tuple[str, ...] = setting(
        (),
        label="Keep codes",
        help="Columns in which codes such as 99 are real numbers, or all.",
        advanced=True,
    )

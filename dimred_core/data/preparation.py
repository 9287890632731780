"""The user's choices about which rows and columns are analysed, and how."""

from dataclasses import dataclass

from dimred_core.parameters import Settings, setting


@dataclass(frozen=True)
class Preparation(Settings):
    scaling: str = setting(
        "standard",
        label="Scaling",
        help="Puts columns on one footing, so that units do not decide the picture.",
        choices={"standard": "Standard", "robust": "Robust", "minmax": "Min-max", "none": "None"},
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
    columns: tuple[str, ...] = setting((), label="Columns", help="Analyse only these columns.")
    exclude: tuple[str, ...] = setting((), label="Exclude", help="Leave these columns out.")
    label: str | None = setting(None, label="Label", help="Describes rows; never an input.")
    target: str | None = setting(
        None, label="Target", help="The outcome to predict; never an input."
    )
    sample: int | None = setting(
        None, label="Sample", help="Use a fixed random sample of at most this many rows.", low=2
    )

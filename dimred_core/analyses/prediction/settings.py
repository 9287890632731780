"""The user's choices about the model and its folds."""

from dataclasses import dataclass

from dimred_core.analyses.method_choice import method_setting
from dimred_core.data.dependence import RowSettings
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored


@stored("prediction")
@dataclass(frozen=True)
class PredictionChoices(Settings):
    predict_with: str | None = method_setting(
        "Reduce to", "What the model is given in place of the columns: by default, components."
    )
    predictor: str = setting(
        "linear",
        label="Model",
        help="Boosted trees can follow curves and interactions, and take longer.",
        choices={"linear": "Linear", "boosted": "Boosted trees"},
    )
    plus_columns: tuple[str, ...] = setting(
        (), label="Also give the model", help="Columns used as they are, beside the reduced ones."
    )
    folds: int = setting(
        5,
        label="Folds",
        help="How many times a model is fitted and then tested on rows that it has not seen.",
        low=2,
        high=20,
        slider=(2, 10, 1),
        advanced=True,
    )
    target_kind: str = setting(
        "auto",
        label="The target holds",
        help="By default, text and up to ten whole numbers are classes, unless they are a score.",
        choices={"auto": "Decide from the data", "classes": "Classes", "number": "An amount"},
        advanced=True,
    )
    fold_seed: int = setting(
        0,
        label="Seed of the folds",
        help="Another seed deals the rows into other folds.",
        low=0,
        advanced=True,
    )


@dataclass(frozen=True)
class PredictionSettings(PredictionChoices, RowSettings):
    """With the columns that the folds go by, whether those were named or recognised."""

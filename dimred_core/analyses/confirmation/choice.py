"""From the user's choices to the model to test, and the rows that may fairly test it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.suggestion import halves, scales_by_name, suggest_model
from dimred_core.analyses.confirmation.syntax import write_model
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.fitting import fit_method
from dimred_core.notes import Note, info, listing
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

Origin = Literal["theory", "other rows", "same rows"]  # what suggested a model


@stored("model-source")
@dataclass(frozen=True)
class ModelSource(Settings):
    model_from: str | None = setting(
        None,
        label="Model",
        help="A model from theory can be tested on every row. One from the data cannot. By default "
        "it is the typed model, or else the explored one.",
        choices={"explored": "As explored", "assigned": "Assign items", "typed": "lavaan syntax"},
    )
    split: bool = setting(
        True,
        label="Split the sample",
        help="One half suggests the model and the other tests it. Rows cannot do both.",
    )
    held_out: bool = setting(
        False,
        label="Held-out half only",
        help="For a model that was edited from the one that the other half suggested.",
    )
    assigned: str | None = setting(
        None, label="Assigned model", help="By default, the scales that the columns' names spell."
    )


@dataclass(frozen=True, eq=False)
class ChosenModel:
    settings: CfaSettings
    within: np.ndarray | None  # the rows to test on, if not all
    origin: Origin
    notes: tuple[Note, ...] = ()


@stage
def choose_model(
    prepared: Prepared,
    choice: ModelSource,
    settings: CfaSettings,
    explored: EfaSettings,
    names: tuple[str, ...] = (),
) -> ChosenModel:
    """`settings.model` is the typed model, and `names` are those of the explored factors."""
    if choice.model_from in (None, "explored"):
        found = suggest_model(prepared, explored, choice.split)
        model = found.model(FactorTables.of(fit_method(prepared, "efa", explored), names).names)
        unused = info(
            "items-unused", f"In no factor, and so not in the model: {listing(found.unused)}."
        )
        return ChosenModel(
            replace(settings, model=model),
            found.held_out,
            "same rows" if found.held_out is None else "other rows",
            (unused,) if found.unused else (),
        )
    if choice.model_from == "assigned":
        by_name = choice.assigned is None
        model = write_model(scales_by_name(prepared)) if by_name else str(choice.assigned)
        settings = replace(settings, model=model)
    if choice.held_out and not prepared.matrix:
        return ChosenModel(settings, halves(prepared, explored.seed)[1], "other rows")
    return ChosenModel(settings, None, "theory")

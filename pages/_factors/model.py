"""Where the model to test comes from: the exploratory result, an assignment, or typed syntax."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import streamlit as st

from dimred_core.data.prepare import Prepared
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.result import Result
from dimred_core.notes import Note
from dimred_core.parameters import Settings, setting
from dimred_core.report.findings.cfa import Origin, unused_notes
from dimred_core.validation.cfa.confirmation import CfaSettings
from dimred_core.validation.cfa.suggestion import halves, scales_by_name, suggest_model
from dimred_core.validation.cfa.syntax import EXAMPLE, write_model
from pages._factors.items import number_columns
from pages._ui import controls, jobs, state

STEPS = EXPLORE, CONFIRM, COMPARE = ("Explore", "Confirm", "Compare groups")


@dataclass(frozen=True)
class ModelSource(Settings):
    source: str = setting(
        "explored",
        label="Model",
        help="A model from theory can be tested on every row. One from the data cannot.",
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


@dataclass(frozen=True, eq=False)
class Chosen:
    settings: CfaSettings
    within: np.ndarray | None  # the rows to test on, if not all
    origin: Origin
    notes: tuple[Note, ...] = ()


def signatures(result: Result) -> pd.DataFrame:
    return pd.DataFrame(FactorTables.of(result).model.loadings, index=result.columns)


def step_button(step: str, label: str) -> None:
    with st.container(key="next-step"):
        st.button(
            f"Next: {label}",
            on_click=lambda: state.choose("factors", step=step),
            type="tertiary",
            icon=":material/arrow_forward:",
            icon_position="right",
        )


def choose(prepared: Prepared, *, editable: bool) -> Chosen:
    """Draw the model's controls, and return it. Ends the page while there is no model."""
    choice, explored = state.settings("factors", ModelSource), state.settings("efa", EfaSettings)
    with st.sidebar:
        controls.form("factors", ModelSource, ["source"])
        if editable and not prepared.matrix:
            controls.form(
                "factors", ModelSource, ["split" if choice.source == "explored" else "held_out"]
            )
    settings = state.settings("cfa", CfaSettings)
    if choice.source == "explored":
        result = jobs.fit(prepared, "efa", explored)
        found = jobs.run(suggest_model, prepared, explored, choice.split, text="Suggesting a model")
        names = FactorTables.of(result, state.names("efa", signatures(result))).names
        settings = replace(settings, model=found.model(names))
        origin: Origin = "same rows" if found.held_out is None else "other rows"
        return Chosen(settings, found.held_out, origin, unused_notes(found.unused))
    with st.expander("The model", expanded=editable or not settings.model):
        text = _typed(settings.model) if choice.source == "typed" else _assigned(prepared)
    if not text.strip():
        st.info("Give at least one factor its items, and the model is tested at once.")
        st.stop()
    settings = replace(settings, model=text)
    if choice.held_out and not prepared.matrix:
        return Chosen(settings, halves(prepared, explored.seed)[1], "other rows")
    return Chosen(settings, None, "theory")


def offer_editing(chosen: Chosen) -> None:
    """An edited model keeps its held-out rows, since the other half still suggested it."""

    def edit() -> None:
        state.choose("cfa", model=chosen.settings.model)
        state.choose("factors", source="typed", held_out=chosen.within is not None)

    st.code(chosen.settings.model, language=None, wrap_lines=True)
    if state.settings("factors", ModelSource).source != "typed":
        st.button("Edit this model", on_click=edit, icon=":material/edit:")


def _typed(text: str) -> str:
    controls.bound(
        st.text_area,
        "Model syntax",
        "cfa-model",
        text,
        lambda typed: state.choose("cfa", model=typed),
        placeholder=f"{EXAMPLE}\nq1 ~~ q2",
        help="One line for each factor. q1 ~~ q2 lets two residuals covary.",
        height="content",
    )
    return text


def _assigned(prepared: Prepared) -> str:
    saved = state.recipe().choices.get("factors", {}).get("assigned")
    lines = list(scales_by_name(prepared).items() if saved is None else saved)
    columns = number_columns()

    def save(at: int, name: str, members: list[str]) -> None:
        changed = [*lines[:at], (name.strip(), tuple(members)), *lines[at + 1 :]]
        state.choose("factors", assigned=tuple(line for line in changed if any(line)))

    assignment: dict[str, list[str]] = {}
    for at, (name, items) in enumerate([*lines, ("", ())]):
        default, members = f"Factor {at + 1}", [item for item in items if item in columns]
        left, right = st.columns([1, 4])
        with left:
            controls.bound(
                st.text_input,
                f"Name of factor {at + 1}",
                f"assigned-name-{at}",
                name,
                lambda text, at=at, members=members: save(at, text, members),  # type: ignore[misc]
                placeholder=default,
                label_visibility="collapsed",
            )
        with right:
            controls.bound(
                st.multiselect,
                f"Items of factor {at + 1}",
                f"assigned-items-{at}",
                members,
                lambda picked, at=at, name=name: save(at, name, picked),  # type: ignore[misc]
                options=columns,
                placeholder="Choose items to add a factor",
                label_visibility="collapsed",
            )
        assignment.setdefault(name or default, []).extend(members)
    return write_model(assignment)

"""Where the model to test comes from: the exploratory result, an assignment, or typed syntax."""

from functools import partial
from typing import Any

import streamlit as st

from dimred_core.analyses.confirmation.choice import Chosen, ModelSource, choose_model
from dimred_core.analyses.confirmation.confirmation import CfaSettings
from dimred_core.analyses.confirmation.suggestion import scales_by_name
from dimred_core.analyses.confirmation.syntax import EXAMPLE, write_model
from dimred_core.analyses.names import axis_signatures
from dimred_core.data.prepare import Prepared
from dimred_core.methods.efa import EfaSettings
from pages._factors.items import number_columns
from pages._ui import controls, jobs, state

STEPS = EXPLORE, CONFIRM, COMPARE = ("Explore", "Confirm", "Compare groups")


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
    names: tuple[str, ...] = ()
    if choice.source == "explored":
        names = tuple(state.names("efa", axis_signatures(jobs.fit(prepared, "efa", explored))))
    else:
        with st.expander("The model", expanded=editable or not settings.model):
            if choice.source == "typed":
                _typed(settings.model)
            else:
                _assigned(prepared)
    chosen = jobs.run(choose_model, prepared, choice, settings, explored, names, text="Modelling")
    if not chosen.settings.model.strip():
        st.info("Give at least one factor its items, and the model is tested at once.")
        st.stop()
    return chosen


def offer_editing(chosen: Chosen) -> None:
    """An edited model keeps its held-out rows, since the other half still suggested it."""

    def edit() -> None:
        state.choose("cfa", model=chosen.settings.model)
        state.choose("factors", source="typed", held_out=chosen.within is not None)

    st.code(chosen.settings.model, language=None, wrap_lines=True)
    if state.settings("factors", ModelSource).source != "typed":
        st.button("Edit this model", on_click=edit, icon=":material/edit:")


def _typed(text: str) -> None:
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


def _assigned(prepared: Prepared) -> None:
    """The lines are kept beside their syntax, which cannot hold a factor that has no items yet."""
    saved = state.recipe().choices.get("factors", {}).get("lines")
    lines = [*(scales_by_name(prepared).items() if saved is None else saved), ("", ())]
    columns = number_columns()

    def save(at: int, part: int, value: str | list[str]) -> None:
        changed: list[list[Any]] = [list(line) for line in lines]
        changed[at][part] = value
        kept = tuple((name.strip(), tuple(items)) for name, items in changed if name or items)
        factors: dict[str, list[str]] = {}
        for number, (name, items) in enumerate(kept, start=1):
            factors.setdefault(name or f"Factor {number}", []).extend(items)
        state.choose("factors", lines=kept, assigned=write_model(factors))

    for at, (name, items) in enumerate(lines):
        left, right = st.columns([1, 4])
        controls.bound(
            left.text_input,
            f"Name of factor {at + 1}",
            f"assigned-name-{at}",
            name,
            partial(save, at, 0),
            placeholder=f"Factor {at + 1}",
            label_visibility="collapsed",
        )
        controls.bound(
            right.multiselect,
            f"Items of factor {at + 1}",
            f"assigned-items-{at}",
            [item for item in items if item in columns],
            partial(save, at, 1),
            options=columns,
            placeholder="Choose items to add a factor",
            label_visibility="collapsed",
        )

"""Where the model to test comes from: the exploratory result, an assignment, or typed syntax."""

from functools import partial
from typing import Any

import streamlit as st

from dimred_core.analyses.confirmation.analysis import ModelTest
from dimred_core.analyses.confirmation.choice import ModelSource
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.suggestion import scales_by_name
from dimred_core.analyses.confirmation.syntax import EXAMPLE, parse_model, write_model
from dimred_core.data.prepare import Prepared
from dimred_core.project.recipe import Recipe
from pages._factors.items import number_columns
from pages._ui import controls, show, state

STEPS = EXPLORE, CONFIRM, COMPARE = ("Explore", "Confirm", "Compare groups")
_LINES = "factors.lines"


def choose(test: ModelTest, *, editable: bool) -> None:
    """Draw the model's controls. Ends the page while there is no model."""
    source, sources = test.source.model_from, ModelSource.parameters()["model_from"].choices
    typed = state.recipe()[CfaSettings].model
    with st.sidebar:
        controls.choice(ModelSource, "model_from", source, sources or {})
        if editable and not test.study.own_table.matrix:
            controls.form(ModelSource, ["split" if test.is_explored else "held_out"])
        controls.form(CfaSettings, ["structure"])
        if not test.study.own_table.matrix:
            controls.choice(CfaSettings, "estimator", test.settings.estimator, test.estimators)
            controls.form(CfaSettings, ["keep_gaps"] * (not test.is_pairwise))
    if not test.is_explored:
        with st.expander("The model", expanded=editable or (source == "typed" and not typed)):
            if source == "typed":
                _typed(typed)
            else:
                _assigned(test.study.factors.prepared)
    if not test.chosen.settings.model.strip():
        st.info("Give at least one factor its items, and the model is tested at once.")
        st.stop()


def offer_estimator(test: ModelTest) -> None:
    """One click to take the estimator that suits the items and their gaps."""
    with st.container():
        if state.presenting() or (better := test.recommendation) is None:
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(width="stretch"):
                show.finding(better.finding, lead=False)
            choice = {"estimator": better.estimator, "keep_gaps": better.keep_gaps}
            take = partial(state.choose, CfaSettings, **choice)
            st.button(f"Use {better.label}", type="primary", on_click=take)


def offer_editing(test: ModelTest) -> None:
    """An edited model keeps its held-out rows, since the other half still suggested it."""
    chosen = test.chosen

    def as_typed(recipe: Recipe) -> Recipe:
        recipe = recipe.choose(CfaSettings, model=chosen.settings.model)
        return recipe.choose(ModelSource, model_from="typed", held_out=chosen.within is not None)

    st.code(test.tested.model, language=None, wrap_lines=True)
    if test.source.model_from != "typed":
        edit = partial(state.edit_recipe, as_typed)
        st.button("Edit this model", on_click=edit, icon=":material/edit:")


def _typed(text: str) -> None:
    controls.bound(
        st.text_area,
        "Model syntax",
        "cfa-model",
        text,
        lambda typed: state.choose(CfaSettings, model=typed),
        placeholder=f"{EXAMPLE}\nq1 ~~ q2",
        help="One line for each factor. q1 ~~ q2 lets two residuals covary, and g =~ f1 + f2 + f3 "
        "is a second-order factor.",
        height="content",
    )


def _assigned(prepared: Prepared) -> None:
    """The lines are kept beside their syntax, which cannot hold a factor that has no items yet."""
    lines, columns = [*_lines_in_force(prepared), ("", ())], number_columns()

    def save(at: int, part: int, value: str | list[str]) -> None:
        changed: list[list[Any]] = [list(line) for line in lines]
        changed[at][part] = value
        kept = tuple((name.strip(), tuple(items)) for name, items in changed if name or items)
        state.look(_LINES, kept)
        state.choose(ModelSource, assigned=_syntax(kept))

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


def _lines_in_force(prepared: Prepared) -> Any:
    """The editor's own lines, unless the model has since changed, as by an undo."""
    assigned, lines = state.recipe()[ModelSource].assigned, state.seen(_LINES, ())
    if assigned is None:
        return scales_by_name(prepared).items()
    if _syntax(lines) == assigned or not assigned.strip():
        return lines if _syntax(lines) == assigned else ()
    model = parse_model(assigned)
    return [(name, model.indicators(name)) for name in model.factors]


def _syntax(lines: Any) -> str:
    factors: dict[str, list[str]] = {}
    for number, (name, items) in enumerate(lines, start=1):
        factors.setdefault(name or f"Factor {number}", []).extend(items)
    return write_model(factors)

"""The choice of a column of text, of how texts are compared, and of downloading a model."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dimred_core.analyses.base import Task
from dimred_core.analyses.kind.findings import unused_text, unused_text_finding
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.choices import resolve
from dimred_core.data.table import Table
from dimred_core.data.text import model_files
from dimred_core.data.text.columns import NO_TEXT, free_text_columns
from dimred_core.notes import Finding
from pages._ui import controls, show, state

_WAYS = {False: "Their words", True: "Their meaning"}


def is_the_input(prepared: Prepared | None) -> bool:
    """Or, where the table could not be prepared, whether it was meant to be."""
    asked = state.recipe()[Preparation]
    return bool(
        prepared.text if prepared else asked.text_model or asked.text not in (None, NO_TEXT)
    )


def offer(prepared: Prepared) -> None:
    """Free text that is not the input is one click from being so."""
    if (name := unused_text(prepared)) is None or state.presenting():
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show.finding(unused_text_finding(name), lead=False)
        st.button("Map the text", on_click=partial(state.choose, Preparation, text=name))


def sidebar(table: Table, prepared: Prepared | None) -> None:
    asked = state.recipe()[Preparation]
    column = prepared.text if prepared else asked.text
    names = dict.fromkeys([*free_text_columns(table), *filter(None, [column])])
    controls.bound(
        st.selectbox,
        "Analyse",
        "preparation-text",
        column or next(iter(names), ""),
        partial(_choose_column, table),
        options=[*names, *[""] * (len(table.columns) > len(names))],
        format_func=lambda name: f"Texts: {name}" if name else "The other columns",
    )
    controls.bound(
        st.radio,
        "Compare texts by",
        "text-way",
        bool(asked.text_model),
        _choose_way,
        options=list(_WAYS),
        format_func=_WAYS.get,
        help="The usual model is for English. Nothing is downloaded until you agree.",
        captions=["In any language", "With a sentence model"],
    )
    controls.form(Preparation, ["where"])
    with st.expander("More preparation"):
        controls.form(Preparation, ["text_model", "drop_repeats", "sample"])
        if prepared:
            controls.row_structure(state.study().kind)


def ask_before_downloading(name: str) -> None:
    """In place of the page, while the project names a model that is not here."""
    size = f", about {model_files.USUAL_MEGABYTES} MB" * (name == model_files.USUAL_MODEL)
    show.finding(
        Finding(
            "model-absent",
            "To compare texts by meaning, a sentence model has to be downloaded once.",
            f"It is {name}, from the Hugging Face model hub{size}. It runs on this computer, so "
            "your texts are sent nowhere. Only weights and a vocabulary are fetched, and no code.",
            "nothing",
        )
    )
    with st.container(horizontal=True):
        is_wanted = st.button("Download the model", type="primary", icon=":material/download:")
        st.button("Compare by words", on_click=_choose_way, args=(False,))
    if is_wanted:
        state.study().runner(Task(model_files.fetch_model, (name,), f"Downloading {name}"))
        st.rerun()


def _choose_way(by_meaning: bool) -> None:
    state.choose(Preparation, text_model=model_files.USUAL_MODEL if by_meaning else None)


def _choose_column(table: Table, name: str) -> None:
    if name:
        state.choose(Preparation, text=name)
        return
    # Text that would not be the input anyway is left on, to describe the groups.
    unasked = replace(state.recipe()[Preparation], text=None, text_model=None)
    is_usual = resolve(table, unasked).text
    state.choose(Preparation, text=NO_TEXT if is_usual else None, text_model=None)

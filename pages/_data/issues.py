"""Findings about the table, each beside the button that fixes or undoes it."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import streamlit as st

from dimred_core.analyses.audit.findings import Issue
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.notes import Finding, counted
from pages._ui import frame, show, state
from pages._ui.text import markdown_safe

_MOST_IN_VIEW = 2


def headline(finding: Finding, issue: Issue | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show.finding(finding)
        if issue:
            _button(issue, "primary")


def others(issues: Sequence[Issue]) -> None:
    if state.presenting():
        return
    for issue in issues[:_MOST_IN_VIEW]:
        _line(issue)
    if rest := issues[_MOST_IN_VIEW:]:
        with st.expander(counted(len(rest), "more finding")):
            for issue in rest:
                _line(issue)


def refusal(error: DimredError, table: Table) -> None:
    st.error(markdown_safe(error), title="The table cannot be analysed like this")
    if any(column.doubt == str(error) for column in table.columns):
        with st.container(horizontal=True):
            for mark, label in (Reading.parameters()["decimal"].choices or {}).items():
                st.button(label, on_click=partial(state.choose, Reading, decimal=mark))
        return
    with st.container(horizontal=True):
        frame.undo_button()
        if state.recipe()[Preparation] != Preparation():
            st.button("Reset preparation", on_click=reset)


def reset() -> None:
    state.edit_recipe(lambda recipe: recipe.reset(Preparation))


def _line(issue: Issue) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show.finding(issue.finding, lead=False)
        _button(issue, "secondary")


def _button(issue: Issue, kind: Literal["primary", "secondary"]) -> None:
    if issue.action:
        st.button(
            issue.action,
            key=f"fix-{issue.finding.text}",
            type=kind,
            on_click=state.choose,
            args=(Preparation,),
            kwargs=dict(issue.changes),
        )

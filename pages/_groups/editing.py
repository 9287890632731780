"""The controls that change the groups: their number, and the user's edits."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dimred_core.analyses.groups.analysis import Grouping
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.notes import counted
from pages._ui import controls, state
from pages._ui.text import markdown_safe


def add(edit: Callable[[], str]) -> None:
    """For a callback. An edit that is refused is not made, and the page says why."""
    state.edit_recipe(
        lambda now: now.choose(GroupChoices, group_edits=(*now[GroupChoices].group_edits, edit()))
    )


def sidebar(choices: GroupChoices) -> None:
    # Edits to one division mean nothing in another.
    afresh = partial(state.choose, GroupChoices, group_edits=())
    controls.control("groups", choices, "groups", afresh)
    if choices.group_edits:
        label = f"Discard my {counted(len(choices.group_edits), 'edit')}"
        st.button(label, on_click=afresh, icon=":material/restart_alt:")


def buttons(grouping: Grouping, number: int) -> None:
    editor = grouping.editor
    st.button("Split in two", on_click=add, args=(partial(editor.split, number),))
    with st.popover("Merge with", key=f"merge-{len(grouping.choices.group_edits)}"):
        for other, title in grouping.titles.items():
            if other != number:
                merging = partial(editor.merge, number, other)
                label = markdown_safe(f"{other}. {title}")
                st.button(
                    label, f"merge-with-{other}", on_click=add, args=(merging,), type="tertiary"
                )

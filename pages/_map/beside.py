"""Beside the map: the search, and who the selected rows are."""

import numpy as np
import streamlit as st

from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.rows import MapRows
from dimred_core.analyses.maps.selection import search_rows
from dimred_core.analyses.maps.who import row_cards, who_are
from dimred_core.data.labelling import original_rows
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.figures.coloring import Coloring
from dimred_core.notes import counted
from pages._groups import editing
from pages._map import drill
from pages._map.account import account
from pages._ui import controls, key, selection, show, state
from pages._ui.selection import Selection


def search(mapped: Map) -> None:
    def find(query: str) -> None:
        every = mapped.every_prepared
        if query := query.strip():
            found = search_rows(every, query)
            selection.select(every, found, title=query, query=query, is_ranked=True)
            key.show_all()
        else:
            selection.clear()

    held = selection.held(mapped.prepared)
    controls.bound(
        st.text_input,
        "Search the rows",
        "map-query",
        held.query if held else "",
        find,
        placeholder="Search words, labels or row numbers",
        label_visibility="collapsed",
        icon=":material/search:",
    )
    if held and held.query and not len(held.rows):
        show.caption("No row on this map matches.")


def selected_rows(
    mapped: Map, rows: MapRows, selected: np.ndarray, colors: Coloring | None
) -> None:
    prepared, held = rows.prepared, selection.held(rows.prepared)
    assert held is not None
    who = who_are(mapped.study.groups, rows, selected, colors, held.is_ranked)
    title = who.group.title if who.group else held.title
    count = counted(len(selected), *(("row matches", "rows match") if held.query else ("row",)))
    with st.container(key="selection", gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", key="selection-head"):
            st.html(f"<h2>{count}{'' if held.query else ' selected'}</h2>")
            st.button("Clear", on_click=selection.clear, type="tertiary", icon=":material/close:")
        clicked = np.flatnonzero(prepared.rows == held.clicked)
        pointed = row_cards(prepared, clicked, with_inputs=False)
        st.html(account(who, "" if held.query else title, pointed, held.query, colors))
        with st.container(horizontal=True, key="selection-actions", gap="xsmall"):
            _actions(mapped, rows, selected, held, title, is_group=who.group is not None)


def _actions(
    mapped: Map, rows: MapRows, selected: np.ndarray, held: Selection, title: str, is_group: bool
) -> None:
    prepared, numbers = rows.prepared, rows.prepared.rows[selected]
    is_part = FEWEST_ROWS <= len(selected) < len(prepared.rows)
    if is_part:
        st.button(
            "Drill in",
            on_click=drill.into,
            args=(f"“{title}”" if title else "your selection", numbers),
            type="primary",
            icon=":material/zoom_in:",
            help="Map and judge only these rows. Nothing else in the project changes.",
        )
    label = f"Download {counted(len(selected), 'row')}"
    show.download(lambda: original_rows(prepared, selected), "selection", label)
    if is_part and not mapped.study.groups.obstacle and (drill.steps() or not is_group):
        about = "It is judged like any other group of the whole table, and saved with the project."
        if st.button("Make these a group", type="tertiary", help=about):
            editor = state.study().groups.editor
            editing.add(lambda: editor.gather(numbers))
            drill.leave()
            selection.clear()
            st.rerun()
    first = held.clicked if held.clicked is not None else numbers[0] if held.is_ranked else None
    if first is not None and first in mapped.prepared.rows and mapped.drawn_fidelity:
        about = "The rows that are nearest to it in the table itself, wherever they are drawn."
        if st.button(f"Neighbours of row {first}", type="tertiary", help=about):
            at = int(np.searchsorted(mapped.prepared.rows, first))
            near, title = np.r_[at, mapped.neighbors_of(at)], f"Row {first} and its true neighbours"
            selection.select(mapped.prepared, near, title=title, is_ranked=True)
            st.rerun()

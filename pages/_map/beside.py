"""What goes with the map: its scores, and the rows that were lassoed."""

import html

import numpy as np
import streamlit as st

from dimred_core.analyses.groups.analysis import Grouping
from dimred_core.analyses.groups.editor import Editor
from dimred_core.analyses.groups.figures import effects_chart
from dimred_core.analyses.groups.profile_findings import profile_finding
from dimred_core.analyses.maps import findings as maps
from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.seeds import SeedRuns
from dimred_core.data.labelling import original_rows
from dimred_core.notes import counted
from pages._groups import editing
from pages._ui import selection, show


def scores(mapped: Map, runs: SeedRuns | None) -> None:
    if mapped.fidelity is None:
        return
    lines = "".join(
        f'<div><dt>{score.name}</dt><dd class="value">{score.value}</dd>'
        f'<dd class="meaning">{html.escape(score.meaning)} Chance: {score.chance}.</dd></div>'
        for score in maps.scores(mapped.fidelity, runs)
    )
    heading = maps.scores_heading(mapped.result.points.shape[1])
    st.html(f'<section class="dimred-scores"><h2>{heading}</h2><dl>{lines}</dl></section>')


def selected_rows(groups: Grouping) -> None:
    prepared = groups.prepared
    selected = selection.current(prepared)
    if selected is None:
        return
    with st.container(border=True, key="selection"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"{counted(len(selected), 'row')} selected", anchor=False)
            if not groups.obstacle:
                st.button(
                    "Make these a group",
                    on_click=_gather,
                    args=(groups.editor, prepared.rows[selected]),
                    icon=":material/group_work:",
                    help="It is judged like any other group, and saved with the project.",
                )
            st.button("Clear", on_click=selection.clear, type="tertiary", icon=":material/close:")
        left, right = st.columns(2, gap="medium")
        if len(selected) < len(prepared.rows):
            described = groups.profile(selected)
            with left:
                show.finding(profile_finding(described), lead=False)
                show.chart(effects_chart(described), "selection-effects")
        with right:
            show.rows(original_rows(prepared, selected), "selection")


def _gather(editor: Editor, rows: np.ndarray) -> None:
    editing.add(lambda: editor.gather(rows))
    selection.clear()

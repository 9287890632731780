"""Where do new rows fall, and have they shifted?"""

from dataclasses import replace
from typing import Any

import streamlit as st

from dimred_core.analyses.drift.analysis import Placement
from dimred_core.analyses.drift.figures import new_rows_chart, shift_chart
from dimred_core.analyses.drift.findings import (
    CHECKS_CAPTION,
    REMOTENESS_CAPTION,
    check_table,
    column_table,
)
from dimred_core.data.loading import Reading
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.registry import find_method, methods_taking
from dimred_core.notes import listing
from dimred_core.project.project import Project
from dimred_core.project.source import Source, read_source
from pages._ui import controls, jobs, show, state

_READING = "predict.reading"


def draw() -> None:
    source = state.desk().new_rows
    prepared = state.study().prepared() if state.has_data() else None
    show.heading("Where do new rows fall?", prepared)
    with st.sidebar:
        method = _method_box()
    if source is None:
        st.text(
            "Upload rows that have the same columns as the data that was analysed. They are placed "
            "without refitting, and checked for a shift."
        )
        controls.upload_box("New rows", "new-rows-upload", _take_upload)
        held = prepared or state.project().model(method).result
        show.caption(f"Columns needed, in any order: {listing(held.preparer.inputs, most=12)}.")
        return

    reading = state.recipe()[Reading].for_new_rows(**_chosen_reading(state.project()))
    with st.sidebar:
        controls.upload_box("Other new rows", "new-rows-upload", _take_upload)
        show.caption(f"Showing {source.name}.")
        with st.expander("How to read it"):
            for name in Reading.parameters():
                controls.control("new-rows", reading, name, _read_with)
    table = read_source(source, reading)
    if state.has_data():
        placement = state.study().placement(table, method)
    else:
        placement = state.project().place(table, method, jobs.runner())
    show.finding(placement.findings[0])
    show.chart(new_rows_chart(placement.result, placement.placed, placement.names), "new-rows")
    show.notes(placement.notes)
    _details(placement)


def _method_box() -> str:
    if state.has_data():
        names = list(methods_taking(input_kind(state.study().prepared())))
        default = state.study().map.method
    else:
        default = state.project().model().result.method
        names = [fitted.result.method for fitted in state.project().models]
    return controls.pick(
        "predict",
        "model",
        "Place them with",
        names,
        default=default,
        format_func=lambda name: find_method(name).title,
        help="The method is used with the settings that it has on its own page.",
    )


def _take_upload(name: str, content: bytes) -> None:
    state.desk().take_new_rows(Source(name, content))
    state.look(_READING, {})


def _chosen_reading(project: Project) -> dict[str, Any]:
    """A saved view can hold anything, and must not lock the page."""
    chosen = project.view.get(_READING, {})
    try:
        project.recipe[Reading].for_new_rows(**chosen)
    except DimredError:
        return {}
    return chosen


def _read_with(**choices: object) -> None:
    def changed(now: Project) -> Project:
        chosen = {**_chosen_reading(now), **choices}
        now.recipe[Reading].for_new_rows(**chosen)  # What it refuses is not kept.
        return replace(now, view={**now.view, _READING: chosen})

    state.edit(changed)


def _details(placement: Placement) -> None:
    rows, drift = placement.named_rows.reset_index(drop=True), placement.drift
    show.download(rows, "new-rows", "Download the new rows' coordinates")
    if drift is None:
        return
    labels = ["Columns", *(["Unusual rows"] if drift.unusual_rows else []), "Checks"]
    match show.tabs("new-rows", labels):
        case "Columns":
            show.chart(shift_chart(drift), "shifts")
            widths = {"Change": st.column_config.TextColumn(width=290)}
            show.table(column_table(drift), "column-shifts", height=240, column_config=widths)
        case "Unusual rows":
            show.caption(REMOTENESS_CAPTION)
            unusual = rows[placement.placed.unusual]
            show.rows(unusual.sort_values("remoteness", ascending=False), "unusual")
        case "Checks":
            show.caption(CHECKS_CAPTION)
            p_value = st.column_config.NumberColumn(format="%.4f")
            show.table(check_table(drift), "drift-checks", column_config={"p-value": p_value})

"""Where do new rows fall, and have they shifted?"""

import streamlit as st

from dimred_core.analyses.drift import NewRows, drift_baseline, place_new_rows
from dimred_core.analyses.drift.figures import new_rows_chart, shift_chart
from dimred_core.analyses.drift.findings import (
    CHECKS_CAPTION,
    REMOTENESS_CAPTION,
    check_table,
    column_table,
    drift_finding,
)
from dimred_core.analyses.drift.tables import describing_columns, placed_table
from dimred_core.analyses.names import axis_signatures
from dimred_core.data.loading import Reading
from dimred_core.data.table import Table
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.registry import find_method, methods_taking
from dimred_core.notes import listing
from dimred_core.project.project import Fitted, Source, read_source
from pages._ui import controls, jobs, show, state


def draw() -> None:
    source: Source | None = state.scratch().get("new rows")
    show.heading("Where do new rows fall?", state.prepared() if state.has_data() else None)
    with st.sidebar:
        method = _method_box()
    if source is None:
        st.text(
            "Upload rows that have the same columns as the data that was analysed. They are placed "
            "without refitting, and checked for a shift."
        )
        controls.upload_box("New rows", "new-rows-upload", _take_upload)
        held = state.prepared() if state.has_data() else state.project().model(method).result
        show.caption(f"Columns needed, in any order: {listing(held.preparer.inputs, most=12)}.")
        return
    with st.sidebar:
        controls.upload_box("Other new rows", "new-rows-upload", _take_upload)
        show.caption(f"Showing {source.name}.")
        with st.expander("How to read it"):
            reading = controls.form("new-rows", Reading, list(Reading.parameters()))

    table, fitted = read_source(source, reading), _fitted(method)
    new = jobs.run(place_new_rows, fitted.result, fitted.baseline, table, text="Placing the rows")
    show.finding(drift_finding(new.drift))
    names = state.names(method, axis_signatures(fitted.result))
    show.chart(new_rows_chart(fitted.result, new.placed, names), "new-rows")
    show.notes(new.placed.notes)
    _details(fitted, table, new)


def _method_box() -> str:
    if state.has_data():
        names = list(methods_taking(input_kind(state.prepared())))
        default = state.recipe().map_method(is_matrix=False)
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


def _fitted(method: str) -> Fitted:
    if not state.has_data():
        return state.project().model(method)
    prepared, mapped_with, _, _ = state.map_setup()
    if method != mapped_with:
        prepared = state.prepared(method)
    result = jobs.fit(prepared, method, state.recipe().method_settings(method))
    return Fitted(result, jobs.run(drift_baseline, prepared, result, text="Measuring the old rows"))


def _take_upload(name: str, content: bytes) -> None:
    state.scratch()["new rows"] = Source(name, content)
    state.choose("new-rows", **Reading().as_dict())


def _details(fitted: Fitted, table: Table, new: NewRows) -> None:
    described = table.frame[describing_columns(fitted.result, table)]
    rows = placed_table(described, new.placed)
    show.download(rows, "new-rows", "Download the new rows' coordinates")
    if new.drift is None:
        return
    labels = ["Columns", *(["Unusual rows"] if new.drift.unusual_rows else []), "Checks"]
    match show.tabs("new-rows", labels):
        case "Columns":
            show.chart(shift_chart(new.drift), "shifts")
            widths = {"Change": st.column_config.TextColumn(width=290)}
            show.table(column_table(new.drift), "column-shifts", height=240, column_config=widths)
        case "Unusual rows":
            show.caption(REMOTENESS_CAPTION)
            show.rows(
                rows[new.placed.unusual].sort_values("remoteness", ascending=False), "unusual"
            )
        case "Checks":
            show.caption(CHECKS_CAPTION)
            p_value = st.column_config.NumberColumn(format="%.4f")
            show.table(check_table(new.drift), "drift-checks", column_config={"p-value": p_value})

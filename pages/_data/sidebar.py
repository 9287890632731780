"""The controls for reading and preparing."""

import streamlit as st

from dimred_core.analyses.audit.findings import dropping_cost
from dimred_core.analyses.audit.relations import describe_gaps
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.categories import MOST_LEVELS
from dimred_core.data.table import Table
from pages._data import columns, issues
from pages._ui import controls, show, state

_FILLS = ["median", "mean", "drop", "knn", "iterative"]


def draw(table: Table, prepared: Prepared | None) -> None:
    if len(table.sheets) > 1:
        controls.bound(
            st.selectbox, "Sheet", "sheet", table.sheet, _open_sheet, options=table.sheets,
            help="Another sheet starts with a fresh preparation.",
        )  # fmt: skip
    if table.matrix:
        controls.form(
            "reading", Reading, ["input", "n"] if table.matrix != "dissimilarity" else ["input"]
        )
    elif table.sparse is not None:
        controls.form(
            "preparation",
            Preparation,
            ["scaling", "transform", "drop_repeats"],
            options={"transform": ["none", "log"]},
        )
    else:
        _preparing(table, prepared)
    source = state.project().source
    if source and source.content is not None and table.sparse is None:
        with st.expander("Reading the file"):
            shown = ["header", "separator", "decimal", "dates", "encoding"]
            controls.form("reading", Reading, shown if table.matrix else ["input", *shown])
    if prepared and state.recipe().preparation != Preparation():
        st.button(
            "Reset preparation", on_click=issues.reset, icon=":material/undo:", type="tertiary"
        )


def _preparing(table: Table, prepared: Prepared | None) -> None:
    controls.form("preparation", Preparation, ["scaling", "missing"], options={"missing": _FILLS})
    if prepared and not (gaps := describe_gaps(prepared)).by_column.empty:
        show.caption(dropping_cost(gaps))
    controls.form("preparation", Preparation, ["transform", "where"])
    with st.expander("More preparation"):
        distinct = columns.profile(table)["distinct"]
        few = [
            c.name
            for c in table.columns
            if c.kind != "date" and 1 < distinct[c.name] <= MOST_LEVELS
        ]
        more = ["categorical", "winsorize", "drop_repeats", "missing_codes", "sample"]
        controls.form("preparation", Preparation, more, options={"categorical": few})


def _open_sheet(name: str) -> None:
    state.choose("reading", **{**Reading().as_dict(), "sheet": name})
    if state.recipe().reading.sheet == name:
        issues.reset()

"""The controls for reading and preparing."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dimred_core.analyses.audit.findings import dropping_cost
from dimred_core.analyses.audit.relations import describe_gaps
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.reading.options import Rule
from dimred_core.data.steps.categories import MOST_LEVELS
from dimred_core.data.table import Table
from dimred_core.project.opening import on_sheet
from pages._data import columns, issues, text
from pages._ui import controls, show, state

_FILLS = ["median", "mean", "drop", "knn", "iterative"]


def draw(table: Table, prepared: Prepared | None) -> None:
    if len(table.sheets) > 1:
        shown = str(table.sheet)
        controls.bound(
            st.selectbox,
            "Sheet",
            "sheet",
            shown,
            lambda wanted: state.edit(lambda project: on_sheet(project, shown, wanted)),
            options=table.sheets,
            help="Each sheet keeps its own choices.",
        )
    if table.matrix:
        controls.form(Reading, ["input", "n"] if table.matrix != "dissimilarity" else ["input"])
    elif table.sparse is not None:
        controls.form(
            Preparation,
            ["scaling", "transform", "drop_repeats"],
            options={"transform": ["none", "log"]},
        )
    elif text.is_the_input(prepared):
        text.sidebar(table, prepared)
    else:
        _preparing(table, prepared)
    source = state.project().source
    if source and source.content is not None and table.sparse is None:
        _folded("Reading the file", partial(_reading, table))
    if prepared and state.recipe()[Preparation] != Preparation():
        st.button(
            "Reset preparation",
            on_click=issues.reset,
            icon=":material/restart_alt:",
            type="tertiary",
        )


def _folded(title: str, controls_of: Callable[[], None]) -> None:
    """Drawn only while open, since so many controls would slow every visit."""
    with (fold := st.expander(title, key=f"fold-{title}", on_change="rerun")):
        if fold.open:
            controls_of()


def _reading(table: Table) -> None:
    elsewhere = ("sheet", "n", "all_genes", *["input"] * bool(table.matrix))
    listed = [name for name in Reading.parameters() if name not in elsewhere]
    controls.form(Reading, listed, options={"rules_off": [*map(str, Rule), "all"]})


def _preparing(table: Table, prepared: Prepared | None) -> None:
    controls.form(Preparation, ["scaling", "missing"], options={"missing": _FILLS})
    if prepared and not (gaps := describe_gaps(prepared)).by_column.empty:
        show.caption(dropping_cost(gaps))
    controls.form(Preparation, ["transform", "where"])
    _folded("More preparation", partial(_more_preparing, table, prepared))


def _more_preparing(table: Table, prepared: Prepared | None) -> None:
    if prepared:
        controls.row_structure(state.study().kind)
    distinct = columns.profile(table, prepared)["distinct"]
    few = [
        c.name for c in table.columns if c.kind != "date" and 1 < distinct[c.name] <= MOST_LEVELS
    ]
    more = [
        "categorical",
        "winsorize",
        "drop_repeats",
        "drop_copies",
        "missing_codes",
        "sample",
    ]
    controls.form(Preparation, more, options={"categorical": ["all", *few]})

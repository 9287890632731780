"""The Components page of a table of counts or categories."""

import streamlit as st

from dimred_core.analyses.correspondence.analysis import Correspondence
from dimred_core.methods.ca import CaSettings
from pages._components import sidebar
from pages._ui import controls, show, state

_MAP_SIZE, _FIRST_MAP_SIZE = (860, 560), (580, 440)
_PERCENT = st.column_config.NumberColumn(format="percent")
_POINTS = (
    "A contribution is a point's part in an axis. cos² is how much of the point's own distance "
    "from the centre that axis shows."
)


def is_chosen(analysis: Correspondence) -> bool:
    """Where both suit the table, the sidebar offers this beside principal components."""
    if not analysis.is_an_option:
        return False
    methods = {"ca": "Correspondence analysis", "pca": "Principal components"}
    with st.sidebar:
        chosen = controls.pick(
            "components",
            "method",
            "Method",
            list(methods),
            default="ca" if analysis.is_usual else "pca",
            format_func=methods.get,
            help="Correspondence analysis maps the columns together with the rows.",
        )
    return chosen == "ca"


def page(analysis: Correspondence) -> None:
    show.heading("What goes with what?", analysis.prepared)
    show.finding(analysis.headline)
    with st.sidebar:
        if (most := len(analysis.model.inertias)) > 1:
            controls.form(CaSettings, most={"k": most})
        axes = sidebar.plotted_pair(analysis.titles[: max(analysis.model.k, 2)])
    show.chart(analysis.map_chart(axes, _MAP_SIZE), "correspondence")
    for finding in analysis.meanings:
        show.finding(finding, lead=False)
    if analysis.meanings and not state.presenting():
        controls.name_boxes(analysis, [f"Axis {at + 1}" for at in range(analysis.model.k)])

    bodies = {"Why this many": _inertia}
    bodies |= {"Cells": _cells} if analysis.has_residuals else {}
    bodies |= {"Levels" if analysis.model.variables else "Columns": _columns, "Rows": _rows}
    if tab := show.tabs("correspondence", list(bodies)):
        bodies[tab](analysis)
    show.notes(analysis.notes)
    show.next_step("Map", "see the rows on a map")


def first_pictures(analysis: Correspondence) -> None:
    """For the Overview."""
    left, right = st.columns([2, 1], gap="medium")
    with left:
        show.chart(analysis.map_chart(size=_FIRST_MAP_SIZE), "first-picture")
    with right:
        show.chart(analysis.inertia_chart().at_height(_FIRST_MAP_SIZE[1]), "first-scree")
    for finding in analysis.meanings:
        show.finding(finding, lead=False)


def _inertia(analysis: Correspondence) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(analysis.inertia_chart(), "inertia")
    with right:
        shares = {"Share": _PERCENT, "Cumulative": _PERCENT}
        show.table(analysis.inertia_table, "inertia", column_config=shares)
    show.reproduction(analysis)


def _cells(analysis: Correspondence) -> None:
    show.chart(analysis.residual_chart(), "residuals")


def _columns(analysis: Correspondence) -> None:
    show.caption(_POINTS)
    show.table(analysis.column_table, "column-points")


def _rows(analysis: Correspondence) -> None:
    show.caption(_POINTS)
    show.rows(analysis.row_table, "row-points")

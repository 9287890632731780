"""The detail under the map."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from dimred_core.analyses.groups import layout_drivers
from dimred_core.analyses.groups.figures import drivers_chart
from dimred_core.analyses.groups.findings import HOW_IT_IS_TESTED, verdict_table
from dimred_core.analyses.groups.profile_findings import drivers_finding
from dimred_core.analyses.maps.fidelity import true_neighbors
from dimred_core.analyses.maps.selection import search_rows
from dimred_core.data.labelling import labelled, original_rows
from dimred_core.figures.details import detail_chart
from dimred_core.figures.scatter import axis_titles, space_chart
from dimred_core.methods.base import Examination
from dimred_core.notes import counted
from pages._map.view import View
from pages._ui import controls, jobs, selection, show, state


def available(view: View, examination: Examination) -> dict[str, Callable[[View], None]]:
    has_rows = view.fidelity is not None
    tabs: list[tuple[str, object, Callable[[View], None]]] = [
        ("How well it fits", examination.details, partial(_details, examination)),
        ("Verdicts", view.groups and view.groups.groups, _verdicts),
        ("Find a row", has_rows, _find_a_row),
        ("What drives the map", has_rows, _drivers),
        ("3D", view.result.points.shape[1] > 2, _in_three_dimensions),
        ("Coordinates", True, _coordinates),
        ("Reproduce", True, _reproduce),
    ]
    return {label: body for label, applies, body in tabs if applies}


def _verdicts(view: View) -> None:
    assert view.groups
    show.table(verdict_table(view.groups, view.group_names), "verdicts")
    show.caption(HOW_IT_IS_TESTED)


def _find_a_row(view: View) -> None:
    prepared, query = view.prepared, state.scratch().get("query", "")
    controls.bound(
        st.text_input,
        "Row number, identifier or label",
        "map-query",
        query,
        lambda text: state.scratch().update(query=text),
        width=360,
    )
    if not query.strip():
        return
    found = search_rows(prepared, query)
    if not len(found):
        st.info("No row on this map has that number, identifier or label.")
        return
    near = jobs.run(true_neighbors, prepared, view.result, int(found[0]), text="Searching")
    rows = np.r_[found[0], near]
    show.caption(
        f"{counted(len(found), 'row matches', 'rows match')}. The best comes first, then its true "
        "neighbours in the table, nearest first."
    )
    st.button("Show them on the map", on_click=selection.select, args=(prepared, rows))
    show.rows(original_rows(prepared, rows), "neighbours")


def _details(examination: Examination, view: View) -> None:
    with st.grid(2, min_column_width=380, gap="medium"):
        for at, detail in enumerate(examination.details):
            with st.container():
                if detail.kind == "table":
                    st.subheader(detail.title, anchor=False)
                    show.table(detail.frame, detail.title)
                    show.caption(detail.caption)
                else:
                    show.chart(detail_chart(detail), f"detail-{at}")


def _drivers(view: View) -> None:
    drivers = jobs.run(layout_drivers, view.prepared, view.result.points, text="Ranking columns")
    show.finding(drivers_finding(drivers), lead=False)
    show.chart(drivers_chart(drivers), "drivers")


def _in_three_dimensions(view: View) -> None:
    chart = space_chart(view.result.points, "In 3D", view.coloring(), axis_titles(view.result))
    show.chart(chart, "map-3d")


def _coordinates(view: View) -> None:
    show.rows(labelled(view.prepared, view.result.coordinates), "coordinates")


def _reproduce(view: View) -> None:
    show.reproduction(view.result, len(view.runs.seeds) if view.runs else 1)

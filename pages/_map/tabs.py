"""The detail under the map."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from dimred_core.analyses.groups.analysis import Grouping
from dimred_core.analyses.groups.figures import drivers_chart
from dimred_core.analyses.groups.findings import HOW_IT_IS_TESTED
from dimred_core.analyses.groups.profile_findings import drivers_finding
from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.rows import MapRows
from dimred_core.data.labelling import labelled, original_rows
from dimred_core.figures.details import detail_chart
from dimred_core.figures.scatter import axis_titles, space_chart
from dimred_core.study import Study
from pages._map import pictures
from pages._ui import show


def available(
    study: Study, color: str | pictures.Found, rows: MapRows, selected: np.ndarray | None
) -> dict[str, Callable[[], None]]:
    mapped, groups = study.map, study.groups
    has_rows = mapped.drawn_fidelity is not None
    tabs: list[tuple[str, object, Callable[[], None]]] = [
        ("How well it fits", mapped.examination.details, partial(_details, mapped)),
        ("Verdicts", not groups.obstacle and groups.judged.groups, partial(_verdicts, groups)),
        ("Selected rows", has_rows, partial(_selected, rows, selected)),
        ("What drives the map", has_rows, partial(_drivers, groups)),
        ("3D", mapped.result.points.shape[1] > 2, partial(_in_three_dimensions, mapped, color)),
        ("Coordinates", True, partial(_coordinates, mapped)),
        ("Reproduce", True, partial(show.reproduction, mapped)),
    ]
    return {label: body for label, applies, body in tabs if applies}


def _verdicts(groups: Grouping) -> None:
    show.table(groups.verdict_table, "verdicts")
    show.caption(HOW_IT_IS_TESTED)


def _selected(rows: MapRows, selected: np.ndarray | None) -> None:
    if selected is None:
        st.info("Click a group, drag around some points or search, to list their rows here.")
    else:
        show.rows(original_rows(rows.prepared, selected), "selected-rows")


def _details(mapped: Map) -> None:
    with st.grid(2, min_column_width=380, gap="medium"):
        for at, detail in enumerate(mapped.examination.details):
            with st.container():
                if detail.kind == "table":
                    st.subheader(detail.title, anchor=False)
                    show.table(detail.frame, detail.title)
                    show.caption(detail.caption)
                else:
                    show.chart(detail_chart(detail), f"detail-{at}")


def _drivers(groups: Grouping) -> None:
    show.finding(drivers_finding(groups.drivers), lead=False)
    show.chart(drivers_chart(groups.drivers), "drivers")


def _in_three_dimensions(mapped: Map, color: str | pictures.Found) -> None:
    result, coloring = mapped.result, pictures.coloring(mapped, mapped.rows, color)
    show.chart(space_chart(result.points, "In 3D", coloring, axis_titles(result)), "map-3d")


def _coordinates(mapped: Map) -> None:
    show.rows(labelled(mapped.prepared, mapped.coordinates), "coordinates")

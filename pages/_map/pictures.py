"""The map itself, and what a click on it does."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum

import numpy as np

from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.figures import Look, named_map, passing_map
from dimred_core.analyses.maps.findings import DRILLED_CAPTION, map_caption, paths_caption
from dimred_core.analyses.maps.rows import MapRows
from dimred_core.analyses.maps.selection import nearest_within
from dimred_core.cache import digest
from dimred_core.figures.coloring import Coloring, column_coloring
from dimred_core.figures.perceptual_map import perceptual_map, point_names
from dimred_core.figures.style import Chart
from dimred_core.methods.result import Result
from pages._map import drill
from pages._ui import key, plot, selection, show, state


class Found(Enum):
    """What rows can be coloured by, beside their columns."""

    GROUP = "Groups found"
    FIDELITY = "How faithfully placed"


def coloring(mapped: Map, rows: MapRows, color: str | Found) -> Coloring | None:
    if color is Found.GROUP:
        return rows.by_group
    if color is not Found.FIDELITY:
        return column_coloring(rows.prepared, color)
    if not mapped.drawn_fidelity or (by_row := mapped.drawn_fidelity.by_row) is None:
        return None
    return Coloring("Share of neighbours kept", rows.spread(mapped.prepared, by_row), "Not scored")


def look_at(mapped: Map, rows: MapRows, color: str | Found, has_paths: bool = False) -> Look:
    colors, paths = coloring(mapped, rows, color), mapped.paths(rows) if has_paths else ()
    return Look(colors, selection.current(rows.prepared), key.hidden(colors), paths)


def settling(method: str) -> Callable[[np.ndarray], None]:
    return lambda points: plot.frame(passing_map(points, method), "map", fills=True)


def main(mapped: Map, rows: MapRows, look: Look, name: str) -> None:
    prepared, chart = rows.prepared, _remembered(mapped, rows, look)
    if prepared.matrix:
        show.chart(chart, name, fills=True)
    else:
        on_lasso = selection.by_lasso(prepared, [rows.points])
        show.chart(
            chart, name, on_lasso=on_lasso, on_tap=_picking(rows), fills=True, key_beside=True
        )


def _remembered(mapped: Map, rows: MapRows, look: Look) -> Chart:
    """Building the figure would be most of a run, and most runs leave it as it was."""
    remarks = [DRILLED_CAPTION] if drill.steps() else []  # A pin keeps its caption.
    if look.paths:
        found = mapped.study.kind.dependence
        remarks.append(paths_caption(str(found.time), found.unit))
    colors = look.coloring and (look.coloring.name, look.coloring is rows.by_group)
    seen = (colors, look.selected, sorted(look.hidden), look.paths, remarks)
    wanted = digest(rows.prepared, mapped.result.cache_key, rows.groups, rows.marks, seen)
    held, chart = state.scratch().get("map chart", ("", None))
    if held != wanted:
        chart = _chart(rows, mapped.result, look)
        chart = replace(chart, caption=" ".join([chart.caption, *remarks]))
        state.scratch()["map chart"] = (wanted, chart)
    return chart


def _chart(rows: MapRows, result: Result, look: Look) -> Chart:
    if names := point_names(rows.prepared):
        return perceptual_map(
            rows.prepared, result, names, look.coloring, look.selected, 640, look.hidden, look.paths
        )
    return named_map(rows, result, map_caption(result.method), look)


def _picking(rows: MapRows) -> plot.TapHandler:
    """A name or a row stands for its group. Empty space clears the selection."""

    def pick(tap: plot.Tap) -> None:
        at = None if tap.group else nearest_within(rows.points, tap.spot, tap.reach, tap.hidden)
        number = tap.group if at is None else rows.groups[at]
        if number > 0:
            clicked = None if at is None else int(rows.prepared.rows[at])
            selection.select(rows.prepared, np.flatnonzero(rows.groups == number), clicked=clicked)
        elif at is not None:
            selection.select(rows.prepared, np.array([at]), is_ranked=True)
        else:
            selection.clear()

    return pick

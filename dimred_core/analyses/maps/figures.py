"""A method's map, the same under other seeds, and its noise twin."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dimred_core.analyses.maps.findings import firmness_key
from dimred_core.analyses.maps.rows import MapRows
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.labels import Naming
from dimred_core.figures.scatter import Panel, axis_titles, map_chart
from dimred_core.figures.style import MUTED, Chart
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result

MAP_ROOM = (740, 610)  # pixels, on the first screen of a laptop
_PLAIN_ROOM = (400, 360)
_SEED_HEIGHT, _PAIR_HEIGHT, _TWIN_HEIGHT = 250, 410, 240
_MOST_IN_PASSING = 4_000


@dataclass(frozen=True, eq=False)
class Look:
    """How the user is looking at a map's rows. None of it changes a result."""

    coloring: Coloring | None = None
    selected: np.ndarray | None = None
    hidden: Collection[str] = ()  # entries of the key
    paths: Sequence[np.ndarray] = ()


def main_map(
    prepared: Prepared, result: Result, caption: str, coloring: Coloring | None = None
) -> Chart:
    """A map with no groups named on it."""
    return named_map(MapRows.plain(prepared, result), result, caption, Look(coloring), _PLAIN_ROOM)


def named_map(
    rows: MapRows, result: Result, caption: str, look: Look, room: tuple[int, int] = MAP_ROOM
) -> Chart:
    """The map, with its groups named on it. `room` is the size of the plot itself."""
    axes = axis_titles(result)
    if rows.marks:
        caption += f" {firmness_key(rows.marks)}"
    is_by_group = look.coloring is rows.by_group
    marks = tuple(mark if is_by_group else replace(mark, color=MUTED) for mark in rows.marks)
    if is_by_group and look.coloring and look.hidden:
        gone = set(rows.groups[look.coloring.rows_named(look.hidden)].tolist())
        marks = tuple(mark for mark in marks if mark.number not in gone)
    naming = Naming(rows.groups, marks, room)
    chart = map_chart(
        [Panel(rows.points, coloring=look.coloring, drawable=rows.fitted)],
        _title(result.method),
        caption,
        prepared=rows.prepared,
        axes=axes,
        selected=look.selected,
        height=room[1] + 4 + 55 * bool(axes),
        view=result.cache_key,
        hidden=look.hidden,
        naming=naming if rows.marks else None,
        paths=look.paths,
    )
    if is_by_group and marks:  # The names are the key, unless some found no room.
        labels = naming.layouts(rows.points)[1].labels
        chart.figure.layout.showlegend = sum(label.is_named for label in labels) < len(marks)
    return chart


def passing_map(points: np.ndarray, method: str) -> Chart:
    """A light frame of a layout that is still settling."""
    panel = Panel(points[sample_rows(len(points), _MOST_IN_PASSING, 0)])
    return map_chart([panel], _title(method), height=MAP_ROOM[1])


def seed_panels(
    maps: Sequence[np.ndarray],
    seeds: Sequence[int] = (),
    caption: str = "",
    colorings: Sequence[Coloring | None] = (),
    prepared: Prepared | None = None,
    selected: np.ndarray | None = None,
    count: int = 0,
) -> Chart:
    """Side by side. With `count`, room is left for those that are still to come."""
    panels = [
        Panel(points, f"Seed {seeds[at]}" if seeds else "", colorings[at] if colorings else None)
        for at, points in enumerate(maps)
    ]
    panels += [Panel(maps[0][:0])] * (count - len(panels))
    title = f"The same map under {len(panels)} seeds"
    return map_chart(
        panels, title, caption, prepared=prepared, selected=selected, height=_SEED_HEIGHT
    )


def twin_map(points: np.ndarray, caption: str) -> Chart:
    chart = map_chart([Panel(points)], "Noise twin", caption, height=_TWIN_HEIGHT)
    chart.figure.update_traces(marker={"color": MUTED, "size": 2.5 if len(points) > 500 else 5})
    return chart


def map_with_twin(
    prepared: Prepared,
    result: Result,
    twin: np.ndarray,
    caption: str,
    coloring: Coloring | None,
) -> Chart:
    panels = [Panel(result.points, "This data", coloring), Panel(twin, "Its noise twin")]
    title, axes = _title(result.method), axis_titles(result)
    chart = map_chart(panels, title, caption, prepared=prepared, axes=axes, height=_PAIR_HEIGHT)
    chart.figure.data[-1].update(marker_color=MUTED, customdata=None, hovertext=None)
    chart.figure.data[-1].update(hovertemplate=None, hoverinfo="skip")
    return chart


def _title(method: str) -> str:
    return f"{find_method(method).title} map"

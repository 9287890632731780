"""A method's map, the same under other seeds, and its noise twin."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dimred_core.analyses.maps.findings import firmness_key, seeds_caption
from dimred_core.analyses.maps.rows import MapRows
from dimred_core.analyses.maps.seeds import SeedRuns
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.figures.coloring import Coloring, flat_colors, only_selected
from dimred_core.figures.labels import Naming
from dimred_core.figures.raster import thumbnail
from dimred_core.figures.scatter import Panel, axis_titles, map_chart
from dimred_core.figures.style import MUTED, Chart
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result, as_drawn

MAP_ROOM = (740, 610)  # pixels, on the first screen of a laptop
_PLAIN_ROOM = (400, 360)
_SEED_HEIGHT, _PAIR_HEIGHT = 290, 440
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
    faint = () if look.selected is None else np.setdiff1d(rows.groups, rows.groups[look.selected])
    naming = Naming(rows.groups, marks, room, frozenset(faint))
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
    runs: SeedRuns, prepared: Prepared | None = None, look: Look | None = None, across: int = 5
) -> Chart:
    look = look or Look()
    panels = [
        Panel(points, f"Seed {seed}", look.coloring)
        for points, seed in zip(runs.aligned, runs.seeds, strict=True)
    ]
    return map_chart(
        panels,
        f"The same map under {len(panels)} seeds",
        seeds_caption(runs),
        prepared=prepared,
        selected=look.selected,
        hidden=look.hidden,
        height=_SEED_HEIGHT,
        across=across,
    )


def small_map(points: np.ndarray, look: Look, pixels: int) -> str:
    """A thumbnail, as an address that holds it. Only the selected rows keep their colours."""
    layers = flat_colors(look.coloring, len(points), look.hidden)
    return thumbnail(as_drawn(points), only_selected(layers, look.selected), pixels)


def small_twin(points: np.ndarray, pixels: int) -> str:
    return thumbnail(as_drawn(points), [(np.arange(len(points)), MUTED)], pixels)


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

"""A method's map, the same under other seeds, and its noise twin."""

from collections.abc import Sequence

import numpy as np

from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.scatter import Panel, axis_titles, map_chart
from dimred_core.figures.style import MUTED, Chart
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result

_MAP_HEIGHT, _SEED_HEIGHT, _TWIN_HEIGHT = 410, 250, 240
_MOST_IN_PASSING = 4_000


def main_map(
    prepared: Prepared,
    result: Result,
    caption: str,
    coloring: Coloring | None = None,
    selected: np.ndarray | None = None,
) -> Chart:
    return map_chart(
        [Panel(result.points, coloring=coloring)],
        _title(result.method),
        caption,
        prepared=prepared,
        axes=axis_titles(result),
        selected=selected,
        height=_MAP_HEIGHT,
        view=result.cache_key,
    )


def passing_map(points: np.ndarray, method: str) -> Chart:
    """A light frame of a layout that is still settling."""
    panel = Panel(points[sample_rows(len(points), _MOST_IN_PASSING, 0)])
    return map_chart([panel], _title(method), height=_MAP_HEIGHT - 50)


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
    twin: np.ndarray | None,
    caption: str,
    coloring: Coloring | None,
) -> Chart:
    if twin is None:
        return main_map(prepared, result, caption, coloring)
    panels = [Panel(result.points, "This data", coloring), Panel(twin, "Its noise twin")]
    title, axes = _title(result.method), axis_titles(result)
    chart = map_chart(panels, title, caption, prepared=prepared, axes=axes, height=_MAP_HEIGHT)
    chart.figure.data[-1].update(marker_color=MUTED, customdata=None, hovertext=None)
    chart.figure.data[-1].update(hovertemplate=None, hoverinfo="skip")
    return chart


def _title(method: str) -> str:
    return f"{find_method(method).title} map"

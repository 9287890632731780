"""The map, its seeds and its noise twin."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from dimred_core.analyses.groups.findings import twin_caption
from dimred_core.analyses.maps.figures import main_map, passing_map, seed_panels, twin_map
from dimred_core.analyses.maps.findings import map_caption, seeds_caption
from dimred_core.analyses.maps.twin import fit_twin
from dimred_core.figures.perceptual_map import perceptual_map, point_names
from dimred_core.methods.fitting import input_kind
from dimred_core.notes import counted
from pages._map.view import View
from pages._ui import jobs, plot, selection, show


def settling(method: str) -> Callable[[np.ndarray], None]:
    return lambda points: plot.frame(passing_map(points, method), "map")


def main(view: View, key: str) -> None:
    prepared, result = view.prepared, view.result
    selected = selection.current(prepared)
    if names := point_names(prepared):
        chart = perceptual_map(prepared, result, names, view.coloring(), selected, width=640)
    else:
        chart = main_map(prepared, result, map_caption(result.method), view.coloring(), selected)
    if selected is not None:  # Their description starts below the edge of a small screen.
        chart = replace(chart, title=f"{chart.title}: {counted(len(selected), 'row')} selected")
    on_lasso = None if prepared.matrix else selection.by_lasso(prepared, [result.points])
    show.chart(chart, key, on_lasso=on_lasso)


def arriving(place: Any, count: int) -> Callable[[tuple[np.ndarray, ...]], None]:
    """Shows each seed's panel in `place` as it finishes."""

    def draw(maps: tuple[np.ndarray, ...]) -> None:
        with place:
            plot.frame(seed_panels(maps, count=count), "seeds")

    return draw


def seeds(view: View) -> None:
    if view.runs is None:
        return
    maps, caption = view.runs.aligned, seeds_caption(view.runs)
    colorings = [view.coloring(panel) for panel in range(len(maps))]
    selected = selection.current(view.prepared)
    chart = seed_panels(maps, view.runs.seeds, caption, colorings, view.prepared, selected)
    show.chart(chart, "seeds", on_lasso=selection.by_lasso(view.prepared, maps))


def twin(view: View) -> None:
    prepared, result = view.prepared, view.result
    points = jobs.run(fit_twin, prepared, result.method, result.requested, text="Drawing noise")
    show.chart(twin_map(points, twin_caption(input_kind(prepared) == "sparse")), "twin")

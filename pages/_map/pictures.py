"""The map, its seeds and its noise twin."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.figures import Look, named_map, passing_map, seed_panels, twin_map
from dimred_core.analyses.maps.findings import map_caption, seeds_caption, twin_caption
from dimred_core.analyses.maps.seeds import SeedRuns
from dimred_core.figures.coloring import Coloring, column_coloring
from dimred_core.figures.perceptual_map import perceptual_map, point_names
from dimred_core.notes import counted
from pages._ui import jobs, plot, selection, show

BY_GROUP, BY_FIDELITY = "Groups found", "How faithfully placed"


def coloring(mapped: Map, color: str) -> Coloring | None:
    if color == BY_GROUP:
        groups = mapped.study.groups
        return None if groups.obstacle else groups.coloring()
    if color == BY_FIDELITY:
        by_row = mapped.fidelity.by_row if mapped.fidelity else None
        return None if by_row is None else Coloring("Share of neighbours kept", by_row)
    return column_coloring(mapped.prepared, color)


def settling(method: str) -> Callable[[np.ndarray], None]:
    return lambda points: plot.frame(passing_map(points, method), "map")


def main(mapped: Map, color: str, key: str, can_wait: bool = True) -> None:
    prepared, result = mapped.prepared, mapped.result
    selected = selection.current(prepared)
    has_colors = can_wait or jobs.is_ready(lambda: coloring(mapped, color))
    colors = coloring(mapped, color) if has_colors else None
    if names := point_names(prepared):
        chart = perceptual_map(prepared, result, names, colors, selected, width=640)
    else:
        chart = named_map(
            mapped.unjudged_rows,
            result,
            map_caption(result.method),
            Look(colors, selected),
            (480, 400),
        )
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


def seeds(mapped: Map, runs: SeedRuns | None, color: str) -> None:
    if runs is None:
        return
    maps, prepared = runs.aligned, mapped.prepared
    colorings = [coloring(mapped, color)] * len(maps)
    selected = selection.current(prepared)
    chart = seed_panels(maps, runs.seeds, seeds_caption(runs), colorings, prepared, selected)
    show.chart(chart, "seeds", on_lasso=selection.by_lasso(prepared, maps))


def twin(mapped: Map) -> None:
    show.chart(
        twin_map(mapped.twin, twin_caption(mapped.study.own_table.sparse is not None)), "twin"
    )

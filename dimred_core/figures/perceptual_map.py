"""A map with a name beside each point, and no name on top of another."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.figures.axes import shortened
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.label_layout import text_width
from dimred_core.figures.scatter import Panel, axis_titles, map_chart
from dimred_core.figures.style import MUTED, Chart, plain
from dimred_core.methods.maps import NOT_MEASUREMENTS
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result, as_drawn

MOST_NAMED_ROWS = 60
_MOST_LABELS, _LONGEST_NAME = 200, 32
_HEIGHT = 440
_NARROW_WIDTHS, _AXIS_WIDTH = (450, 325), 60
_DOT = 6  # a marker's radius with some air
# Where Plotly puts the middle of a text, in halves of its size: a little higher than is asked.
_SHIFT, _LIFT = np.array([1, 0.77]), np.array([0, 0.15])
_REACHES = (7, 16, 28, 42, 60, 80, 105, 135)
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 65, 115, 295, 245])


def point_names(prepared: Prepared) -> list[str] | None:
    """A matrix's items, or a small table's row names. None if the points should go unnamed."""
    if prepared.matrix:
        return list(prepared.columns)
    if len(prepared.rows) > MOST_NAMED_ROWS:
        return None
    for name in prepared.named(Role.IDENTIFIER, Role.LABEL):
        cells = prepared.frame[name]
        if prepared.table.by_name[name].kind == "text" and cells.nunique() > 0.8 * len(cells):
            return cells.astype("str").fillna("").tolist()
    return None


def perceptual_map(
    prepared: Prepared,
    result: Result,
    names: list[str],
    coloring: Coloring | None = None,
    selected: np.ndarray | None = None,
    width: int = 700,
    hidden: Collection[str] = (),
    paths: Sequence[np.ndarray] = (),
) -> Chart:
    """The first two dimensions, with names that stay apart in a plot at least `width` pixels wide.

    Only axes with a share of variance carry numbers.
    """
    axes = None if result.model.variance_shares() is None else axis_titles(result)
    caption = "Points that lie close together are alike."
    if result.method == "mds":
        caption += " Only the distances matter: the map could be turned or mirrored."
    elif not find_method(result.method).axis:
        caption += f" {NOT_MEASUREMENTS}"
    chart = map_chart(
        [Panel(result.points, coloring=coloring)],
        "Perceptual map" if prepared.matrix else "Map",
        caption,
        prepared=prepared,
        axes=axes,
        selected=selected,
        height=_HEIGHT,
        view=result.cache_key,
        hidden=hidden,
        paths=paths,
    )
    points = as_drawn(result.points)
    has_key = coloring is not None
    room = np.array(
        [width - _AXIS_WIDTH * bool(axes), _HEIGHT - 28 - 48 * bool(axes) - 30 * has_key]
    )
    labels = [shortened(name, _LONGEST_NAME) for name in names]
    unnamed = add_names(chart.figure, points, labels, room, [(range(len(names)), {"meta": "rows"})])
    if not unnamed:
        return chart
    hint = f"{unnamed:,} names did not fit; point at a dot to see its name."
    return replace(chart, caption=f"{chart.caption} {hint}")


def add_names(
    figure: go.Figure,
    points: np.ndarray,
    names: list[str],
    room: np.ndarray,
    looks: Sequence[tuple[range, dict[str, Any]]],
    in_view: np.ndarray | None = None,
) -> int:
    """Returns how many names found no room. `looks` gives each run of points its own trace.

    `in_view` are more places that the plot must reach. Narrower layouts come too (see theme.js).
    """
    reached = points if in_view is None else np.vstack([points, in_view])
    runs = tuple((run.start, run.stop) for run, _ in looks)
    margin = 0 if figure.layout.xaxis.showticklabels is False else _AXIS_WIDTH
    widths = [int(room[0]), *(x - margin for x in _NARROW_WIDTHS if x - margin < room[0])]
    layouts = [
        _laid_out(points, tuple(names), np.array([x, room[1]]), runs, reached) for x in widths
    ]
    for layout, width in zip(layouts, widths, strict=True):
        layout["width"] = width + margin
    own, *narrower = layouts
    meta = {"names": {"first": len(figure.data), "width": own["width"], "narrower": narrower}}
    quiet = {"hoverinfo": "skip", "showlegend": False}
    line = {"mode": "lines", "line": {"color": MUTED, "width": 0.8}}
    words = {"mode": "text", "texttemplate": "%{hovertext}", "cliponaxis": False}
    for (_, look), leaders, texts in zip(
        looks, own["traces"][::2], own["traces"][1::2], strict=True
    ):
        figure.add_scatter(meta=look.get("meta"), **line, **leaders, **quiet)
        figure.add_scatter(**words | texts | quiet).data[-1].update(look)
    figure.update_layout(xaxis_range=own["across"], yaxis_range=own["up"], meta=meta)
    return len(names) - sum(len(texts["x"]) for texts in own["traces"][1::2])


@stage
def _laid_out(
    points: np.ndarray,
    names: tuple[str, ...],
    room: np.ndarray,
    runs: tuple[tuple[int, int], ...],
    reached: np.ndarray,
) -> dict[str, Any]:
    """Each axis's range, and for each run the keys of its leader lines' trace and of its names'."""
    font = 14 if len(names) <= 25 and room[0] > 400 else 11
    middle = (reached.min(axis=0) + reached.max(axis=0)) / 2
    spare = (min(110, room[0] / 5), 50)
    unit = np.max(np.ptp(reached, axis=0) / (room - spare)) or 1.0  # data units in a pixel
    sizes = np.array([(text_width(name) * font + 4, 1.3 * font) for name in names])
    placed = place_labels((points - middle) / unit, sizes, room)
    traces: list[dict[str, Any]] = []
    for start, stop in runs:
        own = [at for at in placed if start <= at < stop]
        anchors = np.array([placed[at][0] for at in own]).reshape(-1, 2) * unit + middle
        gaps = np.full_like(anchors, np.nan)
        is_apart = np.linalg.norm(anchors - points[own], axis=1) > (_REACHES[0] + 1) * unit
        leaders = np.stack([points[own], anchors, gaps], axis=1)[is_apart].reshape(-1, 2)
        traces += (dict(zip("xy", at.T.tolist(), strict=True)) for at in (leaders, anchors))
        traces[-1] |= {
            "hovertext": [plain(names[at]) for at in own],
            "textposition": [_text_position(placed[at][1]) for at in own],
            "textfont": {"size": font},
        }
    across, up = np.column_stack([middle - room / 2 * unit, middle + room / 2 * unit]).tolist()
    return {"traces": traces, "across": across, "up": up}


def _text_position(side: np.ndarray) -> str:
    across, up = side + 1
    return f"{('bottom', 'middle', 'top')[up]} {('left', 'center', 'right')[across]}"


def place_labels(
    points: np.ndarray, sizes: np.ndarray, room: np.ndarray
) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """For each label that fits, its anchor and the side (-1, 0 or 1 on each axis) that it lies on.

    All in pixels from the middle of `room`. Crowded points choose first, and each takes the
    nearest spot that covers no point, label or leader line.
    """
    headings = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_REACHES), 1))
    reaches = np.repeat(_REACHES, len(_ANGLES))
    sides = (np.sign(headings) * (np.abs(headings) > 0.35)).astype(int)
    gaps = np.linalg.norm(points[:_MOST_LABELS, None] - points, axis=2)
    centers, halves = points, np.full(points.shape, float(_DOT))
    placed = {}
    for at in np.argsort(-np.exp(-gaps / 30).sum(axis=1), kind="stable").tolist():
        anchors, half = points[at] + headings * reaches[:, None], sizes[at] / 2
        boxes = anchors + (sides * _SHIFT + _LIFT) * half
        clearance = (np.abs(boxes[:, None] - centers) - half - halves).max(axis=2)
        clearance[:, at] = np.inf
        free = (clearance.min(axis=1) > 0) & (np.abs(boxes) + half <= room / 2).all(axis=1)
        if not free.any():
            continue
        along = np.linspace(0.2, 1, 6)[:, None, None]
        leaders = points[at] + along * (anchors - points[at])
        others = slice(len(points), None)
        crosses = (np.abs(leaders[:, :, None] - centers[others]) < halves[others]).all(axis=3)
        # A name that nearly touches another point could be read as that point's.
        doubt = np.maximum(10 - clearance[:, : len(points)].min(axis=1), 0)
        best = np.where(free, reaches + 60 * crosses.any(axis=(0, 2)) + doubt, np.inf).argmin()
        placed[at] = (anchors[best], sides[best])
        centers = np.vstack([centers, boxes[best], leaders[:, best]])
        halves = np.vstack([halves, half, np.ones((len(along), 2))])
    return placed

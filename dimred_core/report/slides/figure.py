"""A Plotly figure's JSON, read as the few things that a slide can draw."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from plotly.colors import sample_colorscale

from dimred_core.figures.anonymous import trace_values
from dimred_core.figures.style import ACCENT, MUTED, PALETTE
from dimred_core.notes import amount
from dimred_core.report.slides.canvas import storable

Trace = dict[str, Any]

MOST_POINTS = 5_000  # PowerPoint draws each as a shape, and slows down beyond this.
_SHADES = 8
_OPPOSITE = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}


@dataclass(frozen=True, eq=False)
class DrawnSeries:
    x: np.ndarray
    y: np.ndarray
    mode: str  # "bars", or any of "markers", "lines" and "text", joined by +
    look: Trace  # Plotly's own keys, for what is not listed here
    colors: tuple[str, ...] = (MUTED,)  # one, or one for each bar
    name: str = ""
    is_in_key: bool = False
    texts: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()  # of its point, on which each text lies


@dataclass(frozen=True, eq=False)
class Plot:
    """One panel of a figure."""

    series: tuple[DrawnSeries, ...]
    grid: Trace | None  # a heatmap
    x: Trace
    y: Trace
    title: str
    is_stacked: bool
    pixels: float  # its height in the figure, for which its words were placed


def plots_of(figure: dict[str, Any]) -> list[Plot]:
    layout, share = figure["layout"], share_drawn(figure)
    panels: dict[tuple[str, str], list[Trace]] = {}
    for trace in figure["data"]:
        panels.setdefault((trace.get("xaxis", "x"), trace.get("yaxis", "y")), []).append(trace)
    plots = []
    for (x, y), traces in panels.items():
        has_key = layout.get("showlegend", len(figure["data"]) > 1)
        series = [one for at, trace in enumerate(traces) for one in _series(trace, at, share)]
        series = [x if has_key or _is_shade(x) else replace(x, is_in_key=False) for x in series]
        notes = layout.get("annotations", ())
        series += _shapes(layout.get("shapes", ()), x, y, series)
        series += _words([one for one in notes if _refs(one) == (x, y)])
        headings = (
            one for one in notes if _refs(one) == (f"{x} domain", f"{y} domain") and one["y"] == 1
        )
        # Under a cloud of rows, a heatmap is only their density.
        grids = (one for one in traces if one["type"] == "heatmap")
        plots.append(
            Plot(
                tuple(series),
                None if any(one.get("meta") == "rows" for one in traces) else next(grids, None),
                layout.get(f"xaxis{x[1:]}", {}),
                layout.get(f"yaxis{y[1:]}", {}),
                literal(next((one["text"] for one in headings), "")),
                layout.get("barmode") in ("stack", "relative"),
                layout.get("height", 380)
                * np.ptp(layout.get(f"yaxis{y[1:]}", {}).get("domain", (0, 1))),
            )
        )
    return [plot for plot in plots if plot.series or plot.grid]


def share_drawn(figure: dict[str, Any]) -> float:
    """Of the points that are rows. They were shuffled, so the first of them are a random sample."""
    count = sum(len(trace_values(trace["x"])) for trace in figure["data"] if _is_cloud(trace))
    return min(1.0, MOST_POINTS / max(count, 1))


def literal(text: object) -> str:
    """Plotly's markup as plain text. Users' own angle brackets were escaped, and come back."""
    return storable(html.unescape(re.sub(r"<[^>]*>", "", str(text).replace("<br>", "\n"))))


def axis_title(axis: Trace) -> str:
    return literal(axis.get("title", {}).get("text", ""))


def tick_names(axis: Trace) -> dict[float, str]:
    places = _numbers(axis.get("tickvals", [])).tolist()
    if axis.get("type") == "log":  # By itself, it would be numbered only at powers of ten.
        return {place: f"{place:g}" for place in places}
    return dict(zip(places, map(literal, trace_values(axis.get("ticktext", []))), strict=False))


def shades(scale: Any, places: np.ndarray) -> list[str]:
    """The colours of a Plotly scale at places from 0 to 1, as they look on white."""
    opaque = [[float(at), "rgb({}, {}, {})".format(*_on_white(color))] for at, color in scale]
    return [hex_color(one) for one in sample_colorscale(opaque, np.clip(places, 0, 1).tolist())]


def hex_color(color: object) -> str:
    return "#{:02X}{:02X}{:02X}".format(*_on_white(str(color)))


def _on_white(color: str) -> list[int]:
    if re.fullmatch(r"#\w{6}", color):
        return list(bytes.fromhex(color[1:]))
    if not color.startswith("rgb"):
        return _on_white(MUTED)
    red, green, blue, alpha = [*map(float, re.findall(r"[\d.]+", color)), 1.0][:4]
    return [round(alpha * part + (1 - alpha) * 255) for part in (red, green, blue)]


def _is_cloud(trace: Trace) -> bool:
    return trace.get("meta") == "rows" and trace.get("mode") == "markers"


def _is_shade(series: DrawnSeries) -> bool:
    """Its entry in the key stands for Plotly's colour bar."""
    return "cmin" in series.look.get("marker", {})


def _numbers(stored: Any) -> np.ndarray:
    return np.array([np.nan if x is None else x for x in trace_values(stored)], float)


def _series(trace: Trace, position: int, share: float) -> Iterator[DrawnSeries]:
    kind, marker, name = trace["type"], trace.get("marker", {}), literal(trace.get("name", ""))
    color = marker.get("color", trace.get("line", {}).get("color", PALETTE[position % 10]))
    is_in_key = bool(name) and trace.get("showlegend", True)
    if kind == "box":
        yield from _box(trace, hex_color(color), name, is_in_key)
    if kind not in ("bar", "scatter", "scattergl", "scatter3d"):
        return
    count = len(trace_values(trace.get("x", trace.get("y", []))))
    x, y = (
        _numbers(trace[axis]) if axis in trace else np.arange(count) + trace.get(f"{axis}0", 0.0)
        for axis in "xy"
    )
    if _is_cloud(trace):
        x, y = (places[: int(np.ceil(share * count))] for places in (x, y))
    mode = "bars" if kind == "bar" else trace.get("mode", "lines+markers")
    is_written = "text" in mode or trace.get("textposition") in ("outside", "inside")
    texts = trace.get("hovertext" if "texttemplate" in trace else "text", []) if is_written else []
    sides = np.resize(trace.get("textposition", "center"), len(texts))
    one = DrawnSeries(
        x, y, mode, trace, (), name, is_in_key, tuple(map(literal, texts)), tuple(sides)
    )
    if not len(x):
        return
    if isinstance(color, str) or isinstance(trace_values(color)[0], str):
        yield replace(one, colors=tuple(map(hex_color, np.atleast_1d(color))))
    elif "cmin" in marker:
        yield from _by_shade(one, _numbers(color)[: len(x)], marker)
    else:
        yield replace(one, colors=(ACCENT,))


def _by_shade(whole: DrawnSeries, values: np.ndarray, marker: Trace) -> Iterator[DrawnSeries]:
    """A series has one colour, so a scale becomes a few of them."""
    low, high, bar = marker["cmin"], marker["cmax"], marker.get("colorbar", {})
    places = np.clip((values - low) / ((high - low) or 1), 0, 1)
    steps, ends = np.minimum(places * _SHADES, _SHADES - 1).astype(int), tick_names(bar)
    for step in np.unique(steps):
        own = steps == step
        about = f"about {amount(float(np.median(values[own])), 3)}"
        name = ends.get({0: 0, _SHADES - 1: 1}.get(step, -1), "") if ends else about
        yield replace(
            whole,
            x=whole.x[own],
            y=whole.y[own],
            colors=tuple(shades(marker["colorscale"], np.median(places[own], keepdims=True))),
            name=f"{axis_title(bar)} {name}".strip(),
            is_in_key=bool(name) and marker.get("showscale", True),
        )


def _box(trace: Trace, color: str, name: str, is_in_key: bool) -> Iterator[DrawnSeries]:
    """A thin line for the whiskers, a thick one for the box, and the median."""
    parts = (("lowerfence", "upperfence"), 1.5), (("q1", "q3"), 8), (("median",), 0)
    for ends, width in parts:
        x = np.concatenate([_numbers(trace[end]) for end in ends])
        y, look = np.resize(_numbers(trace["y"]), len(x)), {"line": {"width": width}}
        mode, shade = ("lines", color) if width else ("markers", "#1B2430")
        yield DrawnSeries(x, y, mode, look, (shade,), name, is_in_key and width == 8)


def _refs(item: Trace) -> tuple[str, str]:
    return item.get("xref", "x"), item.get("yref", "y")


def _shapes(shapes: Any, x: str, y: str, drawn: list[DrawnSeries]) -> list[DrawnSeries]:
    """Lines and ovals. A line across the panel runs as far as the series do."""
    found = []
    for shape in shapes if drawn else ():
        if tuple(ref.removesuffix(" domain") for ref in _refs(shape)) != (x, y):
            continue
        ends = []
        for axis, ref in zip("xy", _refs(shape), strict=True):
            every = np.concatenate([getattr(one, axis) for one in drawn])
            own = [shape[f"{axis}0"], shape[f"{axis}1"]]
            ends.append(np.array([np.nanmin(every), np.nanmax(every)] if " " in ref else own))
        if shape["type"] == "circle":
            turn = np.linspace(0, 2 * np.pi, 33)
            waves = zip(ends, (np.cos(turn), np.sin(turn)), strict=True)
            ends = [pair.mean() + np.ptp(pair) / 2 * wave for pair, wave in waves]
        if shape["type"] in ("line", "circle"):
            color = hex_color(shape.get("line", {}).get("color"))
            found.append(DrawnSeries(ends[0], ends[1], "lines", shape, (color,)))
    return found


def _words(notes: list[Trace]) -> list[DrawnSeries]:
    """Annotations, and the lines that lead to those which are set away from their place."""
    if not notes:
        return []
    places = np.array([(one["x"], one["y"]) for one in notes], float)
    is_led = np.array([one.get("axref") == one.get("xref", "x") for one in notes])
    ends = places.copy()
    ends[is_led] = np.reshape([(x["ax"], x["ay"]) for x in compress(notes, is_led)], (-1, 2))
    leaders = np.stack([places, ends, places * np.nan], axis=1)[is_led].reshape(-1, 2)
    sides = tuple(
        _OPPOSITE.get(one.get("xanchor", "")) or _OPPOSITE.get(one.get("yanchor", ""), "center")
        for one in notes
    )
    texts = tuple(literal(one.get("text", "")) for one in notes)
    words = DrawnSeries(
        ends[:, 0], ends[:, 1], "text", {"notes": notes}, name="Labels", texts=texts, sides=sides
    )
    lines = DrawnSeries(
        leaders[:, 0], leaders[:, 1], "lines", {"line": {"width": 1}}, name="Leaders"
    )
    return [lines, words] if is_led.any() else [words]

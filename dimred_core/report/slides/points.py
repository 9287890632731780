"""A panel of points, lines and words as a native scatter chart."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_TICK_LABEL_POSITION

from dimred_core.figures.anonymous import round_step, trace_values
from dimred_core.report.slides.canvas import Box, set_font
from dimred_core.report.slides.chart_data import PointData
from dimred_core.report.slides.chart_parts import (
    cells,
    element,
    fix_plot_area,
    style_axis,
    style_chart,
    style_line,
)
from dimred_core.report.slides.figure import (
    DrawnSeries,
    Plot,
    Trace,
    axis_title,
    hex_color,
    tick_names,
)

_SIDES = {
    "left": XL_LABEL_POSITION.LEFT,
    "right": XL_LABEL_POSITION.RIGHT,
    "top": XL_LABEL_POSITION.ABOVE,
    "bottom": XL_LABEL_POSITION.BELOW,
}
_LETTER = 0.088  # inches, at the size of a key or a label
_SMALLEST_TYPE = 7
_AXIS, _HALF_A_LINE = 60, 9  # pixels: under a figure's plot, and of its words
_MOST_KEYS_ABOVE = 60  # letters


class _Range(NamedTuple):
    low: float
    high: float
    step: float | None
    is_reversed: bool

    @property
    def first(self) -> float:
        return self.high if self.is_reversed else self.low


def add_points(slide: Any, box: Box, plot: Plot) -> Any:
    if "scaleanchor" in plot.y:  # Round numbers on its axes would take room from a map.
        bare = {"showticklabels": False}
        plot = replace(plot, x=plot.x | bare, y=plot.y | bare)
    series = [part for one in plot.series for part in (*_error_bars(one), one)]
    keys = [one.name for one in series if one.is_in_key]
    key_at_right = sum(len(name) + 6 for name in keys) > _MOST_KEYS_ABOVE * box.width / 7
    inner = _inner(box, plot, keys, key_at_right)
    across, up = _ranges(plot, series, inner)
    # Words were kept apart at the figure's own scale, so they shrink as much as the data does.
    pixels = plot.pixels - _AXIS * bool(axis_title(plot.x))
    points_a_pixel = min(1.0, 72 * inner.height / pixels)
    series = [_off_the_corner(one, _HALF_A_LINE * (up.high - up.low) / pixels) for one in series]
    series += _tick_labels(plot, across, up)
    data = PointData()
    for at, one in enumerate(series, start=1):
        points = data.add_series(one.name or f"Series {at}")
        # LibreOffice loses a series if a later one is longer, so the first is filled with blanks.
        blanks = [None] * (max(len(x.x) for x in series) - len(one.x)) * (at == 1)
        for x, y in zip(cells(one.x) + blanks, cells(one.y) + blanks, strict=True):
            points.add_data_point(x, y)
    frame = slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *box.emu, data)
    chart = frame.chart
    for drawn, one in zip(chart.plots[0].series, series, strict=True):
        style_line(drawn, one)
        _label(drawn, one, points_a_pixel)
    style_chart(chart, plot, series, key_at_right)
    _scale(chart.category_axis, plot.x, across, up)
    _scale(chart.value_axis, plot.y, up, across)
    fix_plot_area(chart, box, inner)
    return frame


def _has_numbers(axis: Trace) -> bool:
    return axis.get("showticklabels", True) and axis.get("visible", True) and not tick_names(axis)


def _inner(box: Box, plot: Plot, keys: list[str], key_at_right: bool) -> Box:
    """Where the data is drawn, within the chart. It is fixed, so that a map is not stretched."""
    names = max(map(len, tick_names(plot.y).values()), default=0)
    left = 0.1 + 0.6 * _has_numbers(plot.y) + 0.3 * bool(axis_title(plot.y)) + _LETTER * names
    has_ticks = _has_numbers(plot.x) or bool(tick_names(plot.x))
    below = 0.05 + 0.3 * has_ticks + 0.35 * bool(axis_title(plot.x))
    top = 0.1 + 0.35 * bool(plot.title) + 0.4 * bool(keys and not key_at_right)
    right = 0.2 + key_at_right * (0.4 + _LETTER * max(map(len, keys), default=0))
    left, right = min(left, 0.45 * box.width), min(right, 0.4 * box.width)
    return Box(left, top, box.width - left - right, max(box.height - top - below, box.height / 3))


def _ranges(plot: Plot, series: list[DrawnSeries], inner: Box) -> list[_Range]:
    axes, is_square = (plot.x, plot.y), "scaleanchor" in plot.y
    values = (np.concatenate([getattr(one, name) for one in series]) for name in "xy")
    ends = np.array([_ends(axis, own) for axis, own in zip(axes, values, strict=True)])
    if is_square:
        room = np.array([inner.width, inner.height])
        unit = np.max(np.ptp(ends, axis=1) / room)
        ends = ends.mean(axis=1, keepdims=True) + np.outer(room * unit / 2, [-1, 1])
    return [_rounded(axis, own) for axis, own in zip(axes, ends, strict=True)]


def _ends(axis: Trace, values: np.ndarray) -> np.ndarray:
    """From the first to the last, as Plotly has them: of a log axis, the powers of ten."""
    if None not in axis.get("range", [None]):
        return np.array(axis["range"], float)
    is_log = axis.get("type") == "log"
    values = np.log10(values[values > 0]) if is_log else values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    margin = 0.05 * (high - low) or 0.5
    starts_at_zero = 0 <= low <= (np.inf if axis.get("rangemode") == "tozero" else margin)
    ends = np.array([0 if starts_at_zero and _has_numbers(axis) else low - margin, high + margin])
    return ends[::-1] if axis.get("autorange") == "reversed" else ends


def _rounded(axis: Trace, ends: np.ndarray) -> _Range:
    """PowerPoint counts ticks from an axis's minimum, so that must be a round number."""
    (low, high), step = np.sort(ends).tolist(), None
    if axis.get("type") == "log":
        low, high = 10**low, 10**high
    elif _has_numbers(axis):
        step = max(round_step((high - low) / 6), axis.get("dtick", 0))
        low = np.floor(low / step + 1e-9) * step
    # As exact as the points are, so that a name on the edge is inside.
    low, high = (float(f"{end:.7g}") for end in (low, high))
    return _Range(low, high, step, bool(ends[0] > ends[1]))


def _scale(axis: Any, source: Trace, own: _Range, other: _Range) -> None:
    if source.get("type") == "log":
        axis._element.scaling.insert(0, element('<c:logBase val="10"/>'))
    axis.reverse_order, axis.major_unit = own.is_reversed, own.step
    axis.minimum_scale, axis.maximum_scale = own.low, own.high
    if not (_has_numbers(source) or axis_title(source)):
        axis.visible = axis.has_major_gridlines = False
        return
    style_axis(axis, source, has_grid=_has_numbers(source))
    if other.step is None and not source.get("zeroline"):  # Its zero would mean nothing.
        axis.format.line.fill.background()
    place = XL_TICK_LABEL_POSITION.HIGH if other.is_reversed else XL_TICK_LABEL_POSITION.LOW
    axis.tick_label_position = place if _has_numbers(source) else XL_TICK_LABEL_POSITION.NONE


def _off_the_corner(series: DrawnSeries, step: float) -> DrawnSeries:
    """A label can be beside its point or above it, but not both, so an unseen point moves."""
    if series.mode != "text":
        return series
    rises = {"top left": 1, "top right": 1, "bottom left": -1, "bottom right": -1}
    return replace(series, y=series.y + step * np.array([rises.get(x, 0) for x in series.sides]))


def _tick_labels(plot: Plot, across: _Range, up: _Range) -> list[DrawnSeries]:
    """A scatter chart's axes hold only numbers, so names are the labels of unseen points."""
    found = []
    for axis, own, other, side in ((plot.x, across, up, "bottom"), (plot.y, up, across, "left")):
        if names := {x: name for x, name in tick_names(axis).items() if own.low <= x <= own.high}:
            places = [np.array(list(names)), np.full(len(names), other.first)]
            x, y = places if side == "bottom" else places[::-1]
            words = {"texts": tuple(names.values()), "sides": (side,) * len(names)}
            found.append(DrawnSeries(x, y, "text", {}, ("#FFFFFF",), "Names", False, **words))
    return found


def _error_bars(series: DrawnSeries) -> list[DrawnSeries]:
    """As one line with gaps."""
    found = []
    for axis in "xy":
        if "array" in (error := series.look.get(f"error_{axis}", {})):
            above, below = (
                trace_values(error.get(key, error["array"])).astype(float)
                for key in ("array", "arrayminus")
            )
            own, other = (series.x, series.y) if axis == "x" else (series.y, series.x)
            along = np.column_stack([own - below, own + above, own * np.nan]).ravel()
            x, y = (along, np.repeat(other, 3))[:: 1 if axis == "x" else -1]
            found.append(
                DrawnSeries(x, y, "lines", {"line": {"width": 1.2}}, series.colors, "Range")
            )
    return found


def _label(drawn: Any, series: DrawnSeries, points_a_pixel: float) -> None:
    notes = series.look.get("notes") or [{"font": series.look.get("textfont", {})}] * len(
        series.texts
    )
    for at, (text, side, note) in enumerate(zip(series.texts, series.sides, notes, strict=True)):
        if not text:
            continue
        label, size = drawn.points[at].data_label, note.get("font", {}).get("size", 12)
        label.text_frame.text, label.text_frame.word_wrap = text, False
        sides = (position for word, position in _SIDES.items() if word in side)
        label.position = next(sides, XL_LABEL_POSITION.CENTER)
        for paragraph in label.text_frame.paragraphs:
            for run in paragraph.runs:
                set_font(run.font, max(round(size * points_a_pixel), _SMALLEST_TYPE))
        if "bgcolor" in note:
            drawn._element.xpath("c:dLbls/c:dLbl/c:tx")[-1].addnext(_plate(note))
    # The library turns on a label for every point once one has its own.
    for switch in drawn._element.xpath("c:dLbls/c:showVal"):
        switch.set("val", "0")


def _plate(note: Trace) -> Any:
    """What a name on a map is written on."""
    fill = '<a:solidFill><a:srgbClr val="FFFFFF"><a:alpha val="86000"/></a:srgbClr></a:solidFill>'
    color, width = hex_color(note.get("bordercolor"))[1:], round(9_500 * note.get("borderwidth", 1))
    border = f'<a:ln w="{width}"><a:solidFill><a:srgbClr val="{color}"/></a:solidFill></a:ln>'
    return element(f"<c:spPr>{fill}{border}</c:spPr>")

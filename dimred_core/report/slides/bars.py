"""A panel of bars, with any lines over them, as a native chart."""

from typing import Any

import numpy as np
import pandas as pd
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_TICK_LABEL_POSITION

from dimred_core.report.slides.canvas import LETTER, Box, rgb, set_font
from dimred_core.report.slides.chart_data import BarData
from dimred_core.report.slides.chart_parts import (
    cells,
    element,
    fix_plot_area,
    style_axis,
    style_chart,
    style_line,
)
from dimred_core.report.slides.figure import DrawnSeries, Plot, axis_title, tick_names

_TYPES = {  # by whether the bars lie down, and whether they are stacked
    (False, False): XL_CHART_TYPE.COLUMN_CLUSTERED,
    (False, True): XL_CHART_TYPE.COLUMN_STACKED,
    (True, False): XL_CHART_TYPE.BAR_CLUSTERED,
    (True, True): XL_CHART_TYPE.BAR_STACKED,
}
_TALLEST_BAR = 0.9  # inches, with its gap


def add_bars(slide: Any, box: Box, plot: Plot) -> Any:
    bars = [one for one in plot.series if one.mode == "bars"]
    is_lying = bars[0].look.get("orientation") == "h"
    named, measured = (plot.y, plot.x) if is_lying else (plot.x, plot.y)
    by_place = {x: pd.Series(*((x.x, x.y) if is_lying else (x.y, x.x))) for x in plot.series}
    places = np.unique(np.concatenate([by_place[one].index for one in bars]))
    # A line can share the bars' axis only if they stand, and it has a value at their places.
    lines = [
        one
        for one in plot.series
        if one not in bars and not is_lying and one.name and by_place[one].index.is_unique
    ]
    data, names = BarData(), tick_names(named)
    data.categories = [" ".join(names.get(place, f"{place:g}").split()) for place in places]
    for one in (*bars, *lines):
        name = one.name or axis_title(measured) or "Value"
        data.add_series(name, cells(by_place[one].reindex(places).to_numpy()))
    if is_lying:
        box = box._replace(height=min(box.height, 1.2 + _TALLEST_BAR * len(places)))
    frame = slide.shapes.add_chart(_TYPES[is_lying, plot.is_stacked], *box.emu, data)
    chart = frame.chart
    chart.plots[0].gap_width, chart.plots[0].vary_by_categories = 45, False
    size = float(np.clip(42 * box.height / len(places), 7, 14)) // 1 if is_lying else 12
    for drawn, one in zip(chart.plots[0].series, bars, strict=False):
        _style_bars(drawn, one, np.searchsorted(places, by_place[one].index), size)
    if lines:
        _as_lines(chart, lines)
    style_chart(chart, plot, [*bars, *lines], key_at_right=False)
    style_axis(chart.category_axis, named, has_grid=False)
    style_axis(chart.value_axis, measured, has_grid=True)
    set_font(chart.category_axis.tick_labels.font, size)
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    if all(np.nanmin(by_place[one]) >= 0 for one in bars):
        chart.value_axis.minimum_scale = 0  # PowerPoint would cut the bars to stress a difference.
    if 0.9 < max(x.max() for x in by_place.values()) <= 1:  # No share or correlation is 120%.
        chart.value_axis.maximum_scale = 1
    if None not in measured.get("range", [None]):
        start, end = np.round(sorted(measured["range"]), 1).tolist()
        chart.value_axis.minimum_scale, chart.value_axis.maximum_scale = start, end
    if is_lying:
        chart.category_axis.reverse_order = True
        chart.value_axis._element.xpath("c:crosses")[0].set("val", "max")  # It stays below.
        _name_every_bar(chart.category_axis._element)
        longest = max(len(one.label) for one in data.categories)
        left = min(0.3 + longest * size * LETTER / 72, box.width / 2)
        right = (
            0.3 + max((len(x) for one in bars for x in one.texts), default=0) * size * LETTER / 72
        )
        top, below = (
            0.1 + 0.4 * (chart.has_legend + chart.has_title),
            0.35 + 0.35 * bool(axis_title(measured)),
        )
        fix_plot_area(
            chart, box, Box(left, top, box.width - left - right, box.height - top - below)
        )
    return frame


def _name_every_bar(axis: Any) -> None:
    """Left to themselves, PowerPoint and LibreOffice skip every other name once one wraps."""
    axis.xpath("c:txPr/a:bodyPr")[0].set("rot", "0")
    axis.xpath("c:lblOffset")[0].addnext(element('<c:tickLblSkip val="1"/>'))


def _style_bars(drawn: Any, series: DrawnSeries, positions: np.ndarray, size: float) -> None:
    drawn.invert_if_negative = False
    _fill(drawn, series.colors[0])
    for position, color in zip(positions.tolist(), series.colors, strict=False):
        if color != series.colors[0]:
            _fill(drawn.points[position], color)
    for point in drawn._element.xpath("c:dPt"):  # Or a negative bar would be drawn hollow.
        point.insert(1, element('<c:invertIfNegative val="0"/>'))
    for position, text in zip(positions.tolist(), series.texts, strict=False):
        label = drawn.points[position].data_label
        label.text_frame.text, label.position = text, XL_LABEL_POSITION.OUTSIDE_END
        set_font(label.text_frame.paragraphs[0].runs[0].font, size, is_bold=True)


def _fill(target: Any, color: str) -> None:
    target.format.fill.solid()
    target.format.fill.fore_color.rgb = rgb(color)


def _as_lines(chart: Any, lines: list[DrawnSeries]) -> None:
    """Move the last series into a line chart on the same axes."""
    bars = chart.plots[0]._element
    axes = "".join(f'<c:axId val="{int(one)}"/>' for one in bars.xpath("c:axId/@val"))
    head = '<c:grouping val="standard"/><c:varyColors val="0"/>'
    bars.addnext(over := element(f'<c:lineChart>{head}<c:marker val="1"/>{axes}</c:lineChart>'))
    for at, series in enumerate(bars.xpath("c:ser")[-len(lines) :]):
        series._remove_invertIfNegative()
        over.insert(2 + at, series)
    for drawn, one in zip(chart.plots[1].series, lines, strict=True):
        style_line(drawn, one)

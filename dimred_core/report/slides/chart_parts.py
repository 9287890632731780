"""What bar and scatter charts share: the look of a series, axes and the key."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pptx.enum.chart import XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from dimred_core.report.slides.canvas import QUIET, RULE, Box, rgb, set_font
from dimred_core.report.slides.figure import DrawnSeries, Plot, Trace, axis_title

_MARKERS = {
    "square": XL_MARKER_STYLE.SQUARE,
    "diamond": XL_MARKER_STYLE.DIAMOND,
    "triangle": XL_MARKER_STYLE.TRIANGLE,
}
_DASHES = {"dash": MSO_LINE.DASH, "dot": MSO_LINE.SQUARE_DOT}


def element(xml: str) -> Any:
    """For the few settings that python-pptx has no property for. No user's text goes in here."""
    return parse_xml(f"<c:root {nsdecls('c', 'a')}>{xml}</c:root>")[0]


def cells(numbers: np.ndarray) -> list[float | None]:
    return [float(f"{x:.7g}") if np.isfinite(x) else None for x in numbers]


def style_chart(chart: Any, plot: Plot, series: Sequence[DrawnSeries], key_at_right: bool) -> None:
    """`series` are in the chart's order."""
    set_font(chart.font, 12, QUIET)
    for axis in chart._chartSpace.xpath("//c:axId | //c:crossAx"):  # The standard allows no sign.
        axis.set("val", axis.get("val").lstrip("-"))
    chart.has_title = bool(plot.title)
    if plot.title:
        _write(chart.chart_title.text_frame, plot.title, 14)
    chart.has_legend = any(one.is_in_key for one in series)
    if not chart.has_legend:
        return
    legend = chart.legend
    legend.position = XL_LEGEND_POSITION.RIGHT if key_at_right else XL_LEGEND_POSITION.TOP
    legend.include_in_layout = False
    for at in reversed([at for at, one in enumerate(series) if not one.is_in_key]):
        entry = f'<c:legendEntry><c:idx val="{at}"/><c:delete val="1"/></c:legendEntry>'
        legend._element.insert(1, element(entry))


def fix_plot_area(chart: Any, box: Box, inner: Box) -> None:
    """`inner` is where the data is drawn, from the corner of the chart's own `box`."""
    shares = np.array(inner) / np.tile([box.width, box.height], 2)
    place = "".join(f'<c:{key} val="{x:.4f}"/>' for key, x in zip("xywh", shares, strict=True))
    mode = '<c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    area = chart._chartSpace.chart.plotArea
    area.remove_all("c:layout")
    area.insert(0, element(f"<c:layout><c:manualLayout>{mode}{place}</c:manualLayout></c:layout>"))


def style_axis(axis: Any, source: Trace, has_grid: bool) -> None:
    axis.has_major_gridlines = has_grid and source.get("showgrid", True)
    if axis.has_major_gridlines:
        axis.major_gridlines.format.line.color.rgb = rgb("#E9EDF2")
    axis.format.line.color.rgb = rgb(RULE)
    axis.major_tick_mark = XL_TICK_MARK.NONE
    if title := axis_title(source):
        _write(axis.axis_title.text_frame, title, 12)
    if "%" in source.get("tickformat", ""):
        axis.tick_labels.number_format = "0%"
    elif source.get("tickformat", "").startswith(","):
        axis.tick_labels.number_format = "[>=1000]#,##0;General"


def style_line(drawn: Any, series: DrawnSeries) -> None:
    """Of a series that has markers, a line, both or neither."""
    line, marker = series.look.get("line", {}), series.look.get("marker", {})
    color, size = rgb(series.colors[0]), marker.get("size", 6)
    if "lines" in series.mode:
        is_band = "fill" in series.look
        drawn.format.line.color.rgb = color
        drawn.format.line.width = Pt(0.5 if is_band else 0.9 * line.get("width", 2))
        drawn.format.line.dash_style = _DASHES.get(line.get("dash"), MSO_LINE.SOLID)
    else:
        drawn.format.line.fill.background()
    drawn._element.get_or_add_smooth().val = False
    if "markers" not in series.mode or not isinstance(size, int | float):
        drawn.marker.style = XL_MARKER_STYLE.NONE
        return
    symbol, shape = str(marker.get("symbol", "circle")), drawn.marker.format
    drawn.marker.style = _MARKERS.get(symbol.split("-")[0], XL_MARKER_STYLE.CIRCLE)
    drawn.marker.size = int(np.clip(round(0.85 * size), 2, 20))
    if symbol.endswith("-open"):
        shape.fill.background()
        shape.line.color.rgb = color
        return
    shape.line.fill.background()
    shape.fill.solid()
    shape.fill.fore_color.rgb = color
    if isinstance(opacity := marker.get("opacity"), float):
        (fill,) = drawn._element.xpath("c:marker/c:spPr/a:solidFill/a:srgbClr")
        fill.append(element(f'<a:alpha val="{round(100_000 * opacity)}"/>'))


def _write(frame: Any, text: str, size: float) -> None:
    frame.text = text
    for paragraph in frame.paragraphs:
        for run in paragraph.runs:
            set_font(run.font, size, QUIET)

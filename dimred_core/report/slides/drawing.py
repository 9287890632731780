"""Any chart of any analysis on a slide. It is read from its figure, so analyses declare nothing."""

from typing import Any

from dimred_core.notes import percent
from dimred_core.report.discretion import Shown
from dimred_core.report.slides.bars import add_bars
from dimred_core.report.slides.canvas import Box, storable
from dimred_core.report.slides.figure import plots_of, share_drawn
from dimred_core.report.slides.points import add_points
from dimred_core.report.slides.tables import add_grid

_ONLY_IN_THE_REPORT = "This chart does not fit a slide. It is in the report."


def draw(slide: Any, box: Box, shown: Shown) -> str:
    """Returns the caption of what was drawn."""
    if shown.figure is None:
        return shown.caption
    frames = []
    for plot in plots_of(shown.figure):
        (left, right), (bottom, top) = plot.x.get("domain", (0, 1)), plot.y.get("domain", (0, 1))
        own = box.part((max(left - 0.04, 0) if left else 0, right), (1 - top, 1 - bottom))
        if plot.grid:
            frames += add_grid(slide, own, plot)
        elif any(one.mode == "bars" for one in plot.series):
            frames.append(add_bars(slide, own, plot))
        else:
            frames.append(add_points(slide, own, plot))
    for frame in frames:
        frame.name = storable(shown.title)
        frame._element.xpath(".//p:cNvPr")[0].set("descr", storable(shown.caption))
    if not frames:
        return _ONLY_IN_THE_REPORT
    if (share := share_drawn(shown.figure)) < 1:
        return f"{shown.caption} This slide draws a random {percent(share)} of the points."
    return shown.caption

"""Native tables: of text, and of a heatmap's shaded cells."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Inches

from dimred_core.figures.anonymous import trace_values
from dimred_core.report.slides.canvas import (
    INK,
    PALE,
    QUIET,
    Box,
    height_of,
    rgb,
    set_font,
    storable,
)
from dimred_core.report.slides.figure import Plot, literal, shades, tick_names

_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_DIGIT = 0.67  # ems, allowing for a per cent sign
_SIDE, _ABOVE = 0.04, 0.025  # a cell's margins
_TALLEST_LINE = 0.75
_SMALLEST_TYPE, _READABLE = 7, 10
_LINES_A_BLOCK, _MOST_BLOCKS, _MOST_ACROSS = 16, 3, 33


def add_table(
    slide: Any,
    box: Box,
    lines: Sequence[Sequence[str]],
    *,
    at_left: int = 1,
    size: float = 16,
    fills: Mapping[tuple[int, int], str] | None = None,
    widths: Sequence[float] | None = None,
) -> Any:
    """The first line is the header. The first `at_left` columns are text, and the rest figures."""
    if widths is None:
        longest = np.array([[len(cell) for cell in line] for line in lines], float)
        words = [1.2 * max(map(len, head.split()), default=0) for head in lines[0]]
        widths = np.max([longest[1:].max(axis=0), longest[0] / 1.6, words], axis=0).clip(5, 60) + 2
    inches = box.width * np.array(widths) / np.sum(widths)
    size = max(min(size, _unbroken_size(lines[1:], inches, at_left)), _SMALLEST_TYPE)
    # A long word is sooner broken than set too small to read.
    size = min(size, max(_unbroken_size(lines[1:], inches, 0), _READABLE))
    for_heads = max(_unbroken_size(lines[:1], inches, at_left), _READABLE)
    while True:
        head_size = min(size, for_heads)
        heights = _heights(lines, head_size, size, inches)
        if heights.sum() <= box.height or size <= _SMALLEST_TYPE:
            break
        size -= 1
    spare = max(box.height - heights.sum(), 0) / len(lines)
    heights = np.minimum(heights + spare, np.maximum(heights, _TALLEST_LINE))
    names_at = PP_ALIGN.LEFT if fills is None else PP_ALIGN.RIGHT  # A grid's are next to its cells.
    frame = slide.shapes.add_table(len(lines), len(inches), *box.emu)
    table = frame.table
    table._tbl.tblPr[0].text = _NO_STYLE
    for column, width in zip(table.columns, inches, strict=True):
        column.width = Inches(width)
    for down, (row, line) in enumerate(zip(table.rows, lines, strict=True)):
        row.height = Inches(heights[down])
        for across, (cell, text) in enumerate(zip(row.cells, line, strict=True)):
            cell.margin_left = cell.margin_right = Inches(_SIDE)
            cell.margin_top = cell.margin_bottom = Inches(_ABOVE)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE if down else MSO_ANCHOR.BOTTOM
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = names_at if across < at_left else PP_ALIGN.CENTER
            (run := paragraph.add_run()).text = " ".join(storable(text).split()) or " "
            set_font(
                run.font, size if down else head_size, INK if down else QUIET, is_bold=not down
            )
            if color := PALE * (down % 2) if fills is None else fills.get((down, across)):
                cell.fill.solid()
                cell.fill.fore_color.rgb = rgb(color)
    return frame


def _unbroken_size(lines: Sequence[Sequence[str]], widths: np.ndarray, at_left: int) -> float:
    """The largest type in which no figure or word is broken over two lines."""
    longest = [[max(map(len, cell.split()), default=1) for cell in line] for line in lines]
    sizes = 72 * (widths - 2 * _SIDE) / (_DIGIT * np.max(longest, axis=0))
    return float(np.floor(sizes[at_left:].min(initial=np.inf)))


def _heights(
    lines: Sequence[Sequence[str]], head_size: float, size: float, widths: np.ndarray
) -> np.ndarray:
    return np.array(
        [
            2 * _ABOVE
            + max(
                height_of(
                    " ".join(cell.split()), size if down else 1.1 * head_size, width - 2 * _SIDE
                )
                for cell, width in zip(line, widths, strict=True)
            )
            for down, line in enumerate(lines)
        ]
    )


def add_grid(slide: Any, box: Box, plot: Plot) -> list[Any]:
    """A tall grid is set in blocks side by side. One that is too large to read is not drawn."""
    assert plot.grid is not None
    grid, z = plot.grid, trace_values(plot.grid["z"]).astype(float)
    low, high = grid.get("zmin", np.nanmin(z)), grid.get("zmax", np.nanmax(z))
    colors = np.reshape(
        shades(grid["colorscale"], np.nan_to_num((z - low) / ((high - low) or 1)).ravel()), z.shape
    )
    texts, (down, across) = _texts(plot, z), z.shape
    names, heads = (
        [tick_names(axis).get(at, str(at + 1)) for at in range(count)]
        for axis, count in ((plot.y, down), (plot.x, across))
    )
    blocks = min(-(-down // _LINES_A_BLOCK), _MOST_BLOCKS, max(_MOST_ACROSS // 2 // across, 1))
    if across > _MOST_ACROSS or down > 2 * _LINES_A_BLOCK * blocks:
        return []
    first = np.clip(max(map(len, names)), 6, 28)
    widths = [first, *[np.clip(max(map(len, heads)) / 2, 5, 14)] * across]
    frames = []
    for at, part in enumerate(np.array_split(np.arange(down), blocks)):
        lines = [["", *heads], *([names[line], *texts[line]] for line in part)]
        known = np.argwhere(~np.isnan(z[part])).tolist()
        fills = {(line + 1, x + 1): colors[part[line], x] for line, x in known}
        own = box.part((at / blocks + 0.02 * bool(at), (at + 1) / blocks))
        spare = max(1 - max(0.25 * sum(widths), 7) / own.width, 0)
        own = own.part((spare / 2, 1 - spare / 2))
        frames.append(add_table(slide, own, lines, size=16, fills=fills, widths=widths))
    return frames


def _texts(plot: Plot, z: np.ndarray) -> np.ndarray:
    assert plot.grid is not None
    template, texts = plot.grid.get("texttemplate", ""), np.full(z.shape, "", object)
    if template == "%{text}":
        return np.vectorize(literal, otypes=[object])(np.array(plot.grid["text"], object))
    if written := [one for one in plot.series if one.texts]:
        for one in written:
            texts[one.y.astype(int), one.x.astype(int)] = one.texts
        return texts
    spelling = template.partition(":")[2].rstrip("}").replace("~", "") or ".2g"
    texts[~np.isnan(z)] = [format(x, spelling) for x in z[~np.isnan(z)]]
    return texts

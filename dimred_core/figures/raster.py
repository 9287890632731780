"""Rows as pixels: the density under a large map, and maps too small to need a plot."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from dimred_core.figures.label_layout import frame_around

Layer = tuple[np.ndarray, str]
"""Positions among the points, and their colour. A later layer takes rows from an earlier."""

# Coarser than the grid to which a report rounds its points, so it tells no more than they do.
_DENSITY_CELLS = 160
_DENSEST = 0.55  # opacity
_FAINTEST = 0.22


def density_image(points: np.ndarray, layers: Sequence[Layer]) -> dict[str, Any]:
    """For a figure's `images`. A cell with a single row can still be seen."""
    low, extent = frame_around(points, 1)
    counts, colors = _binned((points - low) / extent, layers, _DENSITY_CELLS)
    weight = np.log1p(counts) / np.log1p(max(counts.max(), 1))
    opacity = np.where(counts, _FAINTEST + (_DENSEST - _FAINTEST) * weight, 0)
    place = {"x": low[0], "y": low[1] + extent[1], "sizex": extent[0], "sizey": extent[1]}
    beneath = {"xref": "x", "yref": "y", "sizing": "stretch", "layer": "below"}
    return {"source": _png(colors, opacity), **place, **beneath}


def thumbnail(points: np.ndarray, layers: Sequence[Layer], pixels: int) -> str:
    """A square picture of every row, as an address that holds it."""
    low, extent = frame_around(points, 1)
    shares = (points - low) / extent
    dot = int(np.clip(pixels / np.sqrt(len(points)) / 2, 1, 4))  # Few rows need larger dots.
    spread = np.argwhere(np.ones((dot, dot))) - (dot - 1) / 2
    dotted = (shares + spread[:, None] / pixels).reshape(-1, 2)
    copies = len(points) * np.arange(len(spread))[:, None]
    layers = [((rows + copies).ravel(), color) for rows, color in layers]
    counts, colors = _binned(dotted, layers, pixels)
    return _png(colors, 1 - 0.3**counts)


def _binned(shares: np.ndarray, layers: Sequence[Layer], size: int) -> tuple[np.ndarray, ...]:
    """For each cell, from the top left: its number of rows, and their mean colour."""
    is_placed = ~np.isnan(shares[:, 0])
    across, up = np.clip((np.nan_to_num(shares) * size).astype(int), 0, size - 1).T
    cells, tints = (size - 1 - up) * size + across, np.zeros((4, len(shares)))
    for rows, color in layers:
        *rgb, weight = np.array(ImageColor.getcolor(color, "RGBA"), float)
        tints[:, rows] = weight / 255 * np.array([*rgb, 1])[:, None]
    *sums, counts = (np.bincount(cells, tint * is_placed, size**2) for tint in tints)
    colors = np.column_stack(sums) / np.maximum(counts, 1e-9)[:, None]
    return counts.reshape(size, size), colors.reshape(size, size, 3)


def _png(colors: np.ndarray, opacity: np.ndarray) -> str:
    file = BytesIO()
    pixels = np.dstack([colors, 255 * opacity]).round().astype(np.uint8)
    Image.fromarray(pixels).save(file, "png", compress_level=3)
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"

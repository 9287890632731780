"""t-SNE's repulsion on a flat map, by the particle-mesh method.

The repulsion on a point is minus half the slope of a potential, the sum of w = 1 / (1 + distance²)
over all points. So points are spread on a grid with cubic B-splines, one FFT convolution gives the
potential, and the same splines read back its height and slope.
"""

from functools import cache, lru_cache
from math import ceil, log2

import numpy as np
from scipy import fft

from dimred_core.methods.engines.compiling import kernel

# In map units, in which w falls to a half at 1. The coarse mesh takes a quarter of the time.
FINE_CELL, COARSE_CELL = 0.55, 1.1

_FEWEST_CELLS = 24
_MOST_CELLS = 1_024
_MARGIN = 8  # cells: three for the splines, the rest to keep clear of where the grid wraps round

_HALF, _ONE, _SIXTH = np.float32(1 / 2), np.float32(1), np.float32(1 / 6)
_TWO_THIRDS = np.float32(2 / 3)

_Four = tuple[np.float32, np.float32, np.float32, np.float32]


def repel_on_mesh(points: np.ndarray, push: np.ndarray, widest_cell: float) -> None:
    """Fill `push` as `tsne_kernels.repel` does."""
    corner = points[:2].min(axis=1)
    spans = points[:2].max(axis=1) - corner
    cell = _cell_size(float(spans.max()), widest_cell)
    rows, columns = (_grid_side(span / cell) for span in spans)
    frame = (corner[0], corner[1], np.float32(1 / cell), np.uint64(columns))
    charges = np.zeros((rows, columns), np.float32)
    _spread(points, frame, charges.ravel())
    # Axis by axis, so that lines which are only padding are never transformed.
    spectrum = fft.fft(fft.rfft(charges, 2 * columns), 2 * rows, axis=0, overwrite_x=True)
    response, floor = _response(rows, columns, cell)
    spectrum *= response
    potential = fft.irfft(fft.ifft(spectrum, axis=0, overwrite_x=True)[:rows])
    _read_back(points, (*frame[:3], np.uint64(2 * columns)), potential.ravel(), push)
    push[3] += floor * points.shape[1] - 1


def _cell_size(span: float, widest: float) -> float:
    """From a ladder of sizes, so that one response serves many steps."""
    wanted = max(min(span / _FEWEST_CELLS, widest), span / _MOST_CELLS, 1e-12)
    return FINE_CELL * 2 ** (ceil(2 * log2(wanted / FINE_CELL)) / 2)


def _grid_side(cells: float) -> int:
    return 8 * fft.next_fast_len(ceil((cells + _MARGIN) / 8), real=True)


@lru_cache(maxsize=16)
def _response(rows: int, columns: int, cell: float) -> tuple[np.ndarray, float]:
    """The spectrum of w, less a constant that would drown a tiny map's slopes in float32."""
    down, across = np.ogrid[: rows + 1, : columns + 1]
    squares = (down**2 + across**2) * cell**2
    floor = 1 / (1 + squares[-1, -1])
    half = fft.dctn(floor * (squares[-1, -1] - squares) / (1 + squares), type=1)
    half *= _sharpening(rows)[:, None] * _sharpening(columns)
    return np.vstack([half, half[-2:0:-1]]).astype(np.float32), floor


@cache
def _sharpening(side: int) -> np.ndarray:
    """Undoes the blur of spreading and reading back, except where the grid would alias."""
    frequencies = np.arange(side + 1) / (2 * side)
    blurs = [np.sinc(frequencies + alias) ** 8 for alias in (0, -1, 1)]
    return blurs[0] / sum(blurs) ** 2


@kernel
def _splines(place: np.float32) -> tuple[np.uint64, _Four, _Four]:
    """The first of four grid lines about a place, their weights, and the weights' slopes."""
    first = np.int32(place)
    t = place - np.float32(first)
    u = _ONE - t
    weights = (
        _SIXTH * u * u * u,
        _TWO_THIRDS - t * t * (_ONE - _HALF * t),
        _TWO_THIRDS - u * u * (_ONE - _HALF * u),
        _SIXTH * t * t * t,
    )
    slopes = (-_HALF * u * u, _HALF * t * t - t * u - t, u * t + u - _HALF * u * u, _HALF * t * t)
    return np.uint64(first), weights, slopes


@kernel
def _spread(points: np.ndarray, frame: tuple, charges: np.ndarray) -> None:
    left, bottom, density, stride = frame
    for i in range(points.shape[1]):
        row, along_x, _ = _splines((points[0, i] - left) * density)
        column, along_y, _ = _splines((points[1, i] - bottom) * density)
        for a in range(4):
            start = (row + np.uint64(a)) * stride + column
            for b in range(4):
                charges[start + np.uint64(b)] += along_x[a] * along_y[b]


@kernel
def _read_back(points: np.ndarray, frame: tuple, potential: np.ndarray, push: np.ndarray) -> None:
    left, bottom, density, stride = frame
    for i in range(points.shape[1]):
        row, along_x, slopes_x = _splines((points[0, i] - left) * density)
        column, along_y, slopes_y = _splines((points[1, i] - bottom) * density)
        height = rise_x = rise_y = np.float32(0)
        for a in range(4):
            start = (row + np.uint64(a)) * stride + column
            level = rise = np.float32(0)
            for b in range(4):
                level += along_y[b] * potential[start + np.uint64(b)]
                rise += slopes_y[b] * potential[start + np.uint64(b)]
            height += along_x[a] * level
            rise_x += slopes_x[a] * level
            rise_y += along_x[a] * rise
        push[0, i], push[1, i] = -_HALF * density * rise_x, -_HALF * density * rise_y
        push[3, i] = height

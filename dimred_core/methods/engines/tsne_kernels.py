"""The inner loops of t-SNE.

Points are three lines of float32, x, y and z; an unused axis stays at zero. Each point's sum is its
own, so the way that points are shared among threads changes nothing. Indices are unsigned, which
spares numba a test for negative ones.
"""

import numpy as np

from dimred_core.methods.engines.compiling import kernel

_ZERO, _ONE = np.float32(0), np.float32(1)
_MOMENTUM, _LONGEST_STEP = np.float32(0.85), np.float32(5)
_GAIN_RISE, _GAIN_FALL, _LEAST_GAIN = np.float32(0.2), np.float32(0.8), np.float32(0.01)
_GROWTH = 0.2  # of the share by which pressure exceeds tension


@kernel
def attract(
    points: np.ndarray,
    graph: tuple[np.ndarray, np.ndarray, np.ndarray],
    solid: bool,
    start: int,
    stop: int,
    pull: np.ndarray,
) -> None:
    """The sum of p w (i - j) over each point's neighbours, where w = 1 / (1 + distance²)."""
    starts, others, affinities = graph
    x, y, z = points[0], points[1], points[2]
    for i in range(start, stop):
        along_x = along_y = along_z = _ZERO
        for edge in range(starts[i], starts[i + 1]):
            j = others[edge]
            dx, dy, dz = x[i] - x[j], y[i] - y[j], z[i] - z[j] if solid else _ZERO
            force = affinities[edge] / (_ONE + dx * dx + dy * dy + dz * dz)
            along_x += force * dx
            along_y += force * dy
            along_z += force * dz
        pull[0, i], pull[1, i], pull[2, i] = along_x, along_y, along_z


@kernel
def repel(points: np.ndarray, start: int, stop: int, push: np.ndarray) -> None:
    """The sum of w² (i - j) over all other points, and in a fourth line the sum of w."""
    x, y, z = points[0], points[1], points[2]
    for i in range(start, stop):
        along_x = along_y = along_z = total = _ZERO
        for j in range(len(x)):
            dx, dy, dz = x[i] - x[j], y[i] - y[j], z[i] - z[j]
            weight = _ONE / (_ONE + dx * dx + dy * dy + dz * dz)
            total += weight
            along_x += weight * weight * dx
            along_y += weight * weight * dy
            along_z += weight * weight * dz
        push[0, i], push[1, i], push[2, i], push[3, i] = along_x, along_y, along_z, total - _ONE


@kernel
def descend(
    points: np.ndarray,
    forces: tuple[np.ndarray, np.ndarray, np.ndarray],
    strengths: tuple[float, float, float, float],
    state: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """One step with momentum, on flat arrays. A gain grows while its direction holds.

    Besides the gradient, a spring draws each point to its place in a copy of `start` that is as
    large as the map. And a map that is under pressure is enlarged as a whole, which the gradient
    alone would take hundreds of steps to do.
    """
    pull, push, start = forces
    speeds, gains, agility = state
    repulsion, rate = np.float32(strengths[0]), np.float32(strengths[1])
    hold, most_growth = strengths[2], strengths[3]
    size = start_size = tension = pressure = 1e-30
    for at in range(len(points)):
        size += points[at] * points[at]
        start_size += start[at] * start[at]
        tension += points[at] * pull[at]
        pressure += points[at] * push[at] * repulsion
    enlarged = np.float32(np.sqrt(size / start_size))
    spring = np.float32(hold / (1 + size / len(points)))
    growth = np.float32(1 + min(max(_GROWTH * (pressure / tension - 1), 0), most_growth))
    for at in range(len(points)):
        slope = pull[at] - repulsion * push[at] + spring * (points[at] - enlarged * start[at])
        steady = slope * speeds[at] < 0
        gains[at] = max(gains[at] + _GAIN_RISE if steady else gains[at] * _GAIN_FALL, _LEAST_GAIN)
        speed = _MOMENTUM * speeds[at] - rate * agility[at] * gains[at] * slope
        speeds[at] = min(max(speed, -_LONGEST_STEP), _LONGEST_STEP)
        points[at] = growth * (points[at] + speeds[at])

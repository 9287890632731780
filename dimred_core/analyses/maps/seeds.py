"""The same map from several random starts: turned to face one way, and compared."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from dimred_core.analyses.maps.fidelity import neighborhood_size, shared_share
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import fit_method
from dimred_core.methods.neighbors import nearest
from dimred_core.methods.result import Result
from dimred_core.parameters import Settings
from dimred_core.work import fan_out

_MOST_ROWS_COMPARED = 20_000


@dataclass(frozen=True, eq=False)
class SeedRuns:
    # The map for the settings as given, then the others, turned, mirrored and scaled to lie on it.
    aligned: tuple[np.ndarray, ...]
    seeds: tuple[int, ...]
    neighbors_agree: float | None  # share of map neighbours that two seeds have in common
    neighbors_by_chance: float
    layout_agrees: float | None  # Procrustes R squared between two seeds


def align(points: np.ndarray, reference: np.ndarray) -> tuple[np.ndarray, float]:
    """Lay one map on another without bending it. Also gives the share of variance in common."""
    moving, fixed = points - points.mean(axis=0), reference - reference.mean(axis=0)
    sizes = np.linalg.norm(moving), np.linalg.norm(fixed)
    if not all(sizes):
        return points, 1.0
    left, agreement, right = np.linalg.svd(moving.T @ fixed / (sizes[0] * sizes[1]))
    turned = moving @ (left @ right) * (sizes[1] / sizes[0]) + reference.mean(axis=0)
    return turned, float(agreement.sum() ** 2)


@stage
def across_seeds(prepared: Prepared, method: str, settings: Settings, count: int) -> SeedRuns:
    """Fit under `count` consecutive seeds. Previews are tuples of the aligned maps so far."""
    first = fit_method(prepared, method, settings)
    start = getattr(settings, "seed", 0)
    seeds = tuple(range(start, start + count)) if hasattr(settings, "seed") else (start,)

    def panels(finished: dict[int, Result]) -> tuple[np.ndarray, ...]:
        others = (align(finished[at].points, first.points)[0] for at in sorted(finished))
        return (first.points, *others)

    others = fan_out(
        _fit_seed, seeds[1:], prepared, method, settings, text="Trying other seeds", preview=panels
    )
    maps = panels(dict(enumerate(others)))
    return SeedRuns(maps, seeds, *_agreement(maps))


def _fit_seed(seed: int, prepared: Prepared, method: str, settings: Any) -> Result:
    return fit_method(prepared, method, replace(settings, seed=seed))


def _agreement(maps: tuple[np.ndarray, ...]) -> tuple[float | None, float, float | None]:
    # Copies of a row share a point under every seed, which would pass for agreement.
    shuffled = np.random.default_rng(0).permutation(len(maps[0]))[:_MOST_ROWS_COMPARED]
    rows = shuffled[np.unique(maps[0][shuffled], axis=0, return_index=True)[1]]
    k = neighborhood_size(len(rows))
    if len(maps) < 2 or len(rows) < 4:
        return None, 1.0, None
    neighbors = [nearest(points[rows], k).indices for points in maps]
    pairs = list(combinations(range(min(len(maps), 8)), 2))
    return (
        float(np.mean([shared_share(neighbors[a], neighbors[b]).mean() for a, b in pairs])),
        k / (len(rows) - 1),
        float(np.mean([align(maps[a][rows], maps[b][rows])[1] for a, b in pairs])),
    )

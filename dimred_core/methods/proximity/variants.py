"""The choices in MDS, and the layout that each variant gives."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.base import k_setting
from dimred_core.methods.proximity.distances import DISTANCES
from dimred_core.methods.proximity.stress import (
    Pairs,
    classical_layout,
    least_stress_layout,
)
from dimred_core.notes import Note, info
from dimred_core.parameters import Settings, seed_setting, setting
from dimred_core.stored import stored

EXACT_ROWS, LANDMARKS = 2_000, 500
_TETHER = 0.2


@stored("mds")
@dataclass(frozen=True)
class MdsSettings(Settings):
    k: int = k_setting(2, "Dimensions (k)", "Two for a map. More lower the stress.")
    variant: str = setting(
        "metric",
        label="Variant",
        help="Metric keeps the distances. Nonmetric keeps only their order, which suits ratings.",
        choices={"classical": "Classical", "metric": "Metric", "nonmetric": "Nonmetric"},
    )
    metric: str = setting(
        "euclidean",
        label="Distance",
        help="How two rows are compared. A matrix brings its own distances.",
        choices=DISTANCES,
    )
    landmarks: int | None = setting(
        None,
        label="Landmarks",
        help="Lay out this many random rows, and place the rest among them. By default all rows "
        f"up to {EXACT_ROWS:,}, and {LANDMARKS} beyond.",
        low=10,
        high=5_000,
        advanced=True,
    )
    seed: int = seed_setting()

    @property
    def by_rank(self) -> bool:
        return self.variant == "nonmetric"


@dataclass(frozen=True, eq=False)
class Configuration:
    points: np.ndarray
    pairs: Pairs
    notes: tuple[Note, ...] = ()

    @property
    def stress(self) -> float:
        return self.pairs.stress(self.points)


def lay_out(square: np.ndarray, settings: MdsSettings, starts: int = 8) -> Configuration:
    pairs, k, seed = Pairs(square, settings.by_rank), settings.k, settings.seed
    if settings.variant == "classical":
        return Configuration(classical_layout(completed(square, k, seed), k), pairs)
    points = least_stress_layout(square, pairs, k, seed, starts)
    if not (settings.by_rank and pairs.collapsed(points)):
        return Configuration(points, pairs)
    text = (
        "By order alone, a far row or well-separated groups shrank the rest of the map to dots, "
        "with a stress that meant nothing. The distances themselves were given some weight too."
    )
    tethered = least_stress_layout(square, pairs, k, seed, starts, _TETHER)
    return Configuration(tethered, pairs, (info("ranks-degenerate", text),))


def completed(square: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Classical scaling needs every pair, so a metric map of the known ones supplies the rest."""
    if not np.isnan(square).any():
        return square
    from scipy.spatial.distance import cdist

    points = least_stress_layout(square, Pairs(square, by_rank=False), k, seed)
    return np.where(np.isnan(square), cdist(points, points), square)


def measured_rows(prepared: Prepared, settings: MdsSettings) -> np.ndarray:
    """Drawn apart from the landmarks, which would flatter the map."""
    count = len(prepared.rows)
    exact = prepared.matrix or count <= EXACT_ROWS
    return sample_rows(count, count if exact else EXACT_ROWS // 2, settings.seed + 1)

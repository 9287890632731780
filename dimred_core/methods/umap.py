"""UMAP, by umap-learn's optimiser on Dimred's neighbours."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dimred_core.methods.base import Method, lowered
from dimred_core.methods.map_space import MapSpace
from dimred_core.methods.maps import (
    MapSettings,
    Watcher,
    dimensions_setting,
    fit_map,
    lay_out_rows,
    metric_setting,
)
from dimred_core.methods.neighbors import Neighbors
from dimred_core.notes import Note
from dimred_core.parameters import seed_setting, setting
from dimred_core.stored import stored


@stored("umap")
@dataclass(frozen=True)
class UmapSettings(MapSettings):
    n_neighbors: int = setting(
        15,
        label="Neighbours",
        help="How many rows make a neighbourhood. Low shows detail, high broad shape.",
        low=2,
        high=1_000,
        slider=(2, 100, 1),
    )
    min_dist: float = setting(
        0.1,
        label="Minimum distance",
        help="How tightly points may pack. Low gives dense clumps, high an even spread.",
        low=0,
        high=1,
        slider=(0, 1, 0.05),
    )
    metric: str = metric_setting()
    k: int = dimensions_setting(50)
    seed: int = seed_setting()

    def suited_to(self, count: int) -> tuple[Self, tuple[Note, ...]]:
        because = f"there are only {count:,} distinct rows"
        n_neighbors, notes = lowered("n_neighbors", self.n_neighbors, max(2, count - 1), because)
        return replace(self, n_neighbors=n_neighbors), notes

    def neighbors_needed(self, count: int) -> int:
        return self.n_neighbors - 1  # UMAP counts a row among its own neighbours.

    def lay_out(self, space: MapSpace, neighbors: Neighbors, watch: Watcher) -> np.ndarray:
        from dimred_core.methods.engines.umap_layout import lay_out

        return lay_out(space, neighbors, self.min_dist, self.k, self.seed, watch)


def warm_up() -> None:
    """Compile, and cache on disk, every kernel that a fit uses."""
    for count in (100, 2_100):  # umap-learn has other kernels for small tables.
        lay_out_rows(np.random.default_rng(0).normal(size=(count, 4)), UmapSettings(n_neighbors=3))


METHOD = Method(
    name="umap",
    title="UMAP",
    purpose="Which rows are alike, drawn with tighter groups than t-SNE gives?",
    settings=UmapSettings,
    fit=fit_map,
    axis="",
    takes=frozenset({"rows", "sparse"}),
    varies_by_seed=True,
    revision=3,
)

"""t-SNE, on Dimred's own kernels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dimred_core.errors import DimredError
from dimred_core.methods.base import Method, lowered
from dimred_core.methods.map_space import MapSpace
from dimred_core.methods.maps import (
    FEW_ROWS,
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

MOST_ROWS_IN_3D = 10_000  # There is no mesh in three dimensions, so every pair is visited.


@stored("tsne")
@dataclass(frozen=True)
class TsneSettings(MapSettings):
    perplexity: float = setting(
        30.0,
        label="Perplexity",
        help="About how many neighbours each row attends to. Low shows detail, high broad shape.",
        low=1,
        high=1_000,
        slider=(5, 100, 1),
    )
    metric: str = metric_setting()
    k: int = dimensions_setting(3)
    seed: int = seed_setting()

    def suited_to(self, count: int) -> tuple[Self, tuple[Note, ...]]:
        if self.k == 3 and count > MOST_ROWS_IN_3D:
            raise DimredError(
                f"t-SNE in three dimensions takes at most {MOST_ROWS_IN_3D:,} distinct rows, and "
                f"there are {count:,}. Set k to 2, take a sample, or use UMAP."
            )
        most = max(1, (count - 1) // 3)
        because = f"there are only {count:,} distinct rows"
        perplexity, notes = lowered("perplexity", self.perplexity, most, because)
        return replace(self, perplexity=perplexity), notes

    def neighbors_needed(self, count: int) -> int:
        return min(count - 1, int((3 if count <= FEW_ROWS else 2) * self.perplexity))

    def lay_out(self, space: MapSpace, neighbors: Neighbors, watch: Watcher) -> np.ndarray:
        from dimred_core.methods.engines.tsne_layout import lay_out

        return lay_out(space, neighbors, self.perplexity, self.k, self.seed, watch)


def warm_up() -> None:
    """Compile, and cache on disk, every kernel that a fit uses."""
    for count in (100, 1_300):  # The mesh is for larger tables only.
        lay_out_rows(np.random.default_rng(0).normal(size=(count, 4)), TsneSettings(perplexity=5))


METHOD = Method(
    name="tsne",
    title="t-SNE",
    purpose="Which rows are alike, and do they form groups?",
    settings=TsneSettings,
    fit=fit_map,
    axis="",
    takes=frozenset({"rows", "sparse"}),
    varies_by_seed=True,
    revision=3,
)

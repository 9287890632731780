"""How much of their arrangement the maps of different seeds have in common."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.spatial import procrustes

import dimred_core as dr
from benchmarks.harness import Measurement, fashion_mnist

NOISE_SHAPES = ((5_000, 50), (1_000, 10), (150, 10), (1_500, 3))


def _in_common(work: str, values: np.ndarray) -> Measurement:
    shares = []
    for method in ("tsne", "umap"):
        maps = [dr.fit(values, method, scaling="none", seed=seed).points for seed in range(4)]
        share = np.mean([1 - procrustes(*pair)[2] for pair in combinations(maps, 2)])
        shares.append(f"{method} {share:.0%}")
    shape = f"{len(values):,} x {values.shape[1]}"
    return Measurement(f"In common between seeds, {work}, {shape}", quality="; ".join(shares))


def measure(quick: bool) -> Iterator[Measurement]:
    for shape in NOISE_SHAPES:
        yield _in_common("normal noise", np.random.default_rng(0).normal(size=shape))
    yield _in_common("Fashion-MNIST", fashion_mnist(5_000, 50)[0])

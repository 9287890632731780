"""Five seeds and a sweep of UMAP, beside the same calls of umap-learn."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

import dimred_core as dr
from benchmarks.harness import Measurement, fashion_mnist, peer_module, timed
from benchmarks.map_tables import Judge, skewed
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.umap import UmapSettings, warm_up
from dimred_core.work import fan_out

SEEDS = [UmapSettings(seed=seed) for seed in range(5)]
SWEEP = [UmapSettings(*pair) for pair in product((50, 15, 5), (0.1, 0.5))]
AS_IT_COMES: dict[str, Any] = {}
FASTEST = {"compatibility_layout": False}


def _one_map(settings: UmapSettings, prepared: Prepared) -> np.ndarray:
    return fit_method(prepared, "umap", settings).points


def _ours(values: np.ndarray, runs: list[UmapSettings]) -> list[np.ndarray]:
    prepared = prepare_for("umap", dr.load(values), Preparation(scaling="none"))
    return fan_out(_one_map, runs, prepared, text="")


def _theirs(values: np.ndarray, runs: list[UmapSettings], options: dict) -> list[np.ndarray]:
    umap = peer_module("umap")
    with warnings.catch_warnings(action="ignore"):
        return [
            umap.UMAP(
                run.n_neighbors, min_dist=run.min_dist, random_state=run.seed, **options
            ).fit_transform(values)
            for run in runs
        ]


def _race(
    work: str, values: np.ndarray, runs: list[UmapSettings], options: dict, target: float
) -> Measurement:
    rows = values.astype(np.float32)
    ours = timed(lambda: _ours(values, runs), 1, warm_up)
    # umap-learn compiles other code for a small table, so it is warmed at full size.
    theirs = timed(
        lambda: _theirs(rows, runs, options),
        1,
        lambda: _theirs(rows, runs[-1:], options | {"n_epochs": 20}),
    )
    peer = "umap-learn, compatibility_layout=False" if options else "umap-learn as it comes"
    quality = Judge(values).compare(ours.value, theirs.value)
    return Measurement(f"UMAP, {work}", ours, peer, theirs, target, **quality)


def measure(quick: bool) -> Iterator[Measurement]:
    narrow, wide = fashion_mnist(5_000, 50)[0], fashion_mnist(5_000)[0]
    yield _race("five seeds, Fashion-MNIST, 5,000 x 50", narrow, SEEDS, FASTEST, 1)
    yield _race("five seeds, Fashion-MNIST, 5,000 x 784", wide, SEEDS, FASTEST, 2)
    if quick:
        return
    yield _race("3 x 2 sweep, Fashion-MNIST, 5,000 x 50", narrow, SWEEP, FASTEST, 1)
    yield _race("3 x 2 sweep, Fashion-MNIST, 5,000 x 784", wide, SWEEP, FASTEST, 2)
    yield _race("five seeds, skewed, 5,000 x 24", skewed(5_000), SEEDS, FASTEST, 1)
    yield _race("five seeds, Fashion-MNIST, 5,000 x 50", narrow, SEEDS, AS_IT_COMES, 4)

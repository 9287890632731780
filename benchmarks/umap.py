"""One UMAP map beside umap-learn at its fastest: its new optimiser, and no seed."""

from collections.abc import Iterator

import numpy as np

import dimred_core as dr
from benchmarks.harness import Measurement, fashion_mnist, peer_module, timed
from benchmarks.map_tables import Judge, curved
from dimred_core.methods.umap import warm_up

PEER = "umap-learn, compatibility_layout=False"

_WARMING_ROWS = 20_000  # umap-learn compiles other code for smaller tables.


def race(work: str, values: np.ndarray, target: float | None = 2) -> Measurement:
    rows, repeats = values.astype(np.float32), 3 if len(values) <= 20_000 else 1
    fit = peer_module("umap").UMAP(compatibility_layout=False).fit_transform
    theirs = timed(lambda: fit(rows), repeats, lambda: fit(rows[:_WARMING_ROWS]))
    ours = timed(lambda: dr.fit(values, "umap", scaling="none").points, repeats, warm_up)
    quality = Judge(values).compare([ours.value], [theirs.value])
    return Measurement(f"UMAP, {work}", ours, PEER, theirs, target, **quality)


def measure(quick: bool) -> Iterator[Measurement]:
    for rows in (5_000,) if quick else (5_000, 20_000, 55_000):
        yield race(f"Fashion-MNIST, {rows:,} x 50", fashion_mnist(rows, 50)[0])
    if not quick:
        yield race("twenty groups, 200,000 x 50", curved(200_000))

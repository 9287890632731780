"""Both maps beside their peers, on public tables that their settings were not chosen on."""

from collections.abc import Iterator

import numpy as np
from sklearn.preprocessing import scale

from benchmarks import tsne, umap
from benchmarks.harness import Measurement
from benchmarks.public_tables import HELD_OUT, PublicTable

TABLES = {
    "shuttle": HELD_OUT["shuttle"],
    "insurance": PublicTable("ISLR", "Caravan", "Purchase"),
    "leaves": HELD_OUT["leaves"],
    "flights": PublicTable("nycflights13", "flights", None, without=("year",)),
    "vowels": HELD_OUT["vowels"],
    "colleges": HELD_OUT["colleges"],
}


def measure(quick: bool) -> Iterator[Measurement]:
    for name in list(TABLES)[: 2 if quick else None]:
        values = np.ascontiguousarray(scale(TABLES[name].load()[0].dropna().drop_duplicates()))
        work = f"{name}, {len(values):,} x {values.shape[1]}"
        # tsne-h2pack takes many times as long on a smaller table.
        peers = tsne.QUICK_PEERS if len(values) >= 2_000 else ("manifolds-rs (qd)",)
        target = 5 if len(values) >= 1_000 else None
        yield from tsne.race(f"t-SNE, {work}", values, peers, target)
        yield umap.race(work, values, None)

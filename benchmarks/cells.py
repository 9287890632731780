"""50,000 cells by 20,000 genes, from raw counts to a judged map, in a minute and under 4 GB."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.cell_tables import annotated, planted_counts
from benchmarks.harness import Measurement, timed_command
from benchmarks.million import LIMIT_MB

GENES, TYPES, DEPTH = 20_000, 10, 4_000


def measure(quick: bool) -> Iterator[Measurement]:
    cells = 5_000 if quick else 50_000
    counts, types = planted_counts(cells, GENES, TYPES, DEPTH)
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "cells.h5ad"), Path(folder, "out")
        annotated(counts, types).write_h5ad(file)
        arguments = ["run", str(file), "--method", "tsne", "--seeds", "5", "--out", str(out)]
        timing = timed_command([sys.executable, "-m", "dimred_core.cli", *arguments])
        agreement = adjusted_rand_score(types, pd.read_csv(out / "groups.csv")["group"])
    yield Measurement(
        f"`dimred run --method tsne --seeds 5`, {cells:,} cells x {GENES:,} genes",
        timing,
        budget=60,
        quality=f"{counts.nnz / 1e6:.0f} million counts; ARI {agreement:.2f}; the limit is 4 GB",
        quality_holds=(timing.peak_mb or 0) < LIMIT_MB and agreement > 0.9,
    )

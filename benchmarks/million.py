"""A million rows of 50 columns, mapped through the command in under 4 GB, and beside umap-learn."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import umap
from benchmarks.harness import Measurement, timed_command
from benchmarks.map_tables import curved

LIMIT_MB = 4e9 / 2**20


def through_the_command(rows: int, method: str) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "rows.parquet"), Path(folder, "out")
        pd.DataFrame(curved(rows)).add_prefix("x").to_parquet(file)
        arguments = ["run", str(file), "--method", method, "--out", str(out)]
        timing = timed_command([sys.executable, "-m", "dimred_core.cli", *arguments])
        found = json.loads((out / "result.json").read_text())
    return Measurement(
        f"`dimred run --method {method}`, {rows:,} x 50",
        timing,
        quality=f"neighbours kept {found['neighbors_kept']:.3f}; large distances kept "
        f"{found['distances_kept']:.3f}; the limit is 4 GB",
        quality_holds=(timing.peak_mb or 0) < LIMIT_MB,
    )


def measure(quick: bool) -> Iterator[Measurement]:
    yield through_the_command(100_000, "tsne")
    if not quick:
        yield through_the_command(1_000_000, "tsne")
        yield through_the_command(1_000_000, "umap")
        yield umap.race("twenty groups, 1,000,000 x 50", curved(1_000_000), target=None)

"""Start-up, and each feature through the command and through Python, small and large."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import dimred_core as dr
from benchmarks.harness import Measurement, Timing, timed, timed_command
from benchmarks.map_tables import curved
from dimred_core.methods.registry import NAMES

DIMRED = [sys.executable, "-m", "dimred_core.cli"]


def _best(*arguments: str, repeats: int = 1) -> Timing:
    runs = [timed_command([*DIMRED, *arguments]) for _ in range(repeats)]
    return min(runs, key=lambda run: run.seconds)


def _file(folder: Path, rows: int) -> str:
    frame = pd.DataFrame(curved(rows).round(4)).add_prefix("x")
    frame["outcome"] = np.where(frame["x0"] + frame["x1"] * frame["x2"] > 0, "yes", "no")
    frame.to_csv(folder / f"{rows}.csv", index=False)
    return str(folder / f"{rows}.csv")


def measure(quick: bool) -> Iterator[Measurement]:
    warm_up = "import dimred_core.workers.warming as w; w.warm_tsne(); w.warm_umap()"
    subprocess.run([sys.executable, "-c", warm_up], check=True)
    with TemporaryDirectory() as name:
        folder = Path(name)
        out = ["--out", str(folder / "out")]
        small = _file(folder, 500)
        yield Measurement("dimred --help", _best("--help", repeats=3), budget=0.3)
        yield Measurement(
            "dimred run, PCA of 500 x 50", _best("run", small, *out, repeats=3), budget=1.5
        )
        yield Measurement(
            "dimred review, telecom", _best("review", "sample:telecom", *out), budget=20
        )
        for rows in [500] if quick else [500, 50_000]:
            yield from _features(_file(folder, rows), f"{rows:,} x 50", folder)


def _features(file: str, size: str, folder: Path) -> Iterator[Measurement]:
    out = ["--out", str(folder / "out")]
    for method in (name for name in NAMES if name != "ca"):  # It needs counts.
        python = timed(partial(dr.fit, file, method), repeats=1, warm_up=size.startswith("500 "))
        command = _best("run", file, "--method", method, *out)
        note = f"dr.fit, which runs no checks: {python.seconds:.2g} s"
        yield Measurement(f"dimred run, {method}, {size}", command, quality=note)
    project, again = str(folder / "out" / "project.dimred"), ["--out", str(folder / "again")]
    alike = pd.read_csv(file, nrows=500).corr(numeric_only=True)["x0"].abs().nlargest(6)
    model = "trait =~ " + " + ".join(alike.index)
    for work, arguments in {
        "run, PCA with --target": ["run", file, "--target", "outcome", *out],
        "run, t-SNE with --seeds 5": ["run", file, "--method", "tsne", "--seeds", "5", *out],
        "apply, t-SNE": ["apply", project, file, *again],
        "cfa": ["cfa", file, "--model", model, *again],
        "review": ["review", file, *again],
    }.items():
        yield Measurement(f"dimred {work}, {size}", _best(*arguments))

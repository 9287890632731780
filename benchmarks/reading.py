"""Reading a large CSV against pandas, and PCA of a file that is larger than the memory allowed."""

import json
import resource
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import Measurement, timed, timed_command
from dimred_core.analyses.audit.columns import profile_columns
from dimred_core.data.loading import load

CAP_MB = 600
_BLOCK_ROWS = 20_000


def measures(rng: np.random.Generator, start: int) -> dict[str, np.ndarray]:
    shared = rng.normal(size=(_BLOCK_ROWS, 1))
    values = (shared + rng.normal(size=(_BLOCK_ROWS, 50))).round(4)
    return {f"x{at}": line for at, line in enumerate(values.T)}


def customers(rng: np.random.Generator, start: int) -> dict[str, np.ndarray]:
    rows = np.arange(start, start + _BLOCK_ROWS)
    return {
        "id": np.char.add("C", rows.astype(str)),
        "day": np.datetime64("2025-01-01") + rng.integers(365, size=len(rows)),
        "region": rng.choice(["North", "South", "East", "West"], len(rows)),
        **{f"spend{at}": rng.lognormal(3, 1, len(rows)).round(2) for at in range(12)},
        **{f"count{at}": rng.poisson(20, len(rows)) for at in range(12)},
    }


def ratings(rng: np.random.Generator, start: int) -> dict[str, np.ndarray]:
    return {f"q{at}": rng.integers(1, 6, _BLOCK_ROWS) for at in range(60)}


def write_csv(path: Path, make: Callable[..., dict[str, np.ndarray]], megabytes: float) -> int:
    rng, rows = np.random.default_rng(0), 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            options = csv.WriteOptions(include_header=rows == 0, quoting_style="none")
            csv.write_csv(pa.table(make(rng, rows)), file, options)
            rows += _BLOCK_ROWS
    return rows


def measure(quick: bool) -> Iterator[Measurement]:
    with TemporaryDirectory() as name:
        path = Path(name) / "table.csv"
        for make in (measures, customers, ratings):
            write_csv(path, make, megabytes := 20 if quick else 100)
            yield from _against_pandas(path, f"{megabytes} MB CSV of {make.__name__}")
        yield _under_a_cap(path, 100 if quick else 1_500)


def _against_pandas(path: Path, what: str) -> Iterator[Measurement]:
    ours, theirs = timed(lambda: load(path).frame), timed(partial(pd.read_csv, path))
    same = np.allclose(*(run.value.select_dtypes("number") for run in (ours, theirs)), rtol=1e-14)
    work = f"Read and type, {what}"
    yield Measurement(work, ours, "pandas.read_csv", theirs, 0.4, None, "same numbers", same)
    yield Measurement(f"Audit each column, {what}", timed(partial(profile_columns, load(path), {})))


def _under_a_cap(path: Path, megabytes: int) -> Measurement:
    rows, out = write_csv(path, measures, megabytes), path.parent / "out"
    command = [sys.executable, "-m", "dimred_core.cli", "run", str(path), "--out", str(out)]
    cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (CAP_MB * 2**20,) * 2)
    ours = timed_command([*command, "--method", "pca", "--chunked"], preexec_fn=cap)
    result = json.loads((out / "result.json").read_text())
    # Every pair of the 50 columns correlates at 0.5, so the first eigenvalue is 25.5.
    first = result["eigenvalues"][0]
    return Measurement(
        f"PCA in chunks, {megabytes:,} MB CSV ({rows:,} x 50), memory capped at {CAP_MB} MB",
        ours,
        quality=f"first eigenvalue {first:.2f}; 25.50 was planted",
        quality_holds=abs(first - 25.5) < 0.2 and result["rows"]["used"] == rows,
    )

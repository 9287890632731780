"""What every benchmark shares: one row of results, timing, and data."""

import gzip
import json
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from dimred_core.cache import STORE

FASHION = Path("/usr/share/datasets/fashion-mnist")


class Missing(Exception):
    """A peer or a data set is not installed. The message says how to get it."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float | None = None  # above what the process held before
    value: Any = None  # what the timed call returned


@dataclass(frozen=True)
class Measurement:
    """One row of the table: a race against a peer, a wait against a budget, or a plain figure."""

    work: str
    ours: Timing | None = None
    peer: str = ""
    theirs: Timing | None = None
    target: float | None = None  # how many times as fast as the peer ours should be
    budget: float | None = None  # seconds, where there is no peer
    quality: str = ""  # ours, then the peer's
    quality_holds: bool = True
    skipped: str = ""  # why nothing was measured

    @property
    def ratio(self) -> float | None:
        return self.theirs.seconds / self.ours.seconds if self.ours and self.theirs else None

    @property
    def margin(self) -> float | None:
        """1 is just on target, and less falls short."""
        if self.target and self.ratio:
            return self.ratio / self.target
        return self.budget / self.ours.seconds if self.budget and self.ours else None


def timed(call: Callable[[], Any], repeats: int = 3, warm_up: Any = True) -> Timing:
    """The best of some runs, each with Dimred's caches empty.

    `warm_up` is True for one untimed run, False for none, or a cheaper call to make instead.
    """
    if warm_up:
        (call if warm_up is True else warm_up)()
    runs = []
    for _ in range(repeats):
        STORE.clear()
        process = psutil.Process()
        before = process.memory_info().rss
        with _watching(process) as sizes:
            started = time.perf_counter()
            value = call()
            seconds = time.perf_counter() - started
        runs.append((seconds, (max(sizes, default=before) - before) / 2**20))
    return Timing(min(run[0] for run in runs), max(run[1] for run in runs), value)


def timed_command(command: list[str], **options: Any) -> Timing:
    """One run of a command, with its whole peak memory. `options` go to `Popen`."""
    started = time.perf_counter()
    with (
        psutil.Popen(command, stdout=subprocess.DEVNULL, **options) as process,
        _watching(process) as sizes,
    ):
        if status := process.wait():
            raise subprocess.CalledProcessError(status, command)
    return Timing(time.perf_counter() - started, max(sizes, default=0) / 2**20)


def timed_r(code: str, setup: str = "", repeats: int = 3, warm_up: bool = True) -> Timing:
    """The best of some runs of R code, timed inside R. Its last value comes back through JSON."""
    if not shutil.which("Rscript"):
        raise Missing("R is not installed.")
    script = f"""
        invisible(loadNamespace("jsonlite"))
        {setup}
        .run <- function() {{ {code} }}
        {"invisible(.run())" if warm_up else ""}
        .seconds <- Inf
        for (.turn in seq_len({repeats}))
            .seconds <- min(.seconds, system.time(.value <- .run())[["elapsed"]])
        cat("\\n", jsonlite::toJSON(list(.seconds, .value), auto_unbox=TRUE, digits=NA, force=TRUE))
    """
    run = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True)
    if "there is no package called" in run.stderr:
        raise Missing(f"An R package is not installed: {run.stderr.strip().splitlines()[0]}")
    if run.returncode:
        raise RuntimeError(run.stderr)
    seconds, value = json.loads(run.stdout.splitlines()[-1])
    return Timing(seconds, value=value)


@contextmanager
def _watching(process: psutil.Process) -> Iterator[list[int]]:
    """Sample a process's resident memory while a block runs."""
    sizes: list[int] = []
    finished = threading.Event()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while not finished.wait(0.01):
                sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield sizes
    finally:
        finished.set()
        watcher.join()


def peer_module(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise Missing(f"{name} is not installed; see benchmarks/requirements.txt.") from None


def unless_missing(work: str, measure: Callable[[], Measurement]) -> Measurement:
    """The measurement, or a row that says why it was skipped."""
    try:
        return measure()
    except Missing as reason:
        return Measurement(work, skipped=str(reason))


def fashion_mnist(rows: int, components: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The first images and their labels, as 784 pixels or on principal components."""
    if not FASHION.exists():
        raise Missing("Fashion-MNIST is not installed (Debian: dataset-fashion-mnist).")

    def read(kind: str, header: int, size: int) -> np.ndarray:
        content = b""
        for part in ("train", "t10k"):
            with gzip.open(FASHION / f"{part}-{kind}-ubyte.gz") as file:
                content += file.read(header + size - len(content))[header:]
        return np.frombuffer(content, np.uint8)

    pixels = read("images-idx3", 16, rows * 784).reshape(-1, 784) / 255
    if components:
        pixels -= pixels.mean(axis=0)
        pixels = pixels @ np.linalg.eigh(pixels.T @ pixels)[1][:, : -components - 1 : -1]
    return pixels, read("labels-idx1", 8, rows)

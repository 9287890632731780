"""t-SNE beside the fastest peers, from rows to a map, on up to 20,000 rows."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import dimred_core as dr
from benchmarks.harness import (
    Measurement,
    Missing,
    Timing,
    fashion_mnist,
    peer_module,
    timed,
    timed_command,
)
from benchmarks.map_tables import Judge
from dimred_core.methods.tsne import warm_up
from dimred_core.work import threads


def _manifolds(approx: str, values: np.ndarray) -> np.ndarray:
    return peer_module("manifolds_rs").TSNE(approx=approx).fit_transform(values)


def _h2pack(search: str, values: np.ndarray) -> np.ndarray:
    model = peer_module("tsne_h2pack").TSNE(random_state=0, n_jobs=threads(), knn_method=search)
    return model.fit_transform(values)


def _open_tsne(values: np.ndarray) -> np.ndarray:
    return np.asarray(peer_module("openTSNE").TSNE(random_state=0, n_jobs=threads()).fit(values))


def _scikit_learn(values: np.ndarray) -> np.ndarray:
    return peer_module("sklearn.manifold").TSNE(n_jobs=threads()).fit_transform(values)


PEERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "manifolds-rs (qd)": partial(_manifolds, "qd"),
    "manifolds-rs (fft_3k)": partial(_manifolds, "fft_3k"),
    "tsne-h2pack (exact search)": partial(_h2pack, "exact"),
    "tsne-h2pack (pynndescent)": partial(_h2pack, "pynndescent"),
    "openTSNE": _open_tsne,
    "scikit-learn": _scikit_learn,
}
QUICK_PEERS = ("manifolds-rs (qd)", "tsne-h2pack (exact search)")
FAST_PEERS = (*QUICK_PEERS, "manifolds-rs (fft_3k)")


def race(
    work: str,
    values: Any,
    peers: tuple[str, ...],
    target: float | None,
    theirs: np.ndarray | None = None,
    scored: Any = slice(None),
) -> Iterator[Measurement]:
    """Ours against the fastest of some peers, who may be given their own form of the rows."""
    timings: dict[str, Timing] = {}
    rows = np.ascontiguousarray(values if theirs is None else theirs, np.float32)
    for name in peers:
        # pynndescent compiles when first used, and tsne-h2pack uses it only from 10,000 rows.
        few = rows[: 10_001 if "pynndescent" in name else 100]
        try:
            timings[name] = timed(partial(PEERS[name], rows), 1, partial(PEERS[name], few))
        except Missing as reason:
            yield Measurement(work, peer=name, skipped=str(reason))
    repeats = 3 if len(rows) <= 20_000 else 1
    ours = timed(lambda: dr.fit(values, "tsne", scaling="none").points, repeats, warm_up)
    if not timings:
        yield Measurement(work, ours)
        return
    fastest = min(timings, key=lambda name: timings[name].seconds)
    quality = Judge(values[scored]).compare([ours.value[scored]], [timings[fastest].value[scored]])
    yield Measurement(work, ours, fastest, timings[fastest], target, **quality)


def first_map() -> Measurement:
    """A new process with nothing compiled."""
    code = (
        "import numpy, dimred_core;"
        "dimred_core.fit(numpy.random.default_rng(0).normal(size=(5000, 50)), 'tsne')"
    )
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"NUMBA_CACHE_DIR": empty}
        timing = timed_command([sys.executable, "-c", code], env=environment)
    return Measurement("t-SNE, a fresh install's first map, 5,000 x 50", timing, budget=10)


def measure(quick: bool) -> Iterator[Measurement]:
    yield first_map()
    for rows in (2_000, 5_000) if quick else (2_000, 5_000, 20_000):
        values, _ = fashion_mnist(rows, 50)
        work = f"t-SNE, Fashion-MNIST, {rows:,} x 50"
        target = 10 if rows >= 10_000 else 5
        yield from race(work, values, QUICK_PEERS if quick else FAST_PEERS, target)

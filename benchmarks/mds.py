"""Nonmetric MDS against vegan and scikit-learn, with every layout scored by the same formula."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist, squareform

import dimred_core as dr
from benchmarks.harness import Measurement, Timing, fashion_mnist, timed, timed_r, unless_missing

EQUAL_STRESS = 0.0005


def measure(quick: bool) -> Iterator[Measurement]:
    rows = 300 if quick else 1_000
    work = f"Nonmetric MDS, {rows:,} rows"
    yield unless_missing(work, lambda: _race(work, rows, "vegan::monoMDS", 2))
    yield unless_missing(work, lambda: _race(work, rows, "scikit-learn", 8))


def _race(work: str, rows: int, peer: str, target: float) -> Measurement:
    values = fashion_mnist(rows, components=50)[0]
    ours = timed(lambda: dr.fit(values, "mds", variant="nonmetric", scaling="none").points)
    theirs = (_scikit_learn if peer == "scikit-learn" else _vegan)(values)
    our_stress, their_stress = (_stress(values, timing.value) for timing in (ours, theirs))
    quality = f"stress {our_stress:.4f}; {their_stress:.4f}"
    holds = our_stress <= their_stress + EQUAL_STRESS
    return Measurement(work, ours, peer, theirs, target, quality=quality, quality_holds=holds)


def _vegan(values: np.ndarray) -> Timing:
    """From the classical start, where it is quickest. Finding that start is not timed."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        np.savetxt(path, values, delimiter=",")
        setup = f"""
            suppressMessages(library(vegan))
            d <- dist(read.csv("{path.as_posix()}", header = FALSE))
            start <- cmdscale(d, 2)
        """
        timing = timed_r("unname(monoMDS(d, start)$points[, ])", setup, repeats=2, warm_up=False)
    return replace(timing, value=np.array(timing.value))


def _scikit_learn(values: np.ndarray) -> Timing:
    from sklearn.manifold import MDS

    model = MDS(2, metric_mds=False, metric="precomputed", init="classical_mds", n_init=1)
    square = squareform(pdist(values))
    return timed(
        lambda: model.fit_transform(square), repeats=1, warm_up=lambda: model.fit(square[:50, :50])
    )


def _stress(values: np.ndarray, points: np.ndarray) -> float:
    distances = pdist(points)[np.argsort(pdist(values))]
    return float(
        np.linalg.norm(distances - isotonic_regression(distances).x) / np.linalg.norm(distances)
    )

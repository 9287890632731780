"""Exact PCA, parallel analysis, and how often the advised count is right."""

import sys
from collections.abc import Callable, Iterator
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import dimred_core as dr
from benchmarks.harness import Measurement, Timing, timed, timed_command, timed_r, unless_missing
from dimred_core.analyses.components.how_many import advise, suggest_k
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.pca import PcaSettings
from tests.support import REFERENCE_DATA

Draw = Callable[[np.random.Generator, tuple[int, int]], np.ndarray]

NOISE: dict[str, Draw] = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(0, 1.5, shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(2, shape),
    "zero-heavy count": lambda rng, shape: rng.poisson(0.15, shape) * 1.0,
    "five-point": lambda rng, shape: rng.integers(1, 6, shape) * 1.0,
}
SHAPES = [(20, 6), (100, 3), (60, 200), (300, 24), (2_000, 50), (30_000, 40)]


def measure(quick: bool) -> Iterator[Measurement]:
    yield _pca(100_000 if quick else 1_000_000, 50, target=2)
    yield _pca(500, 2_000, target=None)
    yield _leading_components(3_000, 5_000, k=10, target=2)
    yield _leading_components(20_000, 784, k=50, target=1.5)
    yield from _growth(3_000, 500, "columns")
    yield from _growth(2_000, 784, "rows")
    yield unless_missing("Parallel analysis", _parallel_analysis)
    for rows, columns in [(5_000, 50), (500, 2_000), (100_000 if quick else 1_000_000, 50)]:
        yield _advice(rows, columns)
    for family in NOISE:
        yield _false_alarms(family, repeats=4 if quick else 50)


def _planted(rows: int, columns: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 5)) @ rng.normal(size=(5, columns))
    return (values + rng.normal(size=values.shape)) * rng.lognormal(size=columns) + 100


def _prepared(data: object) -> Prepared:
    return prepare_for("pca", dr.load(data), Preparation())


def _pca(rows: int, columns: int, target: float | None) -> Measurement:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import StandardScaler

    values, peer = _planted(rows, columns), PCA(5, svd_solver="full")
    ours = timed(lambda: fit_method(_prepared(values), "pca", PcaSettings(k=5)))
    theirs = timed(lambda: peer.fit_transform(StandardScaler().fit_transform(values)))
    gap = np.abs(ours.value.model.variance_shares()[:5] - peer.explained_variance_ratio_).max()
    is_leaner = target is None or (ours.peak_mb or 0) < (theirs.peak_mb or 0)
    return Measurement(
        f"PCA of an array, {rows:,} x {columns:,}, with checks and scaling",
        ours,
        'StandardScaler and PCA(svd_solver="full")',
        theirs,
        target,
        quality=f"shares differ by {gap:.0e}; {ours.peak_mb:.0f} MB, {theirs.peak_mb:.0f} MB",
        quality_holds=bool(gap < 1e-10 and is_leaner),
    )


def _leading_components(rows: int, columns: int, k: int, target: float) -> Measurement:
    """The peer as it comes finds only k components, and may approximate them."""
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import StandardScaler

    values, peer = _planted(rows, columns), PCA(k, random_state=0)
    ours = timed(lambda: dr.fit(values, "pca", k=k))
    theirs = timed(lambda: peer.fit_transform(StandardScaler().fit_transform(values)))
    kept = ours.value.model.variance_shares()[:k].sum()
    peer_kept = peer.explained_variance_ratio_.sum()
    return Measurement(
        f"PCA of an array, {k} components of {rows:,} x {columns:,}",
        ours,
        "StandardScaler and PCA(k)",
        theirs,
        target,
        quality=f"variance kept {kept:.5f} against {peer_kept:.5f}",
        quality_holds=bool(kept > peer_kept - 1e-10),
    )


def _growth(rows: int, columns: int, grown: str) -> Iterator[Measurement]:
    """Ten times the table may cost twelve times the time. The command also advises a count."""
    shapes = [(rows, columns), (10 * rows, columns) if grown == "rows" else (rows, 10 * columns)]
    for way, run in (("dr.fit", _by_python), ("dimred run", _by_command)):
        small, large = (run(_planted(*shape)) for shape in shapes)
        times = large.seconds / small.seconds
        yield Measurement(
            f"{way}, 10 components of {shapes[1][0]:,} x {shapes[1][1]:,}",
            large,
            quality=f"{times:.1f}x the time of a tenth of the {grown}",
            quality_holds=times <= 12,
        )


def _by_python(values: np.ndarray) -> Timing:
    return timed(lambda: dr.fit(values, "pca", k=10))


def _by_command(values: np.ndarray) -> Timing:
    with TemporaryDirectory() as folder:
        np.save(path := f"{folder}/table.npy", values)
        arguments = ["run", path, "--k", "10", "--out", f"{folder}/out"]
        return timed_command([sys.executable, "-m", "dimred_core.cli", *arguments])


def _parallel_analysis() -> Measurement:
    path = REFERENCE_DATA / "bfi.csv"
    items = _prepared(pd.read_csv(path).loc[:, "A1":"O5"].dropna())
    ours = timed(lambda: advise(items))
    theirs = timed_r(
        'fa.parallel(x, fa="pc", n.iter=100, sim=FALSE, plot=FALSE)$ncomp',
        setup=f'library(psych); x <- na.omit(subset(read.csv("{path.as_posix()}"), select=A1:O5))',
    )
    return Measurement(
        "Parallel analysis, bfi, 100 draws",
        ours,
        "psych::fa.parallel",
        theirs,
        target=10,
        quality=f"{ours.value.suggested_k} components, {theirs.value}",
        quality_holds=ours.value.suggested_k == theirs.value,
    )


def _advice(rows: int, columns: int) -> Measurement:
    prepared = _prepared(_planted(rows, columns))
    ours = timed(lambda: suggest_k(prepared))
    return Measurement(
        f"PCA and its advised count, {rows:,} x {columns:,}",
        ours,
        quality=f"advises {ours.value} of 5 planted",
        quality_holds=ours.value == 5,
    )


def _false_alarms(family: str, repeats: int) -> Measurement:
    rng = np.random.default_rng(0)
    found = [advise(_prepared(NOISE[family](rng, shape))) for shape in SHAPES * repeats]
    right = np.mean([advice.suggested_k == 0 for advice in found])
    ranked = np.mean([advice.basis == "ranks" for advice in found])
    return Measurement(
        f"Advice on {len(found)} tables of independent {family} columns",
        quality=f"{right:.1%} advised 0; {ranked:.1%} told of a pattern in the ranks",
        quality_holds=bool(right - ranked >= 0.95),
    )

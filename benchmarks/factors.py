"""Exploratory and confirmatory factor analysis against psych and lavaan, and at scale."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import dimred_core as dr
from benchmarks.harness import Measurement, timed, timed_r, unless_missing
from dimred_core.analyses.confirmation.confirmation import confirm
from dimred_core.analyses.confirmation.invariance import check_invariance
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.suggestion import scales_by_name
from dimred_core.analyses.confirmation.syntax import write_model
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.methods.factors.correlations import correlations_of
from dimred_core.methods.factors.rotation import STARTS
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.methods.fitting import prepare_for
from tests.support import REFERENCE_DATA, expected

BFI = REFERENCE_DATA / "bfi.csv"


def measure(quick: bool) -> Iterator[Measurement]:
    yield unless_missing("Polychoric matrix", _polychoric)
    for extraction in ("minres", "ml"):
        yield unless_missing("Factor analysis", partial(_exploratory, extraction, quick))
    for file, model, group in (
        ("holzinger.csv", expected("holzinger_cfa")["model"], "school"),
        ("bfi.csv", expected("factor_variants")["bfi_invariance"]["model"], "gender"),
    ):
        yield unless_missing("Invariance", partial(_invariance, file, model, group))
    for rows in (5_000, 20_000) if quick else (5_000, 20_000, 200_000):
        yield from _at_scale(rows)


def _prepared(data: object) -> Prepared:
    return prepare_for("efa", dr.load(data), Preparation())


def _planted(rows: int, columns: int, factors: int) -> pd.DataFrame:
    rng, homes = np.random.default_rng(0), np.arange(columns) % factors
    traits = rng.normal(size=(rows, factors)) + 0.6 * rng.normal(size=(rows, 1))
    values = traits[:, homes] * rng.uniform(0.5, 1.1, columns) + rng.normal(size=(rows, columns))
    return pd.DataFrame(values, columns=[f"f{home}_{at}" for at, home in enumerate(homes)])


def _polychoric() -> Measurement:
    items = _prepared(pd.read_csv(BFI).loc[:, "A1":"O5"].dropna())
    ours = timed(lambda: correlations_of(items, "polychoric").matrix)
    theirs = timed_r(
        'unclass(lavCor(x, ordered=names(x), zero.add=c(0, 0), se="none"))',
        setup=f'library(lavaan); x <- na.omit(read.csv("{BFI.as_posix()}")[1:25])',
    )
    gap = np.abs(ours.value - theirs.value).max()
    quality = f"correlations differ by {gap:.0e}"
    return Measurement(
        "Polychoric matrix, bfi", ours, "lavaan::lavCor", theirs, 2, None, quality, gap < 1e-3
    )


def _exploratory(extraction: str, quick: bool) -> Measurement:
    """Ours also runs parallel analysis, adequacy and reliability, which the peer is spared."""
    frame = _planted(2_000, 200, 8)
    ours = timed(lambda: dr.fit(frame, "efa", k=8, extraction=extraction))
    with TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "items.csv", index=False)
        theirs = timed_r(
            f'unname(fa(x, 8, fm="{extraction}", n.rotations={STARTS})$communality)',
            setup=f'library(psych); library(GPArotation); x <- read.csv("{path.as_posix()}")',
            repeats=1 if quick else 3,
        )
    gap = np.abs(FactorTables.of(ours.value).model.communalities - theirs.value).max()
    work = f"Factor analysis, 2,000 x 200, {extraction}, {STARTS} oblimin starts"
    quality = f"communalities differ by {gap:.0e}"
    return Measurement(work, ours, "psych::fa", theirs, 3, None, quality, gap < 0.002)


def _invariance(file: str, model: str, group: str) -> Measurement:
    """Ours also finds the items that differ, and fits the partial models."""
    path = REFERENCE_DATA / file
    prepared = _prepared(path)
    ours = timed(lambda: check_invariance(prepared, CfaSettings(model, group=group)))
    theirs = timed_r(
        f"""sapply(0:3, function(level) fitMeasures(cfa("{model}", x, group="{group}", se="none",
            group.equal=if (level) c("loadings", "intercepts", "residuals")[1:level] else ""),
            c("chisq", "cfi", "tli", "rmsea", "srmr"))[["chisq"]])""",
        setup=f'library(lavaan); x <- read.csv("{path.as_posix()}")',
    )
    levels = ours.value.summary()["invariance"]
    gap = np.abs(
        np.array([levels[x]["chisq"] for x in ("configural", "metric", "scalar", "strict")])
        - theirs.value
    )
    work, quality = f"Four invariance models, {path.stem}", f"chi-square differs by {gap.max():.0e}"
    return Measurement(work, ours, "lavaan::cfa", theirs, 4, None, quality, gap.max() < 0.01)


def _at_scale(rows: int) -> Iterator[Measurement]:
    frame = _planted(rows, 50, 5)
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < 0.01)
    ours = timed(lambda: dr.fit(frame, "efa"))
    found = ours.value.settings.k
    yield Measurement(
        f"Factor analysis with scores, {rows:,} x 50, with gaps",
        ours,
        quality=f"finds {found} of 5 planted",
        quality_holds=found == 5,
    )
    prepared = _prepared(frame)
    settings = CfaSettings(write_model(scales_by_name(prepared)))
    ours = timed(lambda: confirm(prepared, settings))
    yield Measurement(
        f"Confirmatory model, {rows:,} x 50",
        ours,
        quality=f"CFI {ours.value.fit.cfi:.3f} for the true model",
        quality_holds=ours.value.fit.cfi > 0.99,
    )

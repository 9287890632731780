"""Ordinal and full-information factor models against lavaan, on the 25 items of bfi."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import dimred_core as dr
from benchmarks.harness import Measurement, timed, timed_r, unless_missing
from dimred_core.analyses.confirmation.confirmation import confirm
from dimred_core.analyses.confirmation.invariance import check_invariance
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import prepare_for
from tests.support import REFERENCE_DATA, expected

BFI = REFERENCE_DATA / "bfi.csv"
TARGET = 5
_MODEL = expected("factor_variants")["bfi_invariance"]["model"]
_SETUP = f'library(lavaan); x <- read.csv("{BFI.as_posix()}"); model <- "{_MODEL}"'
_CHISQ = 'tail(lavInspect(fit, "test"), 1)[[1]]$stat'


def measure(quick: bool) -> Iterator[Measurement]:
    prepared, repeats = prepare_for("efa", dr.load(BFI), Preparation()), 1 if quick else 3
    for work, estimator, keep_gaps in (
        ("Ordinal CFA (WLSMV)", "wlsmv", False),
        ("CFA with FIML", "ml", True),
        ("CFA with MLR and FIML", "mlr", True),
    ):
        settings = CfaSettings(_MODEL, estimator=estimator, keep_gaps=keep_gaps)
        yield unless_missing(work, partial(_one_model, work, prepared, settings, repeats))
    yield unless_missing("Ordinal invariance", partial(_invariance, prepared, repeats))


def _one_model(work: str, prepared: Prepared, settings: CfaSettings, repeats: int) -> Measurement:
    """Ours also gives the fit indices and modification indices, which the peer is spared."""
    ours = timed(lambda: confirm(prepared, settings).fit.chisq)
    ordered = str(settings.estimator == "wlsmv").upper()
    options = f'estimator="{settings.estimator}", missing="{settings.missing}", ordered={ordered}'
    theirs = timed_r(f"fit <- cfa(model, x, {options}); {_CHISQ}", _SETUP, repeats)
    gap = abs(ours.value - theirs.value)
    quality = f"chi-square differs by {gap:.0e}"
    return Measurement(
        f"{work}, bfi", ours, "lavaan::cfa", theirs, TARGET, None, quality, gap < 0.05
    )


def _invariance(prepared: Prepared, repeats: int) -> Measurement:
    """The peer fits four models. Ours also equates thresholds alone, tests each difference, finds
    the items that differ, and fits the partial models."""
    settings = CfaSettings(_MODEL, group="gender", estimator="wlsmv")
    ours = timed(lambda: check_invariance(prepared, settings))
    equal = 'c("thresholds", "loadings", "intercepts", "residuals")[1:level]'
    setup = f"""{_SETUP}
        models <- lapply(c(0, 2:4), function(level) as.character(semTools::measEq.syntax(
            model, data=x, ordered=TRUE, group="gender", parameterization="theta",
            group.equal=if (level) {equal} else "")))"""
    fit = 'cfa(text, x, ordered=TRUE, group="gender", parameterization="theta", se="none")'
    code = f"sapply(models, function(text) {{ fit <- {fit}; {_CHISQ} }})"
    theirs = timed_r(code, setup, repeats, warm_up=repeats > 1)
    steps = {step.name: step.fit.chisq for step in ours.value.steps}
    levels = [steps[level] for level in ("configural", "metric", "scalar", "strict")]
    gap = np.abs(np.subtract(levels, theirs.value)).max()
    work, quality = "Four ordinal invariance models, bfi", f"chi-square differs by {gap:.0e}"
    return Measurement(work, ours, "lavaan::cfa", theirs, TARGET, None, quality, gap < 0.05)

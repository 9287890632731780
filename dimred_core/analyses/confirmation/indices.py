"""How well a fitted model reproduces the data, by lavaan's definitions."""

from dataclasses import dataclass

import numpy as np

from dimred_core.analyses.confirmation.estimation import Estimate
from dimred_core.analyses.confirmation.likelihood import Likelihood
from dimred_core.methods.factors.fit_statistics import chi_square, rmsea_interval

# The usual limits of a good and of an acceptable fit. CFI should be above, the others below.
LIMITS = {"cfi": (0.95, 0.90), "rmsea": (0.06, 0.08), "srmr": (0.08, 0.10)}


@dataclass(frozen=True)
class FitIndices:
    chisq: float
    df: int
    p: float | None
    cfi: float
    tli: float
    rmsea: float
    rmsea_low: float
    rmsea_high: float
    srmr: float
    aic: float
    bic: float
    log_likelihood: float
    parameters: int
    baseline_chisq: float  # of the model in which nothing is correlated
    baseline_df: int

    def misses(self, good: bool = False) -> tuple[str, ...]:
        """The indices that fall short of an acceptable fit, or of a good one."""
        printed = {name: round(getattr(self, name), 3) for name in LIMITS}
        return tuple(
            name
            for name, limits in LIMITS.items()
            if (printed[name] - limits[0 if good else 1]) * (-1 if name == "cfi" else 1) > 0
        )

    @property
    def items_related(self) -> bool:
        """Any model fits unrelated items, so no fit means anything unless this is true."""
        p = chi_square(self.baseline_chisq, self.baseline_df).p
        return p is not None and p < 0.001


def fit_indices(estimate: Estimate) -> FitIndices:
    samples = [group.sample for group in estimate.groups]
    rows, groups, items = estimate.rows, len(samples), len(estimate.layout.items)
    parameters, pairs = estimate.layout.unknowns, items * (items - 1) // 2
    known = pairs + items * (1 if samples[0].means is None else 2)
    test = chi_square(estimate.chisq, groups * known - parameters)
    baseline = -sum(sample.rows * sample.log_determinant for sample in samples)
    excess, baseline_df = max(test.chisq - test.df, 0.0) * (test.df > 0), groups * pairs
    tli, rmsea, interval = 1.0, 0.0, (0.0, 0.0)
    if test.df:
        tli = 1 - (test.chisq / test.df - 1) / (baseline / max(baseline_df, 1) - 1)
        rmsea = float(np.sqrt(groups * excess / (test.df * rows)))
        interval = rmsea_interval(test, rows / groups)
    log_units = sum(2 * sample.rows * np.log(sample.deviations).sum() for sample in samples)
    deviance = float(test.chisq - baseline + log_units + rows * items * (np.log(2 * np.pi) + 1))
    return FitIndices(
        chisq=test.chisq,
        df=test.df,
        p=test.p,
        cfi=1 - excess / max(excess, baseline - baseline_df) if excess else 1.0,
        tli=tli,
        rmsea=rmsea,
        rmsea_low=interval[0],
        rmsea_high=interval[1],
        srmr=sum(group.sample.rows * _srmr(group) for group in estimate.groups) / rows,
        aic=deviance + 2 * parameters,
        bic=deviance + parameters * float(np.log(rows)),
        log_likelihood=-deviance / 2,
        parameters=parameters,
        baseline_chisq=baseline,
        baseline_df=baseline_df,
    )


def _srmr(group: Likelihood) -> float:
    deviations = group.sample.deviations
    residuals = (group.sample.covariances - group.implied) / np.outer(deviations, deviations)
    cells = residuals[np.triu_indices(len(residuals))]
    if group.sample.means is not None:
        cells = np.r_[cells, group.mean_gap / deviations]
    return float(np.sqrt(np.mean(cells**2)))

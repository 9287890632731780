"""How well a fitted model reproduces the data, by lavaan's definitions."""

from dataclasses import dataclass

import numpy as np

from dimred_core.analyses.confirmation.inference import Inference, ScaledTest
from dimred_core.analyses.confirmation.robust_indices import robust_tests
from dimred_core.methods.factors.fit_statistics import ALPHA, POOR_RMSEA, chi_square, rmsea_interval

# The usual limits of a good and of an acceptable fit. CFI should be above, the others below.
LIMITS = {"cfi": (0.95, 0.90), "rmsea": (0.06, POOR_RMSEA), "srmr": (0.08, 0.10)}


@dataclass(frozen=True)
class FitIndices:
    """Under MLR and WLSMV the tests and indices are lavaan's `.scaled` values."""

    chisq: float
    df: int
    p: float | None
    cfi: float
    tli: float
    rmsea: float
    rmsea_low: float
    rmsea_high: float
    srmr: float
    aic: float | None  # Least squares has no likelihood.
    bic: float | None
    log_likelihood: float | None
    parameters: int
    baseline_chisq: float  # of the model in which nothing is correlated
    baseline_df: int
    scaling_factor: float | None = None  # chisq = chisq_plain / scaling_factor + shift
    shift: float | None = None
    chisq_plain: float | None = None
    cfi_plain: float | None = None
    tli_plain: float | None = None
    rmsea_plain: float | None = None
    cfi_robust: float | None = None
    tli_robust: float | None = None
    rmsea_robust: float | None = None
    rmsea_low_robust: float | None = None
    rmsea_high_robust: float | None = None

    def misses(self, good: bool = False, robust: bool = False) -> dict[str, float]:
        """The indices that fall short of an acceptable fit, or of a good one."""
        values = {name: getattr(self, name) for name in LIMITS}
        if robust:
            values = {"cfi": self.cfi_robust, "rmsea": self.rmsea_robust}
        return {
            name: value
            for name, value in values.items()
            if value is not None
            and (round(value, 3) - LIMITS[name][not good]) * (-1 if name == "cfi" else 1) > 0
        }

    @property
    def is_rejected(self) -> bool:
        """Whether chi-square can tell the fit from a perfect one."""
        return self.p is not None and self.p <= ALPHA

    @property
    def falls_short(self) -> bool:
        return self.is_rejected and bool(self.misses())

    @property
    def items_related(self) -> bool:
        """Any model fits unrelated items, so no fit means anything unless this is true."""
        p = chi_square(self.baseline_chisq, self.baseline_df).p
        return p is not None and p < 0.001


def fit_indices(inference: Inference) -> FitIndices:
    estimate, model, baseline = inference.estimate, inference.model, inference.baseline
    size = sum(sample.size for sample in inference.samples) / len(inference.samples)
    rows, parameters, test = estimate.rows, estimate.layout.unknowns, model.test
    # lavaan takes the interval of a merely scaled test from the plain one, on more freedom.
    misfit, freedom = (
        (test.chisq, test.df) if model.shift else (model.plain, model.df * model.factor)
    )
    saturated = [sample.saturated_deviance for sample in inference.samples]
    deviance = None if None in saturated else model.plain + sum(filter(None, saturated))
    return FitIndices(
        chisq=test.chisq,
        df=test.df,
        p=test.p,
        cfi=scaled_cfi(inference),
        tli=_tli(_settled(model), _settled(baseline)),
        **_rmsea(misfit, freedom, size),
        srmr=sum(group.sample.rows * group.srmr for group in estimate.groups) / rows,
        aic=deviance and deviance + 2 * parameters,
        bic=deviance and deviance + parameters * float(np.log(rows)),
        log_likelihood=deviance and -deviance / 2,
        parameters=parameters,
        baseline_chisq=baseline.test.chisq,
        baseline_df=baseline.df,
        **(_other_forms(inference, size) if inference.is_robust else {}),
    )


def scaled_cfi(inference: Inference) -> float:
    return _cfi(_settled(inference.model), _settled(inference.baseline))


def _other_forms(inference: Inference, size: float) -> dict[str, float]:
    model = inference.model
    plain = (
        ScaledTest(model.plain, model.df),
        ScaledTest(inference.baseline.plain, inference.baseline.df),
    )
    forms = {
        "scaling_factor": model.factor,
        "shift": model.shift,
        "chisq_plain": model.plain,
        "cfi_plain": _cfi(*plain),
        "tli_plain": _tli(*plain),
        "rmsea_plain": _rmsea(model.plain, model.df, size)["rmsea"],
    }
    if robust := robust_tests(inference):
        found = _rmsea(robust[0].test.chisq, model.df, size / robust[0].factor)
        found |= {"cfi": _cfi(*robust), "tli": _tli(*robust)}
        forms |= {f"{name}_robust": value for name, value in found.items()}
    return forms


def _settled(scaled: ScaledTest) -> ScaledTest:
    """The scaled statistic, taken as a plain one."""
    return ScaledTest(scaled.test.chisq, scaled.df)


def _excess(test: ScaledTest) -> float:
    return test.plain - test.factor * test.df if test.df else 0.0


def _cfi(model: ScaledTest, baseline: ScaledTest) -> float:
    excess = _excess(model)
    return 1 - excess / max(excess, _excess(baseline)) if excess > 0 else 1.0


def _tli(model: ScaledTest, baseline: ScaledTest) -> float:
    worst = _excess(baseline) * model.df
    return 1 - _excess(model) * baseline.df / worst if worst else 1.0


def _rmsea(chisq: float, df: float, size: float) -> dict[str, float]:
    if not df:
        return dict.fromkeys(("rmsea", "rmsea_low", "rmsea_high"), 0.0)
    low, high = rmsea_interval(chisq, df, size)
    rmsea = float(np.sqrt(max(chisq - df, 0.0) / (df * size)))
    return {"rmsea": rmsea, "rmsea_low": low, "rmsea_high": high}

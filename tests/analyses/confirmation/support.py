"""The tables, and the names, of the reference values for estimators."""

import numpy as np
import pandas as pd
import pytest

from dimred_core import load
from dimred_core.analyses.confirmation.confirmation import confirm
from dimred_core.analyses.confirmation.invariance import check_invariance
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import prepare_for
from tests.support import REFERENCE_DATA, expected

LAVAAN = expected("estimators")
BFI, PUPILS = (pd.read_csv(REFERENCE_DATA / f"{name}.csv") for name in ("bfi", "holzinger"))
_ITEMS = BFI.loc[:, "A1":"O5"]
TABLES = {
    "bfi": BFI,
    "holzinger": PUPILS,
    "binary": BFI.assign(**(_ITEMS > 3).astype(float).where(_ITEMS.notna())),
}
ABILITIES = expected("holzinger_cfa")["model"]


def scales(stems, items=5):
    lines = (f"{s} =~ {' + '.join(f'{s}{n + 1}' for n in range(items))}" for s in stems)
    return "\n".join(lines)


def prepared(data, **choices):
    return prepare_for("efa", load(data), Preparation(**choices))


def _settings(model, missing="listwise", **settings):
    return CfaSettings(model, keep_gaps=missing != "listwise", **settings)


def fitted(data=PUPILS, model=ABILITIES, reverse="", **settings):
    return confirm(prepared(data), _settings(model, **settings), reverse=(reverse,))


def compared(data, model, group, reverse="", **settings):
    return check_invariance(prepared(data), _settings(model, group=group, **settings), (reverse,))


def one_factor(rng, rows, items=6, mean=0.0):
    """Items q1, q2, ... with loadings of 0.7 and variances of 1."""
    values = 0.7 * rng.normal(mean, size=(rows, 1)) + np.sqrt(0.51) * rng.normal(size=(rows, items))
    return pd.DataFrame(values, columns=[f"q{number + 1}" for number in range(items)])


def as_ratings(frame, cuts=(-1.2, -0.4, 0.4, 1.2)):
    return frame.transform(lambda column: np.searchsorted(cuts, column) + 1)


def assert_fit(fit, wanted):
    """lavaan's `.scaled` values are the headline ones, and its unmarked ones the plain."""
    is_scaled = "chisq.scaled" in wanted
    for key, value in wanted.items():
        name = key.replace(".ci.lower", "_low").replace(".ci.upper", "_high").replace(".", "_")
        name = {"npar": "parameters", "chisq_scaling_factor": "scaling_factor"}.get(name, name)
        if is_scaled and name in ("chisq", "cfi", "tli", "rmsea"):
            name += "_plain"
        elif name in (("rmsea_low", "rmsea_high") if is_scaled else ()) or name == "difference":
            continue
        if is_scaled or not name.endswith("_robust"):
            assert getattr(fit, name.removesuffix("_scaled")) == pytest.approx(value, 1e-4), key

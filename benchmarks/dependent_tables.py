"""Tables whose rows are not independent, with nothing shared and with something planted."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.signal import lfilter

Maker = Callable[[np.random.Generator], pd.DataFrame]

ROWS, COLUMNS, UNITS = 400, 12, 40


def series(values: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame(values).add_prefix("x")
    return frame.assign(date=pd.date_range("2020-01-01", periods=len(frame)))


def visits(rng: np.random.Generator, traits: np.ndarray, noise: float = 0.5) -> pd.DataFrame:
    """From 3 to 12 rows for each line of `traits`."""
    owner = np.repeat(np.arange(len(traits)), rng.integers(3, 13, len(traits)))
    values = traits[owner] + noise * rng.normal(size=(len(owner), traits.shape[1]))
    return pd.DataFrame(values).add_prefix("x").assign(patient_id=[f"P{x:03}" for x in owner])


def _noise(rng: np.random.Generator, columns: int = COLUMNS, rows: int = ROWS) -> np.ndarray:
    return rng.normal(size=(rows, columns))


def _remembering(noise: np.ndarray, memory: float) -> np.ndarray:
    return lfilter([1], [1, -memory], noise, axis=0)


def _skewed(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(**np.exp(frame.select_dtypes("float")))


def _states(rng: np.random.Generator) -> pd.DataFrame:
    """Three states that come and go, about every 15 rows."""
    state = np.cumsum((rng.random(ROWS) < 1 / 15) * rng.integers(1, 3, ROWS)) % 3
    return series(2 * _noise(rng, rows=3)[state] + _noise(rng))


NOTHING_SHARED: dict[str, Maker] = {
    "random walks": lambda rng: series(_noise(rng).cumsum(axis=0)),
    "walks under noise": lambda rng: series(_noise(rng).cumsum(axis=0) + 3 * _noise(rng)),
    "slow series": lambda rng: series(_remembering(_noise(rng), 0.95)),
    "smooth paths": lambda rng: series(_noise(rng).cumsum(axis=0).cumsum(axis=0)),
    "moving averages": lambda rng: series(lfilter(np.ones(20), [1], _noise(rng), axis=0)),
    "prices": lambda rng: _skewed(series(_noise(rng).cumsum(axis=0) / 8)),
    "repeated visits": lambda rng: visits(rng, _noise(rng, rows=UNITS)),
    "few patients": lambda rng: visits(rng, _noise(rng, rows=12), noise=0.2),
    "skewed visits": lambda rng: _skewed(visits(rng, _noise(rng, rows=UNITS))),
}

SHARED: dict[str, Maker] = {
    "a shared trend": lambda rng: series(np.linspace(-1.5, 1.5, ROWS)[:, None] + _noise(rng)),
    "a shared walk under noise": lambda rng: series(_noise(rng, 1).cumsum(0) + 3 * _noise(rng)),
    "walks with shared steps": lambda rng: series((_noise(rng, 1) + _noise(rng)).cumsum(axis=0)),
    "states that recur": _states,
    "a trait of patients": lambda rng: visits(rng, _noise(rng, 1, UNITS) + _noise(rng, rows=UNITS)),
    "two kinds of patient": lambda rng: visits(
        rng, 2.5 * (np.arange(UNITS) % 2)[:, None] + _noise(rng, rows=UNITS)
    ),
}


def with_target(frame: pd.DataFrame, rng: np.random.Generator, is_real: bool) -> pd.DataFrame:
    """A `target` that follows the first column, or one as slow as the columns that follows none."""
    if is_real:
        return frame.assign(target=frame["x0"] / frame["x0"].std() + rng.normal(0, 0.5, len(frame)))
    if "date" in frame:
        return frame.assign(target=_remembering(rng.normal(size=len(frame)), 0.95))
    owner = pd.factorize(frame["patient_id"])[0]
    return frame.assign(target=rng.permutation(np.resize(["ill", "well"], owner.max() + 1))[owner])

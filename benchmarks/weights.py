"""How often weighted or dependent rows give components or factors that are not there."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import dimred_core as dr
from benchmarks.harness import Measurement

Table = Callable[[np.random.Generator, int, float], pd.DataFrame]
"""From a number of rows and a loading. At 0 the columns share nothing; otherwise two factors."""

_COLUMNS, _LOADING = 10, 0.7


def _items(rng: np.random.Generator, rows: int, loading: float) -> np.ndarray:
    common = loading * rng.normal(size=(rows, 2)).repeat(_COLUMNS // 2, axis=1)
    return common + np.sqrt(1 - loading**2) * rng.normal(size=(rows, _COLUMNS))


def _frame(values: np.ndarray, **others: object) -> pd.DataFrame:
    return pd.DataFrame(values).add_prefix("q").assign(**others)


def _weighted(shape: Callable[[np.ndarray], np.ndarray], spread: float) -> Table:
    return lambda rng, rows, loading: _frame(
        shape(_items(rng, rows, loading)), survey_weight=rng.lognormal(0, spread, rows)
    )


def _drawn_by_answers(rng: np.random.Generator, rows: int, loading: float) -> pd.DataFrame:
    """Those who score high throughout are five times as likely to take part."""
    values = _items(rng, 5 * rows, loading)
    chance = np.where(values.sum(axis=1) > 0, 1, 0.2)
    drawn = np.flatnonzero(rng.random(len(values)) < chance)[:rows]
    return _frame(values[drawn], survey_weight=1 / chance[drawn])


def _visits(rng: np.random.Generator, rows: int, loading: float) -> pd.DataFrame:
    owner = np.arange(rows) // 5
    values = _items(rng, rows // 5, loading)[owner] + 0.6 * _items(rng, rows, loading)
    return _frame(values, person_id=owner)


def _walks(rng: np.random.Generator, rows: int, loading: float) -> pd.DataFrame:
    days = pd.date_range("2020-01-01", periods=rows)
    return _frame(_items(rng, rows, loading).cumsum(axis=0), date=days)


FAMILIES: dict[str, Table] = {
    "mild weights": _weighted(np.asarray, 0.5),
    "very uneven weights": _weighted(np.asarray, 1.1),
    "weighted ratings": _weighted(lambda x: np.digitize(x, [-1.5, -0.8, 0, 0.6]) + 1, 0.7),
    "weighted skewed columns": _weighted(np.exp, 0.7),
    "weights that follow the answers": _drawn_by_answers,
    "repeated visits": _visits,
    "random walks": _walks,
}


def measure(quick: bool) -> Iterator[Measurement]:
    sizes = (200, 500, 1_500) * (4 if quick else 34)
    for name, family in FAMILIES.items():
        rng = np.random.default_rng(0)
        none, two = (np.array([_counts(family(rng, n, x)) for n in sizes]) for x in (0, _LOADING))
        false, right = (none > 0).mean(axis=0), (two == 2).mean(axis=0)
        yield Measurement(
            f"Components and factors in {len(sizes)} tables of {name}",
            quality=f"false {false[0]:.0%} and {false[1]:.0%}; "
            f"two of two found {right[0]:.0%} and {right[1]:.0%}",
            quality_holds=bool(false.max() <= 0.05),
        )


def _counts(frame: pd.DataFrame) -> tuple[int, int]:
    study = dr.Study(frame)
    return study.components.suggested_k, study.factors.screening.suggested_k or 0

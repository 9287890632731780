"""Tables whose groups are known: families with none, and planted ones."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

Maker = Callable[[Generator, int, int], np.ndarray]


def _correlated(rng: Generator, rows: int, columns: int) -> np.ndarray:
    """Standard normal columns that follow one to three factors."""
    factors = rng.normal(size=(rows, rng.integers(1, 4)))
    loadings = rng.uniform(0.5, 0.9, columns)
    common = factors[:, np.arange(columns) % factors.shape[1]]
    return loadings * common + np.sqrt(1 - loadings**2) * rng.normal(size=(rows, columns))


def _normal(rng: Generator, rows: int, columns: int) -> np.ndarray:
    """Independent columns in half of the tables, and correlated ones in the rest."""
    return (
        _correlated(rng, rows, columns) if rng.random() < 0.5 else rng.normal(size=(rows, columns))
    )


def _embedded(rng: Generator, shape: np.ndarray, columns: int) -> np.ndarray:
    """A shape turned at random among the columns, with noise in each."""
    shape = shape[:, :columns]
    axes = np.linalg.qr(rng.normal(size=(columns, shape.shape[1])))[0]
    return shape @ axes.T + rng.uniform(0.02, 0.12) * rng.normal(size=(len(shape), columns))


def _curve(rng: Generator, rows: int, columns: int) -> np.ndarray:
    along = rng.uniform(0, rng.uniform(1, 4) * np.pi, rows)
    return _embedded(rng, np.c_[along / 2, np.sin(along), np.cos(along)], columns)


def _ring(rng: Generator, rows: int, columns: int) -> np.ndarray:
    angle = rng.uniform(0, rng.choice([1.5, 2]) * np.pi, rows)
    return _embedded(rng, np.c_[np.sin(angle), np.cos(angle)], columns)


def _heavy_tailed(rng: Generator, rows: int, columns: int) -> np.ndarray:
    freedom = rng.choice([1, 2, 3, 5])
    scales = rng.chisquare(freedom, (rows, rng.choice([1, columns]))) / freedom
    return _normal(rng, rows, columns) / np.sqrt(scales)


def _likert(rng: Generator, rows: int, columns: int) -> np.ndarray:
    cuts = np.linspace(-1.3, 1.3, rng.choice([4, 6]))
    return 1.0 + np.digitize(_normal(rng, rows, columns) + rng.uniform(-0.8, 0.8, columns), cuts)


def _zero_heavy(rng: Generator, rows: int, columns: int) -> np.ndarray:
    means = rng.uniform(0.5, rng.choice([3, 10, 40]), columns)
    counts = rng.poisson(means * np.exp(0.3 * _normal(rng, rows, columns)))
    return counts * (rng.random((rows, columns)) > rng.uniform(0.3, 0.8))


def _with_binary(rng: Generator, rows: int, columns: int) -> np.ndarray:
    flag = rng.random(rows) < rng.uniform(0.05, 0.5)
    return np.c_[rng.normal(size=(rows, columns - 1)), flag]


def _yes_or_no(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return _normal(rng, rows, columns) > rng.uniform(-0.5, 1.5, columns)


def _outliers(rng: Generator, rows: int, columns: int) -> np.ndarray:
    wild = rng.random((rows, rng.choice([1, columns]))) < rng.uniform(0.005, 0.05)
    return _normal(rng, rows, columns) * np.where(wild, rng.choice([5, 30]), 1)


def _repeats(rng: Generator, rows: int, columns: int) -> np.ndarray:
    distinct = rows // rng.choice([2, 5, 15])
    return _normal(rng, distinct, columns)[rng.integers(distinct, size=rows)]


def _filled_and_capped(rng: Generator, rows: int, columns: int) -> np.ndarray:
    values = np.minimum(np.exp(0.5 * _normal(rng, rows, columns)), rng.uniform(1.5, 3))
    missing = rng.random((rows, columns)) < rng.uniform(0, 0.3, columns)
    return np.where(missing, np.median(values, axis=0), values)


def _mixed(rng: Generator, rows: int, columns: int) -> np.ndarray:
    """Amounts, flags, ratings, price lists and spend that is often zero; one category if room."""
    kinds: list[Callable[[np.ndarray], np.ndarray]] = [
        np.exp,
        lambda score: score > rng.uniform(0, 1.5),
        lambda score: np.clip(score.round(), -2, 2),
        lambda score: np.sort(rng.uniform(5, 100, 20))[np.clip(4 * score + 10, 0, 19).astype(int)],
        lambda score: np.exp(0.3 * score) * (rng.random(rows) < 0.5),
    ]
    scores = _normal(rng, rows, columns)
    values = np.column_stack([kinds[rng.integers(len(kinds))](score) for score in scores.T])
    if columns >= 8:
        values[:, :4] = np.eye(4)[rng.integers(4, size=rows)]
    return values


WITHOUT_GROUPS: dict[str, Maker] = {
    "independent": lambda rng, rows, columns: rng.normal(size=(rows, columns)),
    "correlated": _correlated,
    "skewed": lambda rng, *shape: np.exp(rng.uniform(0.5, 1.5) * _normal(rng, *shape)),
    "heavy-tailed": _heavy_tailed,
    "uniform": lambda rng, rows, columns: rng.random((rows, columns)),
    "noisy curve": _curve,
    "Likert items": _likert,
    "zero-heavy counts": _zero_heavy,
    "noise with a binary column": _with_binary,
    "ring or arc": _ring,
    "rounded": lambda rng, *shape: (rng.choice([1, 2, 4]) * _normal(rng, *shape)).round(),
    "yes-or-no items": _yes_or_no,
    "outliers": _outliers,
    "repeated rows": _repeats,
    "filled and capped": _filled_and_capped,
    "mixed types": _mixed,
}

PLANTED_SHARES = {
    "equal": (0.25, 0.25, 0.25, 0.25),
    "unequal": (0.55, 0.25, 0.12, 0.08),
    "stretched": (0.4, 0.35, 0.25),
    "one of 3%": (0.45, 0.32, 0.2, 0.03),
}


def planted(
    rng: Generator, rows: int, columns: int, kind: str, apart: float
) -> tuple[np.ndarray, np.ndarray]:
    """Normal groups whose nearest centres are `apart` standard deviations apart, and the truth."""
    return planted_with_ideal(rng, rows, columns, kind, apart)[:2]


def planted_with_ideal(
    rng: Generator, rows: int, columns: int, kind: str, apart: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Also gives each row's likeliest group under the true model, which no method beats.

    Each stretched group is three times as long in a direction of its own, across the lines that
    join the centres. Where there is no such direction, the groups lie side by side.
    """
    shares = np.array(PLANTED_SHARES[kind])
    truth = rng.permutation(np.searchsorted(shares.cumsum(), (np.arange(rows) + 0.5) / rows))
    centers, deviations = _planted_model(columns, kind, apart)
    values = centers[truth] + deviations[truth] * rng.normal(size=(rows, columns))
    turn = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    distances = [
        (((values - c) / d) ** 2).sum(axis=1) for c, d in zip(centers, deviations, strict=True)
    ]
    ideal = np.argmin(np.transpose(distances) - 2 * np.log(shares), axis=1)
    return values @ turn, truth, ideal


def _planted_model(columns: int, kind: str, apart: float) -> tuple[np.ndarray, np.ndarray]:
    """Each group's centre and deviations."""
    count, stretched = len(PLANTED_SHARES[kind]), kind == "stretched"
    groups, centers, deviations = (
        np.arange(count),
        np.zeros((count, columns)),
        np.ones((count, columns)),
    )
    if columns > count:
        centers[:, :count] = apart / np.sqrt(2) * np.eye(count)
    elif stretched:
        centers[:, 0] = apart * groups
    else:
        centers[:, :2] = apart * np.c_[groups % 2, groups // 2]
    if stretched:
        deviations[groups, np.minimum(count + groups, columns - 1)] = 3
    return centers, deviations

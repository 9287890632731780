"""Tables of counts whose truth is known."""

import numpy as np
import pandas as pd


def rows_of_counts(rng, rows=300, columns=60, types=1, spread=0.0):
    """Half of the rows are read five times as deeply. `spread` adds noise beyond Poisson's."""
    levels = rng.lognormal(0, 0.8, columns) * rng.lognormal(0, 0.5 * (types > 1), (types, columns))
    kinds = rng.integers(types, size=rows)
    depths = rng.choice([250, 1_250], rows) * rng.lognormal(0, 0.15, rows)
    means = (levels / levels.sum(axis=1, keepdims=True))[kinds] * depths[:, None]
    if spread:
        means *= rng.gamma(spread**-2, spread**2, means.shape)
    names = [f"gene{at + 1}" for at in range(columns)]
    return pd.DataFrame(rng.poisson(means), columns=names), kinds


def cross_table(rng, rows, columns, total, strength=0.0):
    """With one real axis, unless its `strength` is 0."""
    shares = np.outer(rng.dirichlet([3] * rows), rng.dirichlet([3] * columns))
    shares *= 1 + strength * np.outer(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns))
    cells = rng.multinomial(total, (shares / shares.sum()).ravel()).reshape(rows, columns)
    return pd.DataFrame(cells, columns=[f"kind {chr(97 + at)}" for at in range(columns)])


def categories(rng, rows, columns, shared=0.0):
    """Uneven levels of three kinds. Two hidden classes decide a `shared` part of the answers."""
    classes, answers = rng.integers(2, size=rows), {}
    for at in range(columns):
        own = rng.choice(3, rows, p=rng.dirichlet([3] * 3))
        drawn = np.where(rng.random(rows) < shared, classes, own)
        answers[f"choice {chr(97 + at)}"] = np.array(["red", "green", "blue"])[drawn]
    return pd.DataFrame(answers)

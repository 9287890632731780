"""Ridge and logistic regression on the first k components, for many k at little more than one.

Components are uncorrelated. That gives ridge a closed form, makes the best penalty cheap to find,
and lets the logistic fit for each k start from the last.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from dimred_core import work
from dimred_core.analyses.prediction.target import Target

_PENALTIES = 40


def linear_path(
    components: np.ndarray, outcome: Target, sizes: Sequence[int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each ascending size, the intercepts and weights on that many centred components."""
    wanted = outcome.matrix
    mean = wanted.mean(axis=0)
    squares = np.einsum("ij,ij->j", components, components)
    products = components.T @ (wanted - mean)
    penalties, noises = _likeliest_penalties(squares, products, wanted - mean)
    if not outcome.classes:
        for size in sizes:
            yield mean, products[:size] / (squares[:size, None] + penalties[size - 1])
        return

    design = np.vstack([np.ones(len(components)), components.T])
    shares = np.clip(mean, 1e-6, 1 - 1e-6)
    weights = np.log(shares / (1 - shares) if len(mean) == 1 else shares)[None]
    for size in sizes:
        work.progress(size / sizes[-1], "Fitting the models")
        # A logistic loss curves by about the noise variance where a squared loss curves by one.
        noise = max(noises[size - 1], 0.05 * np.mean(shares * (1 - shares)))
        penalty = np.r_[0, np.full(size, penalties[size - 1] * noise)]
        curvature = np.r_[len(wanted), squares[:size]] * noise + penalty
        start = np.vstack([weights, np.zeros((size + 1 - len(weights), len(mean)))])
        weights = _logistic(design[: size + 1], wanted.T.copy(), penalty, curvature, start)
        yield weights[0], weights[1:]


def log_odds(linear: np.ndarray) -> np.ndarray:
    """Each class's log probability from a column of scores for each. One column is left alone."""
    if linear.shape[1] == 1:
        return linear
    shifted = linear - linear.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _likeliest_penalties(
    squares: np.ndarray, products: np.ndarray, centered: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each k, the ridge penalty with the highest marginal likelihood, and the noise left."""
    grid = np.geomspace(1e-4 * squares.min(), 100 * squares.max(), _PENALTIES)[:, None]
    freedom, total = len(centered) - 1, np.square(centered).sum()
    gains = np.square(products / np.sqrt(squares)[:, None]).sum(axis=1)
    explained = np.cumsum(gains / (1 + grid / squares), axis=1)
    left = np.maximum(total - explained, 1e-12 * total)
    best = np.argmin(freedom * np.log(left) + np.cumsum(np.log1p(squares / grid), axis=1), axis=0)
    return grid[best, 0], left[best, np.arange(len(squares))] / (freedom * centered.shape[1])


def _logistic(
    design: np.ndarray,
    wanted: np.ndarray,
    penalty: np.ndarray,
    curvature: np.ndarray,
    start: np.ndarray,
) -> np.ndarray:
    """`design` and `wanted` have a column for each row. Steps are scaled by the curvature."""
    from scipy.optimize import minimize

    unit = curvature**-0.5

    def loss_and_slope(steps: np.ndarray) -> tuple[float, np.ndarray]:
        weights = steps.reshape(len(wanted), -1) * unit
        linear = weights @ design
        # With two classes, the first has no line of its own and a score of zero.
        peak = linear.max(axis=0) if len(wanted) > 1 else np.maximum(linear[0], 0)
        odds = np.exp(linear - peak)
        total = odds.sum(axis=0) if len(wanted) > 1 else odds[0] + np.exp(-peak)
        loss = np.sum(peak + np.log(total)) - np.vdot(linear, wanted)
        slope = (odds / total - wanted) @ design.T + penalty * weights
        return loss + np.sum(penalty * weights**2) / 2, (slope * unit).ravel()

    options = {"gtol": 0.02, "maxiter": 200}
    found = minimize(
        loss_and_slope, (start.T / unit).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return (found.x.reshape(len(wanted), -1) * unit).T

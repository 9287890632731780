"""Tests and indices of fit, which exploratory and confirmatory models share."""

from dataclasses import dataclass

import numpy as np

from dimred_core.stored import stored

ALPHA = 0.05
POOR_RMSEA = 0.08  # Browne and Cudeck's limit of a reasonable fit


@stored("chi-square")
@dataclass(frozen=True)
class ChiSquare:
    chisq: float
    df: int
    p: float | None  # None with no degrees of freedom


@stored("efa-fit")
@dataclass(frozen=True)
class ExploratoryFit:
    """As psych reports it. What needs a sample size or degrees of freedom is None without."""

    df: int
    rmsr: float
    chisq: float | None = None
    p: float | None = None
    rmsea: float | None = None
    rmsea_low: float | None = None
    rmsea_high: float | None = None
    tli: float | None = None
    bic: float | None = None

    @property
    def falls_short(self) -> bool:
        """By the same rule as a confirmatory model: beyond chance, and by enough to matter."""
        return self.p is not None and self.p <= ALPHA and round(self.rmsea or 0, 3) > POOR_RMSEA


def chi_square(statistic: float, df: int) -> ChiSquare:
    from scipy.special import chdtrc

    statistic = max(float(statistic), 0.0)
    return ChiSquare(statistic, df, float(chdtrc(df, statistic)) if df > 0 else None)


def rmsea_interval(chisq: float, df: float, size: float) -> tuple[float, float]:
    """The 90% interval, from the noncentral chi-square distribution."""
    from scipy.special import chdtr, chndtrinc, ndtri

    def bound(share: float) -> float:
        if chdtr(df, chisq) <= share:
            return 0.0
        if chisq < 1e6:
            shift = chndtrinc(chisq, df, share)
        else:  # The exact search is slow out here, where the distribution is normal.
            shift = chisq - df - ndtri(share) * np.sqrt(4 * chisq - 2 * df)
        return float(np.sqrt(max(shift, 0.0) / (size * df)))

    return bound(0.95), bound(0.05)


def discrepancy(observed: np.ndarray, implied: np.ndarray) -> float:
    """The maximum likelihood distance between two covariance matrices."""
    ratio = np.linalg.solve(implied, observed)
    return float(np.trace(ratio) - np.linalg.slogdet(ratio).logabsdet - len(observed))


def bartlett_size(observations: int, columns: int, factors: int) -> float:
    return observations - 1 - (2 * columns + 5) / 6 - 2 * factors / 3


def degrees_of_freedom(columns: int, factors: int) -> int:
    return ((columns - factors) ** 2 - columns - factors) // 2


def most_factors(columns: int) -> int:
    """The most factors that this many columns can identify."""
    return int((2 * columns + 1 - np.sqrt(8 * columns + 1)) / 2 + 1e-9)


def exploratory_fit(
    matrix: np.ndarray, loadings: np.ndarray, observations: int | None
) -> ExploratoryFit:
    """How well unrotated loadings reproduce the correlations."""
    columns, factors = loadings.shape
    implied = loadings @ loadings.T
    np.fill_diagonal(implied, 1.0)
    df = degrees_of_freedom(columns, factors)
    rmsr = float(np.sqrt(np.sum((matrix - implied) ** 2) / (columns * (columns - 1))))
    if observations is None or df == 0 or np.linalg.eigvalsh(implied)[0] <= 0:
        return ExploratoryFit(df, rmsr)
    size = bartlett_size(observations, columns, factors)
    test = chi_square(size * discrepancy(matrix, implied), df)
    rmsea = np.sqrt(max(test.chisq / (df * observations) - 1 / (observations - 1), 0.0))
    null = -size * np.linalg.slogdet(matrix).logabsdet / (columns * (columns - 1) / 2)
    return ExploratoryFit(
        df,
        rmsr,
        test.chisq,
        test.p,
        float(rmsea),
        *rmsea_interval(test.chisq, df, observations - 1),
        tli=float((null - test.chisq / df) / (null - 1)) if null > 1 else None,
        bic=float(test.chisq - df * np.log(observations)),
    )

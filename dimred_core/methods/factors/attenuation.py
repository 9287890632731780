"""How cutting normal variables into a few answers shrinks their correlations.

Items with unlike shares of answers shrink more, which looks like one more factor ("difficulty
factors"). By Mehler's formula, the answers' correlation is a power series in the variables' own.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dimred_core.methods.factors.polychoric import (
    deviation,
    normal_density,
    ordinal_codes,
    thresholds,
)

_TERMS = 10  # enough for three decimals at a correlation of 0.8
_LIMIT = 0.99
_NEWTON_STEPS = 6


@dataclass(frozen=True, eq=False)
class Attenuation:
    coefficients: np.ndarray  # terms by columns: the correlation with each Hermite polynomial

    @classmethod
    def of(cls, values: np.ndarray, cases: np.ndarray | None = None) -> Self | None:
        """None if no column is a rating. The others are taken as they are."""
        coefficients = np.zeros((_TERMS, values.shape[1]))
        coefficients[0] = 1.0
        for at, column in enumerate(values.T):
            is_measure = len(np.unique(column[:100])) > 50  # which spares sorting all of it
            if not is_measure and (codes := ordinal_codes(column)) is not None:
                coefficients[:, at] = _hermite_coefficients(column, codes, cases)
        return cls(coefficients) if coefficients[1:].any() else None

    def observed(self, underlying: np.ndarray) -> np.ndarray:
        return self._series(underlying)[0]

    def underlying(self, observed: np.ndarray) -> np.ndarray:
        found = observed.copy()
        for _ in range(_NEWTON_STEPS):
            value, slope = self._series(found)
            found = np.clip(found - (value - observed) / np.maximum(slope, 0.05), -_LIMIT, _LIMIT)
        np.fill_diagonal(found, 1.0)
        return found

    def _series(self, rho: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        value, slope = np.zeros_like(rho), np.zeros_like(rho)
        for line in self.coefficients[::-1]:
            value += np.outer(line, line)
            slope = slope * rho + value
            value *= rho
        np.fill_diagonal(value, 1.0)
        return value, slope


def _hermite_coefficients(
    column: np.ndarray, codes: np.ndarray, cases: np.ndarray | None
) -> np.ndarray:
    cuts, steps = thresholds(codes, cases), np.diff(np.unique(column[codes >= 0]))
    polynomials = np.polynomial.hermite_e.hermevander(cuts, _TERMS - 1)
    norms = np.sqrt(np.cumprod(np.arange(1.0, _TERMS + 1)))
    return (steps * normal_density(cuts)) @ polynomials / (norms * deviation(column, cases))

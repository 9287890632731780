"""A fitted exploratory factor model."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from dimred_core.data.steps.filling import fill_by_regression
from dimred_core.methods.base import Model
from dimred_core.methods.factors.fit_statistics import ExploratoryFit
from dimred_core.methods.factors.keying import evenly_split, keyed_signs
from dimred_core.methods.factors.scales import Scale, own_loadings, reverse_keyed
from dimred_core.methods.factors.screening import Screening
from dimred_core.stored import stored


@stored("efa-model")
@dataclass(frozen=True, eq=False)
class EfaModel(Model):
    screening: Screening
    loadings: np.ndarray  # the pattern: columns by factors
    phi: np.ndarray  # correlations between factors
    weights: np.ndarray  # from standardised columns to scores
    determinacy: np.ndarray
    fit: ExploratoryFit
    scales: tuple[Scale, ...]
    heywood: np.ndarray  # for each column
    converged: bool
    mean: np.ndarray | None  # of the prepared columns; None if fitted to a matrix
    deviations: np.ndarray | None
    stated_reverse: tuple[int, ...] = ()  # the columns that the user says are reverse-keyed

    @property
    def stated(self) -> np.ndarray:
        return np.isin(np.arange(len(self.loadings)), self.stated_reverse)

    @property
    def reverse_keyed(self) -> np.ndarray:
        """For each column, whether it is turned round in its scale."""
        return reverse_keyed(self.loadings, self.stated)

    @property
    def has_key(self) -> np.ndarray:
        """For each factor, whether the user has said which way it points."""
        return keyed_signs(own_loadings(self.loadings), self.stated) != 0

    @property
    def undecided(self) -> np.ndarray:
        """For each factor, whether nothing says which way it points."""
        return evenly_split(own_loadings(self.loadings)) & ~self.has_key

    @property
    def unsure_items(self) -> np.ndarray:
        """For each column, whether its factor is one of those."""
        return own_loadings(self.loadings) @ self.undecided != 0

    @property
    def structure(self) -> np.ndarray:
        """Each column's correlation with each factor."""
        return self.loadings @ self.phi

    @property
    def communalities(self) -> np.ndarray:
        return np.sum(self.loadings * self.structure, axis=1)

    @property
    def explained(self) -> np.ndarray:
        return np.sum(self.loadings * self.structure, axis=0)

    @property
    def residuals(self) -> np.ndarray:
        """The correlations that the factors leave unexplained, with 0 on the diagonal."""
        left = self.screening.correlations.matrix - self.structure @ self.loadings.T
        return left - np.diag(np.diag(left))

    def place(self, values: np.ndarray) -> np.ndarray:
        if self.mean is None:
            return super().place(values)
        standardized = values - self.mean
        standardized /= self.deviations
        if np.isnan(standardized).any():
            # A regression score is then exactly the one that the row's own columns would give.
            fill_by_regression(standardized, np.linalg.inv(self.screening.correlations.matrix))
        return standardized @ self.weights

    def variance_shares(self) -> np.ndarray:
        return self.explained / len(self.loadings)

    def summary(self) -> dict[str, Any]:
        adequacy = self.screening.adequacy
        return {
            "loadings": self.loadings,
            "phi": self.phi,
            "structure": self.structure,
            "communalities": self.communalities,
            "uniquenesses": 1 - self.communalities,
            "ss_loadings": self.explained,
            "variance_ratio": self.variance_shares(),
            "kmo": adequacy.kmo,
            "kmo_items": adequacy.item_kmo,
            "bartlett": asdict(adequacy.bartlett) if adequacy.bartlett else None,
            "suggested_k": self.screening.suggested_k,
            "parallel_k": self.screening.parallel and self.screening.parallel.count,
            "observations": self.screening.correlations.observations,
            "fit": asdict(self.fit),
            "converged": self.converged,
            "heywood": self.heywood,
            "reverse_keyed": self.reverse_keyed,
            "direction_undecided": self.undecided,
            "score_weights": self.weights,
            "determinacy": self.determinacy,
            "scales": [asdict(scale) for scale in self.scales],
        }

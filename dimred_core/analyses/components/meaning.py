"""A model's loadings, contributions and cos2 as labelled tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.methods.orientation import reading_order
from dimred_core.methods.pca import PcaModel


@dataclass(frozen=True, eq=False)
class Meaning:
    """Each table has a line for each column, and a column for each kept component."""

    loadings: pd.DataFrame  # correlations; the pattern under an oblique rotation
    weights: pd.DataFrame  # what each centred column is multiplied by to give a score
    contributions: pd.DataFrame  # per cent of each component
    cos2: pd.DataFrame  # the share of each column's variance that a component holds
    correlations: pd.DataFrame  # with the scores
    phi: pd.DataFrame  # between components
    shares: np.ndarray  # of all variance

    @property
    def names(self) -> list[str]:
        return list(self.loadings.columns)

    @property
    def is_oblique(self) -> bool:
        return not np.allclose(self.phi, np.eye(len(self.phi)))

    def top_columns(self, position: int, count: int) -> pd.Series:
        """One component's largest loadings, whatever their sign."""
        return self.loadings.iloc[:, position].sort_values(key=abs, ascending=False).head(count)

    def in_reading_order(self, table: pd.DataFrame) -> pd.DataFrame:
        """Lines grouped under the component that they follow most, strongest first."""
        return table.iloc[reading_order(self.loadings.to_numpy())]


def meaning_of(model: PcaModel, columns: Sequence[str], names: Sequence[str] = ()) -> Meaning:
    """`names` are the user's, with "" for a component that has none."""
    labels = _distinct([*names, *[""] * model.k][: model.k])

    def table(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(columns, name="column"), labels)

    squares = (model.weights if model.rotation is None else model.pattern) ** 2
    correlations = model.loadings @ model.phi
    return Meaning(
        loadings=table(model.loadings),
        weights=table(model.score_weights),
        contributions=table(100 * squares / squares.sum(axis=0)),
        cos2=table(correlations**2),
        correlations=table(correlations),
        phi=pd.DataFrame(model.phi, labels, labels),
        shares=model.variance_shares()[: model.k],
    )


def row_contributions(scores: np.ndarray, cases: np.ndarray | None = None) -> np.ndarray:
    """Each row's part, in per cent, of each component's variance."""
    squares = scores**2 if cases is None else scores**2 * cases[:, None]
    return 100 * squares / np.maximum(squares.sum(axis=0), np.finfo(float).tiny)


def row_cos2(model: PcaModel, values: np.ndarray) -> np.ndarray:
    """The share of each row's squared distance from the centre that lies along each component."""
    centered, axes = values - model.mean, model.weights if model.rotation is None else model.pattern
    along = centered @ (axes / np.linalg.norm(axes, axis=0))
    return along**2 / np.maximum(np.sum(centered**2, axis=1, keepdims=True), np.finfo(float).tiny)


def _distinct(names: list[str]) -> list[str]:
    labels = [name or f"Component {at + 1}" for at, name in enumerate(names)]
    return [f"{x} ({at + 1})" if labels.count(x) > 1 else x for at, x in enumerate(labels)]

"""Leaving a protected column out does not remove it, if the coordinates can give it back."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dimred_core.analyses.prediction.clues import chance_correlation, correlations
from dimred_core.analyses.prediction.cross_validation import Setup, run_folds, set_up
from dimred_core.analyses.prediction.curve import coefficients_by_fold
from dimred_core.analyses.prediction.evidence import Scores
from dimred_core.analyses.prediction.one_fold import FoldScores
from dimred_core.analyses.prediction.settings import PredictionSettings
from dimred_core.analyses.prediction.target import target_of
from dimred_core.cache import stage
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import Table
from dimred_core.methods.registry import find_method
from dimred_core.notes import Note
from dimred_core.parameters import Settings


@dataclass(frozen=True, eq=False)
class Proxies(Scores):
    attribute: str
    method: str
    k: int
    through: dict[str, float]  # each column's share of what is recovered, the largest first
    notes: tuple[Note, ...]

    @property
    def recovered(self) -> bool:
        return self.beats_chance(self.folds_by_k[self.k])


@stage
def find_proxies(
    table: Table,
    preparation: Preparation,
    settings: PredictionSettings,
    attribute: str,
    k: int,
    method: str = "pca",
    method_settings: Settings | None = None,
) -> Proxies:
    """Predict `attribute` from `k` coordinates that were made without it."""
    declared, target = find_method(method), target_of(table, preparation)
    left_out = (target,) if target else ()
    preparation = replace(preparation, target=attribute, exclude=preparation.exclude + left_out)
    plus = tuple(name for name in settings.plus_columns if name != attribute)
    settings = replace(settings, plus_columns=plus, target_kind="auto")
    if settings.group_column == attribute:
        settings = replace(settings, group_column=None)
    setup = set_up(table, preparation, settings, declared.name, attribute)
    sizes = (min(k, len(setup.prepared.columns)),)
    method_settings = method_settings or declared.settings()
    scores, folds, notes = run_folds(setup, declared.name, method_settings, sizes)
    k = max(scores.folds_by_k)
    return Proxies(
        **vars(scores),
        attribute=attribute,
        method=declared.name,
        k=k,
        through=_carriers(setup, folds, k) if table.sparse is None else {},
        notes=notes,
    )


def _carriers(setup: Setup, folds: list[FoldScores], k: int) -> dict[str, float]:
    """Pratt's shares: a column's weight in the model, times its own link with the attribute."""
    columns = setup.prepared.columns
    links = correlations(setup.prepared.values, setup.outcome)
    links[np.abs(links) < chance_correlation(links.size, len(setup.cases))] = 0
    # Trees have no weights, so the links alone speak for them.
    weights = (
        coefficients_by_fold(folds, k, columns).mean(axis=0) if folds[0].coefficients else links
    )
    shares = pd.Series((weights * links).sum(axis=1), index=columns)
    shares = shares[shares > 0].sort_values(ascending=False)
    return (shares / shares.sum()).to_dict()

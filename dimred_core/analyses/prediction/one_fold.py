"""One fold: imputing, scaling, reducing and the model all learn from its training rows alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dimred_core import work
from dimred_core.analyses.prediction.folds import Fold
from dimred_core.analyses.prediction.models import (
    ModelInputs,
    Scored,
    nested_trials,
    rotated,
    trial,
)
from dimred_core.analyses.prediction.settings import PredictionSettings
from dimred_core.analyses.prediction.target import Target
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.parameters import Settings

ALL_COLUMNS = 0  # stands where a k would


@dataclass(frozen=True, eq=False)
class Plan:
    table: Table
    preparation: Preparation
    settings: PredictionSettings
    method: str
    method_settings: Settings
    outcome: Target
    sizes: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class FoldScores:
    scores: dict[int, float]  # by k
    columns: tuple[str, ...]
    coefficients: dict[int, np.ndarray]  # by k: the effect of one deviation of each column


def score_fold(fold: Fold, plan: Plan) -> FoldScores:
    prepared = prepare_for(plan.method, plan.table, plan.preparation, fold.train)
    train, test = plan.outcome.at(prepared.rows), plan.outcome.at(fold.test)
    held_out, _ = prepared.preparer.apply(plan.table, fold.test)
    predictor, dense = plan.settings.predictor, isinstance(held_out, np.ndarray)
    if not dense:
        trials = {
            k: trial(predictor, features, train, test)
            for k, features in [
                (ALL_COLUMNS, ModelInputs(prepared.values, held_out)),
                *_refitted(prepared, held_out, plan),
            ]
        }
        return FoldScores({k: made.score for k, made in trials.items()}, (), {})

    held_out = _reined_in(held_out, prepared.values)
    columns = _filled(ModelInputs(prepared.values, held_out))
    components, weights = rotated(columns)
    rank = weights.shape[1]
    sizes = sorted({min(k, rank) for k in plan.sizes})
    extra, unreduced = _plus_columns(prepared, fold, plan)

    if plan.method == "pca" and predictor == "linear" and extra is None:
        sizes = sorted({*sizes, rank})
        trials = dict(zip(sizes, nested_trials(components, train, test, sizes), strict=True))
        trials[ALL_COLUMNS] = trials[rank]  # a rotation does not change a ridge model
    else:
        reductions = (
            ((k, components.first(k)) for k in sizes)
            if plan.method == "pca"
            else _refitted(prepared, held_out, plan)
        )
        trials = {k: trial(predictor, kept.beside(extra), train, test) for k, kept in reductions}
        trials[ALL_COLUMNS] = trial(predictor, columns.beside(unreduced), train, test)
    return FoldScores(
        {k: made.score for k, made in trials.items()},
        prepared.columns,
        _coefficients(trials, components.train, weights * columns.train.std(axis=0)[:, None]),
    )


def _refitted(
    prepared: Prepared, held_out: np.ndarray, plan: Plan
) -> Iterator[tuple[int, ModelInputs]]:
    """The method at each k, until it can give no more."""
    options = plan.method_settings.as_dict()
    if plan.settings.predictor == "linear":
        options["rotation"] = "none"  # the slowest step of a fit, and nothing to a linear model
    for k in plan.sizes:
        work.progress(k / plan.sizes[-1], "Reducing the training rows")
        try:
            chosen = type(plan.method_settings).pick(options | {"k": k})
            result = fit_method(prepared, plan.method, chosen)
        except DimredError:
            if k == plan.sizes[0]:
                raise
            return
        yield result.points.shape[1], ModelInputs(result.points, result.model.place(held_out))
        if result.points.shape[1] < k:
            return


def _reined_in(held_out: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Hold cells within one range of the training rows, so that no slip decides a fold's score."""
    low, high = np.nanmin(training, axis=0), np.nanmax(training, axis=0)
    return np.clip(held_out, 2 * low - high, 2 * high - low)


def _filled(features: ModelInputs) -> ModelInputs:
    """Means in place of the gaps that a method fits around, since a model cannot."""
    if not (np.isnan(features.train).any() or np.isnan(features.test).any()):
        return features
    mean = np.nanmean(features.train, axis=0)
    return ModelInputs(*(np.where(np.isnan(x), mean, x) for x in (features.train, features.test)))


def _plus_columns(
    prepared: Prepared, fold: Fold, plan: Plan
) -> tuple[ModelInputs | None, ModelInputs | None]:
    """The columns used as they are, and those of them that are not inputs already."""
    if not plan.settings.plus_columns:
        return None, None
    plus, asked = plan.settings.plus_columns, plan.preparation
    categorical = tuple(name for name in asked.categorical if name in plus)
    chosen = replace(
        asked,
        columns=plus,
        categorical=categorical,
        exclude=(),
        roles=(),
        label=None,
        scaling="standard" if asked.scaling == "counts" else asked.scaling,
        missing="median",
    )
    own = prepare_for("pca", plan.table, chosen, prepared.rows)
    train, test = (own.preparer.apply(plan.table, x)[0] for x in (prepared.rows, fold.test))
    test, new = _reined_in(test, train), ~np.isin(own.columns, prepared.columns)
    return ModelInputs(train, test), ModelInputs(train[:, new], test[:, new])


def _coefficients(
    trials: dict[int, Scored], components: np.ndarray, weights: np.ndarray
) -> dict[int, np.ndarray]:
    """Each linear model written out on the columns, where signs and rotations cannot differ."""
    squares = np.einsum("ij,ij->j", components, components)[:, None]
    return {
        k: weights @ (components.T @ made.fitted / squares)
        for k, made in trials.items()
        if made.fitted is not None
    }

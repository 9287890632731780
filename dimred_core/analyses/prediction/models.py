"""Fit a model on a fold's training rows, and score it on the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dimred_core import work
from dimred_core.analyses.prediction.linear import linear_path, log_odds
from dimred_core.analyses.prediction.target import Target
from dimred_core.errors import DimredError
from dimred_core.methods.pca import principal_axes


@dataclass(frozen=True, eq=False)
class ModelInputs:
    train: Any
    test: Any

    def first(self, k: int) -> "ModelInputs":
        return ModelInputs(self.train[:, :k], self.test[:, :k])

    def beside(self, other: "ModelInputs | None") -> "ModelInputs":
        if other is None:
            return self
        return ModelInputs(np.hstack([self.train, other.train]), np.hstack([self.test, other.test]))


@dataclass(frozen=True, eq=False)
class Scored:
    score: float
    fitted: np.ndarray | None = None  # a linear model's output on the training rows


def rotated(features: ModelInputs) -> tuple[ModelInputs, np.ndarray]:
    """The training rows' components that have any variance, and the weights that make them."""
    model = principal_axes(features.train)
    model = model.first(model.rank)
    return ModelInputs(model.place(features.train), model.place(features.test)), model.weights


def nested_trials(
    components: ModelInputs, train: Target, test: Target, sizes: Sequence[int]
) -> Iterator[Scored]:
    """A linear model on the first k components, for each k in `sizes`."""
    for intercept, weights in linear_path(components.train, train, sizes):
        used = components.first(len(weights))
        predicted = log_odds(used.test @ weights + intercept)
        yield Scored(score(predicted, train, test), used.train @ weights)


def trial(predictor: str, features: ModelInputs, train: Target, test: Target) -> Scored:
    dense = isinstance(features.train, np.ndarray)
    if predictor == "linear" and dense:
        deviations = features.train.std(axis=0)
        scale = np.where(deviations > 1e-9 * deviations.max(), deviations, np.inf)
        components, _ = rotated(ModelInputs(features.train / scale, features.test / scale))
        return next(nested_trials(components, train, test, [components.train.shape[1]]))
    if predictor == "boosted" and not dense:
        raise DimredError("Boosted trees cannot use a sparse matrix. Choose the linear model.")
    model = _boosted_model(train) if dense else _sparse_model(train)
    with threadpool_limits(work.threads(), user_api="openmp"):
        model.fit(features.train, train.values)
        if not train.classes:
            return Scored(score(model.predict(features.test)[:, None], train, test))
        chances = np.zeros((len(test.rows), len(train.classes)))
        chances[:, model.classes_] = model.predict_proba(features.test)
    return Scored(score(chances[:, 1:] if len(train.classes) == 2 else chances, train, test))


def score(predicted: np.ndarray, train: Target, test: Target) -> float:
    """R² against the training mean, or AUC: each class against the rest, averaged."""
    if not train.classes:
        error = np.sum((test.values - predicted[:, 0]) ** 2)
        return float(1 - error / np.sum((test.values - train.values.mean()) ** 2))
    if len(train.classes) == 2:
        return _auc(predicted[:, 0], test.values == 1)
    shared = np.intersect1d(train.values, test.values)
    return float(np.mean([_auc(predicted[:, code], test.values == code) for code in shared]))


def _auc(predicted: np.ndarray, actual: np.ndarray) -> float:
    others, members = np.sort(predicted[~actual]), predicted[actual]
    beaten = np.searchsorted(others, members, "left") + np.searchsorted(others, members, "right")
    return float(beaten.mean() / (2 * len(others)))


def _boosted_model(train: Target) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    rows = len(train.rows)
    rarest = np.unique(train.values, return_counts=True)[1].min() if train.classes else rows
    kind = HistGradientBoostingClassifier if train.classes else HistGradientBoostingRegressor
    return kind(
        max_leaf_nodes=12,
        max_bins=63,
        min_samples_leaf=int(np.clip(rows // 10, 2, 20)),
        l2_regularization=1.0,
        early_stopping=bool(rows >= 300 and rarest >= 10),
        random_state=0,
    )


def _sparse_model(train: Target) -> Any:
    from sklearn.linear_model import LogisticRegression, Ridge

    return LogisticRegression(max_iter=500) if train.classes else Ridge()

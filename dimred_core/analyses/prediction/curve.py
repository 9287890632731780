"""The cross-validated score against k, beside the score on all columns."""

import numpy as np
import pandas as pd

from dimred_core.analyses.prediction.clues import discarded_signal, giveaways
from dimred_core.analyses.prediction.cross_validation import Setup, nearest_size, run_folds, set_up
from dimred_core.analyses.prediction.evidence import Coefficients, Prediction
from dimred_core.analyses.prediction.one_fold import ALL_COLUMNS, FoldScores
from dimred_core.analyses.prediction.settings import PredictionSettings
from dimred_core.analyses.prediction.target import NO_TARGET, target_of
from dimred_core.cache import stage
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.methods.registry import find_method
from dimred_core.parameters import Settings

_EVERY_K_UP_TO, _EVERY_K_CELLS = 50, 30_000
_FINE_STEPS = (*range(1, 11), 12, 16, 20, 25, 32, 40, 50, 64, 100, 200, 400, 800)
_COARSE_STEPS = (1, 2, 3, 5, 8, 13, 21, 34)
_REFITTED_STEPS = {"efa": (1, 2, 3, 4, 5, 6, 8), "svd": (1, 2, 5, 10, 20, 50)}


@stage
def score_by_k(
    table: Table,
    preparation: Preparation,
    settings: PredictionSettings,
    method: str = "pca",
    method_settings: Settings | None = None,
) -> Prediction:
    """Cross-validate a model on `method`'s coordinates at several k, the asked one among them."""
    target, declared = target_of(table, preparation), find_method(method)
    if target is None:
        raise DimredError(NO_TARGET)
    method_settings = method_settings or declared.settings()
    setup = set_up(table, preparation, settings, declared.name, target)
    settings = setup.settings
    sizes = _sizes(setup, declared.name, getattr(method_settings, "k", None))
    scores, folds, notes = run_folds(setup, declared.name, method_settings, sizes)

    prepared, outcome = setup.prepared, setup.outcome
    given = list(dict.fromkeys([*prepared.named(Role.INPUT), *settings.plus_columns]))
    discarded = None
    # Slow series correlate by accident, which only the folds allow for.
    if declared.name == "pca" and not settings.time_column:
        discarded = discarded_signal(prepared.values, prepared.columns, outcome, len(setup.cases))
    return Prediction(
        **vars(scores),
        target=target,
        classes=outcome.classes,
        method=declared.name,
        settings=settings,
        rows=len(outcome.rows),
        columns=len(prepared.columns) + len(given) - len(prepared.named(Role.INPUT)),
        giveaways=giveaways(prepared.frame.filter(given), outcome, setup.cases),
        coefficients=_compared(folds, scores.enough_k or scores.best_k) if declared.axis else None,
        discarded=discarded,
        notes=notes,
    )


def coefficients_by_fold(folds: list[FoldScores], k: int, columns: tuple[str, ...]) -> np.ndarray:
    """Folds by columns by classes. A column that a fold set aside has no weight there."""
    return np.array(
        [
            pd.DataFrame(fold.coefficients[nearest_size(fold, k)], index=fold.columns).reindex(
                list(columns), fill_value=0
            )
            for fold in folds
        ]
    )


def _sizes(setup: Setup, method: str, asked: int | None) -> tuple[int, ...]:
    """Every k where that is cheap, and else a ladder. A map is fitted only as it was asked for."""
    width = len(setup.prepared.columns)
    steps: tuple[int, ...]
    if method != "pca":
        steps = _REFITTED_STEPS.get(method, _COARSE_STEPS[:5]) if find_method(method).axis else ()
    elif setup.settings.predictor != "linear":
        steps = _COARSE_STEPS
    elif setup.outcome.matrix.size <= _EVERY_K_CELLS:
        steps = (*range(1, _EVERY_K_UP_TO), *_FINE_STEPS, width)
    else:
        steps = (*_FINE_STEPS, width)
    return tuple(sorted({min(k, width) for k in (*steps, asked or 2)}))


def _compared(folds: list[FoldScores], k: int) -> Coefficients | None:
    if not folds[0].coefficients:
        return None
    columns = tuple(dict.fromkeys(name for fold in folds for name in fold.columns))
    models = {
        "all_columns": coefficients_by_fold(folds, ALL_COLUMNS, columns),
        "reduced": coefficients_by_fold(folds, k, columns),
    }
    strongest = np.abs(models["reduced"].mean(axis=0)).argmax(axis=1)
    table, wobbles = pd.DataFrame(index=pd.Index(columns, name="column")), []
    for name, weights in models.items():
        shown = weights[:, np.arange(len(columns)), strongest]
        table[name], table[f"{name}_low"] = shown.mean(axis=0), shown.min(axis=0)
        table[f"{name}_high"] = shown.max(axis=0)
        size = float(np.linalg.norm(weights.mean(axis=0)))
        wobbles.append(float(np.linalg.norm(weights.std(axis=0, ddof=1)) / max(size, 1e-30)))
    return Coefficients(k, table.sort_values("all_columns", key=np.abs, ascending=False), *wobbles)

"""The cross-validated score for every k, against a scikit-learn pipeline refitted for each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Measurement, timed
from dimred_core import work
from dimred_core.analyses.drift import drift_baseline, place_new_rows
from dimred_core.analyses.prediction import Prediction, PredictionSettings, score_by_k
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import Table
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.pca import PcaSettings


def measure(quick: bool) -> Iterator[Measurement]:
    yield _race("telecom", load("sample:telecom"), "churned")
    if not quick:
        yield _race("digits, 10 classes", load("sample:digits"), "digit")
        yield _race("20,000 x 50, an amount", _factor_table(20_000, 50), "y")
        yield _race("500 x 2,000, an amount", _factor_table(500, 2_000), "y")
    yield from _drift(20_000 if quick else 1_000_000)


def _race(name: str, table: Table, target: str) -> Measurement:
    preparation = Preparation(target=target)
    ours = timed(lambda: score_by_k(table, preparation, PredictionSettings()))
    prediction: Prediction = ours.value
    inputs = table.frame[list(prepare_for("pca", table, preparation).columns)].to_numpy(float)
    outcome, sizes = table.frame[target].to_numpy(), list(prediction.by_k)
    theirs = timed(
        lambda: _refit(inputs, outcome, sizes, prediction.metric),
        repeats=1,
        warm_up=lambda: _refit(inputs, outcome, sizes[:2], prediction.metric),
    )
    # The median, since one entry error or too weak a penalty can ruin a single one of their scores.
    best, gap = (
        max(prediction.by_k.values()),
        np.median(list(prediction.by_k.values()) - theirs.value),
    )
    return Measurement(
        f"Cross-validated score for {len(sizes)} values of k, {name}",
        ours,
        "scikit-learn GridSearchCV",
        theirs,
        target=3,
        quality=f"best {prediction.metric} {best:.3f}; {np.nanmax(theirs.value):.3f}",
        quality_holds=bool(gap > -0.01 and best > np.nanmax(theirs.value) - 0.01),
    )


def _refit(inputs: np.ndarray, outcome: np.ndarray, sizes: list[int], metric: str) -> np.ndarray:
    """The peer at its fastest: every core, no final refit, and no imputer unless one is needed."""
    classes = metric == "auc"
    steps = [SimpleImputer(strategy="median")] if np.isnan(inputs).any() else []
    model = LogisticRegression(max_iter=300) if classes else Ridge()
    search = GridSearchCV(
        make_pipeline(*steps, StandardScaler(), PCA(random_state=0), model),
        {"pca__n_components": sizes},
        scoring="roc_auc_ovr" if classes else "r2",
        cv=(StratifiedKFold if classes else KFold)(5, shuffle=True, random_state=0),
        n_jobs=work.threads(),
        refit=False,
    )
    return search.fit(inputs, outcome).cv_results_["mean_test_score"]


def _drift(rows: int) -> Iterator[Measurement]:
    table = _factor_table(rows, 50)
    prepared = prepare_for("pca", table, Preparation(target="y"))
    result = fit_method(prepared, "pca", PcaSettings())
    remembered = timed(lambda: drift_baseline(prepared, result))
    yield Measurement(f"Drift baseline, {rows:,} x 50", remembered)
    checked = timed(lambda: place_new_rows(result, remembered.value, table), 1, warm_up=False)
    yield Measurement(f"Place and check new rows, {rows:,} x 50", checked)


def _factor_table(rows: int, columns: int) -> Table:
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(rows, 5))
    values = factors @ rng.normal(size=(5, columns)) + 2 * rng.normal(size=(rows, columns))
    outcome = factors @ rng.normal(size=5) + rng.normal(size=rows)
    return load(pd.DataFrame(values).add_prefix("x").assign(y=outcome))

import gc
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_wine, make_circles
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import dimred_core as dr
from dimred_core.cache import STORE, Store, caching_in


@estimator_checks.parametrize_with_checks([dr.Reducer(), dr.Reducer("svd", k=1)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_feature_names_and_pandas_output(check):
    check("Reducer", dr.Reducer())


def test_pandas_output_keeps_the_index():
    frame = load_wine(as_frame=True).data.set_axis(range(500, 678))
    reduced = dr.Reducer(k=3).set_output(transform="pandas").fit_transform(frame)
    pd.testing.assert_frame_equal(reduced, dr.fit(frame, "pca", k=3).coordinates)


def test_no_column_is_taken_for_an_identifier_and_no_number_for_a_code():
    items = np.random.default_rng(0).integers(1, 6, (200, 4)).astype(float)
    items[:6, :2] = 99
    frame = pd.DataFrame(items, columns=list("abcd")).assign(id=np.arange(200))
    ours = dr.Reducer(k=5, scaling="none").fit_transform(frame)
    np.testing.assert_allclose(np.abs(ours), np.abs(PCA().fit_transform(frame)), atol=1e-8)


def test_a_grid_search_varies_settings_that_the_constructor_never_saw():
    values, ring = make_circles(150, factor=0.3, noise=0.05, random_state=0)
    pipeline = make_pipeline(dr.Reducer("kernel-pca", landmarks=80), LogisticRegression())
    search = GridSearchCV(pipeline, {"reducer__width": [50, 1.2]}, cv=3).fit(values, ring)
    assert search.best_params_ == {"reducer__width": 1.2} and search.best_score_ > 0.95
    assert clone(search.best_estimator_[0]).get_params()["landmarks"] == 80


def test_rows_dropped_from_the_fit_are_still_transformed():
    values = load_wine().data
    values[:5, 0] = np.nan
    reducer = dr.Reducer(missing="drop")
    assert np.isfinite(reducer.fit_transform(values)).sum() == 2 * 178
    assert len(reducer.result_.rows) == 173


def test_sparse_input_is_left_as_it_was():
    values = sparse.random_array((50, 20), density=0.2, format="csr", rng=0)
    before = values.copy()
    assert dr.Reducer("svd", k=3).fit_transform(values).shape == (50, 3)
    assert (values != before).nnz == 0


def test_a_misspelt_setting_is_named():
    with pytest.raises(ValueError, match="no setting called perplexty"):
        dr.Reducer("tsne", perplexty=5).fit(load_wine().data)


@pytest.mark.parametrize("method", ["pca", "svd", "tsne"])
def test_discarded_fits_keep_no_memory(method):
    def fit_and_discard(seed):
        values = np.random.default_rng(seed).normal(size=(1_000, 100))
        dr.Reducer(method).fit(values).transform(values[:5])
        return values.nbytes

    fit_and_discard(0)  # imports, and compiles
    cached = STORE.used_bytes
    tracemalloc.start()
    gc.disable()  # Nothing large may wait for the collector either.
    try:
        size = min(map(fit_and_discard, range(1, 6)))
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        gc.enable()
        tracemalloc.stop()
    assert kept < size < peak and STORE.used_bytes == cached


def test_fits_in_a_loop_keep_to_the_budget():
    store = Store(budget_bytes=4_000_000)
    dr.fit(np.eye(3))
    tracemalloc.start()
    with caching_in(store):
        for seed in range(12):
            dr.fit(np.random.default_rng(seed).normal(size=(5_000, 20)))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 2_000_000 < kept < 4_400_000

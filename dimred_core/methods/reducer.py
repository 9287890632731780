"""Any method as a scikit-learn transformer."""

from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from dimred_core.cache import Store, caching_in, digest
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import Column, Role, Table
from dimred_core.data.text.model_files import fetch_if_asked
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result
from dimred_core.parameters import refuse_unknown

# What placing rows works out, such as a map's search index, lasts as long as the fit does.
_placing_stores: WeakKeyDictionary[Result, Store] = WeakKeyDictionary()


class Reducer(TransformerMixin, BaseEstimator):
    """Prepare numeric columns and reduce them, as one step of a pipeline.

    Any other setting of the method or of the preparation is a keyword too, and `set_params` can
    add one, so a grid search can vary it. `k=None` is the method's own default. Every column is
    an input, and only NaN means missing. `result_` holds the fitted `Result`.
    """

    def __init__(
        self,
        method: str = "pca",
        k: int | None = None,
        *,
        scaling: str = "standard",
        missing: str | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self.method, self.k, self.scaling = method, k, scaling
        self.missing, self.seed = missing, seed
        self.set_params(**settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if "_" not in (name[0], name[-1])}

    def set_params(self, **params: Any) -> Self:
        """As with the constructor, names and values are checked by `fit`."""
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        settings = find_method(self.method).settings
        options = self.get_params()
        refuse_unknown(
            options, ["method", "seed", *Preparation.parameters(), *settings.parameters()]
        )
        if self.k is None:
            del options["k"]
        table = self._table(X, fitting=True)
        fetch_if_asked(options)
        with caching_in(Store()):  # A search's many discarded fits must leave nothing behind.
            prepared = prepare_for(self.method, table, Preparation.pick(options))
            self.result_ = fit_method(prepared, self.method, settings.pick(options))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Places every row, even those that fitting left out."""
        check_is_fitted(self)
        values, _ = self.result_.preparer.apply(self._table(X, fitting=False))
        with caching_in(_placing_stores.setdefault(self.result_, Store())):
            return np.asarray(self.result_.model.place(values), dtype=float)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        _check_feature_names_in(self, input_features)
        return self.result_.coordinates.columns.to_numpy(object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "result_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        try:
            tags.input_tags.sparse = "sparse" in find_method(self.method).takes
        except DimredError:  # Pipelines read tags before `fit` can name the mistake.
            tags.input_tags.sparse = False
        return tags

    def _table(self, X: Any, fitting: bool) -> Table:
        """Built directly, because reading a file guesses at identifiers and missing codes."""
        values = validate_data(
            self,
            X,
            reset=fitting,
            accept_sparse="csr",
            dtype=np.float64,
            ensure_all_finite=True if issparse(X) else "allow-nan",
            ensure_min_samples=2 if fitting else 1,
        )
        names = tuple(map(str, _check_feature_names_in(self)))
        content = digest(values, names) if fitting else "new rows"  # only a fit records it
        if issparse(values):
            rows = csr_array(values, copy=True)
            rows.sum_duplicates()
            labels = pd.DataFrame(index=range(values.shape[0]))
            return Table("X", labels, (), content, sparse=rows, sparse_columns=names)
        columns = tuple(Column(name, "number", Role.INPUT) for name in names)
        return Table("X", pd.DataFrame(values, columns=names, copy=fitting), columns, content)

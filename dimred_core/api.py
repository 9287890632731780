"""The Python interface: keyword options in, a result out."""

from typing import Any

from dimred_core.data.loading import Reading, load
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result
from dimred_core.parameters import refuse_unknown


def fit(data: Any, method: str = "pca", **options: Any) -> Result:
    """Fit a method to a table, path, DataFrame or array.

    Options are the command's flags with underscores, such as `scaling="none"` or `n_neighbors=15`.
    """
    settings = find_method(method).settings
    classes = (Reading, Preparation, settings)
    # Every method takes a seed, so that a loop over methods need not know which of them use it.
    refuse_unknown(options, ["seed", *(name for cls in classes for name in cls.parameters())])
    table = load(data, **Reading.pick(options).changed())
    prepared = prepare_for(method, table, Preparation.pick(options))
    return fit_method(prepared, method, settings.pick(options))

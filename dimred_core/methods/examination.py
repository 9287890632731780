"""Any method's own account of how well it fitted."""

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.base import Examination, Fit
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result


@stage
def examine(prepared: Prepared, result: Result) -> Examination:
    """This may refit, so it can take a few times as long as the result did."""
    stored = result.model.details(result.columns)
    measure = find_method(result.method).examine
    if measure is None:
        return Examination(None, stored)
    measured = measure(prepared, Fit(result.points, result.settings, result.model))
    return Examination(measured.finding, measured.details + stored)

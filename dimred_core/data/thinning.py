"""Of rows that hang together, some that are nearly independent: a test can trust those."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.dependence import RowSettings, find_dependence
from dimred_core.data.names import NONE
from dimred_core.data.prepared import Prepared

_EXTRA_VARIANCE = 0.5  # that the kept rows of a unit may add to a mean, by being alike
_FORGOTTEN = 0.4  # the correlation under which two rows of a series count as separate
_MOST_ALIKE = 0.75  # Units are judged by this quantile of the columns.
_SLOWEST = 0.9  # And a series by this, since a few trends are enough to draw its eras as groups.
_MOST_COLUMNS = 50


@stage
def thinned(prepared: Prepared, unit: str | None, time: str | None) -> Prepared:
    """The same rows, with `independent` set unless all of them are."""
    found = find_dependence(prepared, RowSettings(unit or NONE, time or NONE))
    if found.units is not None and found.likeness is not None:
        kept = _few_of_each(found.units, found.likeness.quantile(_MOST_ALIKE))
    elif found.order is not None and isinstance(prepared.values, np.ndarray):
        series = np.nan_to_num(prepared.values[:, :_MOST_COLUMNS][found.order])
        kept = np.sort(found.order[:: _memory(series)])
    else:
        return prepared
    return prepared if len(kept) == len(prepared.rows) else replace(prepared, independent=kept)


def _few_of_each(units: np.ndarray, likeness: float) -> np.ndarray:
    most = 1 + _EXTRA_VARIANCE / likeness if likeness > 0 else np.inf
    shuffled = pd.Series(units).sample(frac=1, random_state=0)
    return np.sort(shuffled.index[shuffled.groupby(shuffled).cumcount() + 1 <= most])


def _memory(series: np.ndarray) -> int:
    """In rows. The lags of a centred column sum to zero, so there always is one."""
    from scipy.fft import irfft, rfft

    rows = len(series)
    power = np.abs(rfft(series - series.mean(axis=0), 2 * rows, axis=0)) ** 2
    products = irfft(power, axis=0)[:rows]
    correlations = products[1:] / np.maximum(products[0], np.finfo(float).tiny)
    return 1 + int(np.argmax(np.quantile(correlations, _SLOWEST, axis=1) < _FORGOTTEN))

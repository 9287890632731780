import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dimred_core.data.steps.column_arrays import medians


@pytest.mark.parametrize("rows", [9, 2_000, 2_001, 30_000])
def test_medians_are_exact_with_ties_gaps_and_cycles(rows):
    rng, row = np.random.default_rng(0), np.arange(rows)
    drawn = [rng.normal(size=(20, rows)), rng.poisson(0.7, (20, rows)), rng.integers(2, size=rows)]
    cycles = [row % period == 0 for period in range(2, 24)]  # Some mislead an even sample.
    columns = np.vstack([*drawn, *cycles, row]).astype(float)
    columns[:40:3][rng.random((14, rows)) < 0.3] = np.nan
    columns[1], columns[2, 5:] = np.nan, np.nan
    assert_allclose(medians(columns), pd.DataFrame(columns.T).median())

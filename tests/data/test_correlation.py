import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from dimred_core.analyses.groups.profiles import _nth_lowest
from dimred_core.data.correlation import pearson, ranks, standard_ranks

TABLES = arrays(
    float,
    array_shapes(min_dims=2, max_dims=2, max_side=70),
    elements=st.sampled_from([np.nan, -1.5, 0.0, 1.0, 2.0, 7.25]),
)


@given(TABLES)
def test_ranks_are_those_of_pandas_with_ties_and_gaps(values):
    expected = pd.DataFrame(values).rank()
    np.testing.assert_array_equal(ranks(values), expected)
    standard = ((expected - expected.mean()) / expected.std(ddof=0)).fillna(0)
    np.testing.assert_allclose(standard_ranks(values), standard, atol=1e-12)


@given(TABLES, st.integers(0, 1))
def test_the_nth_lowest_cell_is_that_of_a_sort(values, place):
    places = np.minimum(place, np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0))
    expected = np.sort(values, axis=0)[places, np.arange(len(places))]
    np.testing.assert_array_equal(_nth_lowest(values, places), expected)


def test_correlations_in_blocks_of_rows_are_those_of_numpy():
    values = np.random.default_rng(0).normal(1e6, 1, (9_000, 4)).cumsum(axis=1)
    np.testing.assert_allclose(pearson(values)[0], np.corrcoef(values.T), atol=1e-9)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from dimred_core.data.ordering import order_of, tally


@given(
    levels=st.lists(st.floats(allow_nan=True, width=32), min_size=1, max_size=12),
    rows=st.sampled_from([5, 1_500]),
)
def test_the_order_sorts_any_levels_with_gaps_last(levels, rows):
    column = np.random.default_rng(0).choice(levels, rows)
    order = order_of(column)
    assert_array_equal(np.sort(order), np.arange(rows))
    assert_array_equal(column[order], np.sort(column))


@pytest.mark.parametrize("levels", [[0, 1e-9, 1e6], [-1e308, 0, 1e308], [0, 5e-324]])
def test_levels_that_sixteen_bits_cannot_tell_apart(levels):
    column = np.random.default_rng(0).choice(levels, 2_000)
    assert_array_equal(column[order_of(column)], np.sort(column))


@given(st.lists(st.integers(-3, 3)))
def test_a_tally_is_what_numpy_finds(cells):
    found, expected = tally(np.sort(cells)), np.unique(cells, return_counts=True)
    assert_array_equal(found, expected)

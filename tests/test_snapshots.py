import pickle
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from dimred_core.cache import Store, size_of, stage
from dimred_core.snapshots import Memo, Snapshot, detached
from tests.meddling import contents, meddle


@dataclass(frozen=True, eq=False)
class Box:
    content: Any


@dataclass(eq=False)
class OpenBox:
    content: Any


class Pair(NamedTuple):
    first: Any
    second: Any


LEAVES = [
    lambda: 1.5,
    lambda: np.arange(6.0).reshape(2, 3),
    lambda: np.arange(6.0)[::2],
    lambda: np.array(["a", "b"], object),
    lambda: pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]}, [4, 2]),
    lambda: pd.Series([1, 2], ["x", "y"]),
    lambda: pd.Index([3, 1, 7]),
    lambda: sparse.csr_array(np.eye(3)),
    lambda: Counter("aab"),
    lambda: {1, 2},
]
values = st.recursive(
    st.sampled_from(LEAVES).map(lambda make: make()),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.dictionaries(st.sampled_from("abc"), inner),
        st.builds(Box, inner),
        st.builds(OpenBox, inner),
        st.builds(Pair, inner, inner),
    ),
    max_leaves=5,
)


@given(values)
def test_nothing_done_to_one_copy_reaches_the_next(value):
    before, snapshot = contents(value), Snapshot(value)
    meddle(snapshot.copy())
    assert contents(snapshot.copy()) == before


@pytest.mark.parametrize("make", LEAVES[1:])
def test_meddling_shows_on_a_value_that_is_not_guarded(make):
    value = Box(make())
    before = contents(value)
    meddle(value)
    assert contents(value) != before


def test_a_value_from_a_worker_is_not_changed_through_the_one_that_was_put():
    value = pickle.loads(pickle.dumps(Box({"weights": np.ones(3), "table": LEAVES[4]()})))
    store, before = Store(), contents(value)
    store.put("key", value)
    with pytest.raises(ValueError, match="read-only"):
        value.content["weights"][0] = 0
    value.content["table"].iloc[0, 0] = 0
    value.content.clear()
    assert contents(store.get("key")) == before


def test_buffers_are_shared_and_a_part_held_twice_stays_one():
    array = np.ones(10)
    first, second = detached((array, array))
    assert first is second and np.shares_memory(first, array)
    assert size_of((first, array[:1])) - size_of((None, 0)) < 2 * array.nbytes
    assert size_of(first[:1]) == array.nbytes


def test_an_argument_that_a_stage_returns_stays_the_callers():
    boxed, own = stage(Box), np.ones(3)
    boxed(own)
    own[0] = 5
    assert boxed(np.ones(3)).content.tolist() == [1, 1, 1]


def test_a_memo_works_a_value_out_once_for_all_copies():
    snapshot, calls = Snapshot(Box([Memo()])), []
    for _ in range(2):
        found = snapshot.copy().content[0].get("x", lambda: calls.append(1) or [1])
        assert found.pop() == 1
    assert calls == [1]

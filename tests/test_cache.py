import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from dimred_core.cache import Store, digest, stage


@given(st.integers(0, 59_999), st.integers(0, 2))
def test_one_changed_cell_of_a_large_table_changes_the_digest(row, column):
    frame = pd.DataFrame(np.zeros((60_000, 3)))
    changed = frame.copy()
    changed.iloc[row, column] = 1e-300
    assert digest(frame) == digest(frame.copy()) != digest(changed)
    assert digest(frame.to_numpy()) != digest(changed.to_numpy())


def test_lookalikes_have_different_digests():
    values = [
        1,
        1.0,
        "1",
        True,
        None,
        ("a", "b"),
        ("ab",),
        (("a",), "b"),
        np.ones(4),
        np.ones((2, 2)),
    ]
    assert len({digest(value) for value in values}) == len(values)


def test_a_stage_runs_once_however_it_is_called_and_by_however_many_threads():
    calls = []

    @stage
    def slow(values, k=2):
        calls.append(k)
        time.sleep(0.02)
        return values.sum() * k

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(slow, [np.ones(3)] * 4)) == {6}
    assert (slow(np.ones(3), k=2), slow(np.ones(3), 3)) == (6, 9)
    assert calls == [2, 3]


def test_the_store_keeps_to_its_budget_and_drops_the_least_recently_used():
    store = Store(budget_bytes=3_500)
    for key in "abc":
        store.put(key, np.zeros(125))
    store.get("a")
    store.put("d", np.zeros(125))
    store.put("too large", np.zeros(1_000))
    assert [key for key in ("a", "b", "c", "d", "too large") if store.get(key) is not None] == [
        *"acd"
    ]
    assert store.used_bytes == 3_000

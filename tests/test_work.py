import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dimred_core.cache import stage
from dimred_core.errors import Cancelled
from dimred_core.work import ThreadMap, fan_out, portion, progress, threads, work_context


@pytest.mark.parametrize("cores", [1, 3])
def test_fan_out_keeps_order_and_shares_out_the_cores(cores):
    with work_context(threads=cores):
        outcomes = fan_out(lambda item, by: (item * by, threads()), range(6), 10, text="")
    assert outcomes == [(item * 10, 1) for item in range(6)]


def test_portions_nest():
    heard = []
    with (
        work_context(listener=lambda done, *_: heard.append(done)),
        portion(0.5, 1),
        portion(0, 0.5),
    ):
        progress(0.5, "")
    assert heard == [0.625]


def test_a_listener_stops_the_items_that_are_left():
    started = []

    def listener(*report):
        if len(started) >= 2:
            raise Cancelled

    with work_context(listener=listener, threads=2), pytest.raises(Cancelled):
        fan_out(started.append, range(100), text="")
    assert len(started) < 5


def test_a_listener_gets_only_the_previews_of_the_stage_that_it_asked_for():
    @stage
    def one_map():
        progress(0.5, "", preview="a frame")

    @stage
    def many_maps():
        one_map()
        progress(1, "", preview="the panels")

    heard = []
    with work_context(listener=lambda done, text, preview: heard.append(preview)):
        many_maps()
    assert heard == [None, "the panels"]


@given(st.integers(1, 4), st.booleans(), st.lists(st.integers(), max_size=20))
def test_a_thread_map_gives_each_outcome_once_however_often_it_is_used(count, caller_works, items):
    with ThreadMap(count, caller_works) as spread:
        for function in (abs, str, abs):
            assert sorted(spread(function, items)) == list(enumerate(map(function, items)))


@pytest.mark.parametrize("caller_works", [True, False])
def test_a_thread_map_uses_all_of_its_threads_and_leaves_none(caller_works):
    together, before = threading.Barrier(3, timeout=10), threading.active_count()

    def meet(_):
        together.wait()
        return threading.current_thread()

    with ThreadMap(3, caller_works) as spread:
        used = {thread for _, thread in spread(meet, range(3))}
    assert (threading.current_thread() in used) == caller_works
    assert len(used) == 3 and threading.active_count() <= before


@pytest.mark.parametrize("count", [1, 2])
def test_a_failed_task_is_raised_and_ends_the_rest(count):
    started = []

    def fail(item):
        started.append(item)
        raise KeyError(item)

    with pytest.raises(KeyError), ThreadMap(count) as spread:
        list(spread(fail, range(100)))
    assert len(started) <= count


def test_an_outcome_is_shown_while_a_slower_item_runs():
    shown = threading.Event()

    def work(item):
        return item == "quick" or shown.wait(10)

    with work_context(threads=2):
        assert all(fan_out(work, ["slow", "quick"], text="", preview=lambda _: shown.set()))

import pytest

from dimred_core.cache import stage
from dimred_core.errors import Cancelled
from dimred_core.work import fan_out, portion, progress, threads, work_context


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

import os
import time
from pathlib import Path

import pytest

from dimred_core import Study
from dimred_core.errors import DimredError
from dimred_core.work import progress
from dimred_core.workers import pool as pool_module
from dimred_core.workers.pool import Pool


def count_for_ever():
    while True:
        progress(0.5, "Counting", preview="half way")
        time.sleep(0.01)


def refuse():
    raise DimredError("No such column.")


def reads_from_the_null_device():
    return os.path.samestat(os.fstat(0), Path(os.devnull).stat())


@pytest.fixture
def pool():
    workers = Pool(most=2)
    yield workers
    workers.close()


def ended(job):
    assert job.finished.wait(60)
    return job.status, job.value


def wait_until(condition):
    for _ in range(6_000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


def test_a_stopped_job_leaves_its_warm_worker_for_the_next(pool):
    _, worker = ended(pool.submit("ann", os.getpid))
    job = pool.submit("ann", count_for_ever)
    wait_until(lambda: job.preview)
    assert (job.done, job.text, job.preview) == (0.5, "Counting", "half way")
    pool.stop(job)
    assert ended(job) == ("stopped", None)
    assert ended(pool.submit("ann", os.getpid)) == ("done", worker)
    assert worker != os.getpid()


def test_a_job_that_will_not_stop_is_killed(pool, monkeypatch):
    monkeypatch.setattr(pool_module, "_SECONDS_TO_STOP", 0.1)
    job = pool.submit("ann", time.sleep, 600)
    wait_until(lambda: job.status == "running")
    pool.stop(job)
    assert ended(job)[0] == "stopped"


def test_a_crashed_worker_is_replaced(pool):
    assert ended(pool.submit("ann", os._exit, 1))[0] == "crashed"
    assert ended(pool.submit("ann", abs, -2)) == ("done", 2)


def test_a_long_job_does_not_hold_up_another_visitor(pool):
    long = pool.submit("ann", count_for_ever)
    assert ended(pool.submit("bo", abs, -2)) == ("done", 2)
    assert not long.finished.is_set()


def test_a_refusal_carries_its_message_and_a_fault_does_not(pool):
    assert ended(pool.submit("ann", refuse)) == ("refused", "No such column.")
    assert ended(pool.submit("ann", int, "secret")) == ("failed", None)
    assert ended(pool.submit("ann", print, "noise on standard output")) == ("done", None)


def test_a_worker_waits_on_its_own_pipe_and_not_on_standard_input(pool):
    assert ended(pool.submit("ann", reads_from_the_null_device)) == ("done", True)
    assert ended(pool.submit("ann", os.read, 0, 1)) == ("done", b"")
    assert ended(pool.submit("ann", abs, -2)) == ("done", 2)


def place_of_cells(prepared):
    return prepared.values.ctypes.data, prepared.values.sum(axis=0), prepared.table.name


def test_a_table_travels_to_a_worker_once_and_again_after_it_is_forgotten(pool, monkeypatch):
    sent, pack = [], pool_module.pack
    monkeypatch.setattr(pool_module, "pack", lambda x, named: sent.append(x) or pack(x, named))
    prepared = Study("sample:wine", scaling="none").prepared()
    first, second = (ended(pool.submit("ann", place_of_cells, prepared))[1] for _ in range(2))
    assert first[0] == second[0]
    assert first[1] == pytest.approx(prepared.values.sum(axis=0))
    assert sum(one is prepared for one in sent) == 1
    pool.forget()
    assert ended(pool.submit("ann", place_of_cells, prepared))[1][2] == prepared.table.name
    assert sum(one is prepared for one in sent) == 2


def test_a_worker_shares_the_servers_folder_but_imports_nothing_from_it(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    workers = Pool(most=1)
    try:
        assert ended(workers.submit("ann", os.getcwd)) == ("done", str(tmp_path))
    finally:
        workers.close()


class Unreadable:
    def __reduce__(self):
        return int, ("not a number",)


def test_a_reply_that_cannot_be_read_ends_the_job_and_frees_the_pool(pool):
    assert ended(pool.submit("ann", Unreadable)) == ("crashed", None)
    assert ended(pool.submit("ann", abs, -2)) == ("done", 2)

"""A real scheduler and two real workers, on loopback."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

import dimred_core as dr
from dimred_core.analyses.compare.pictures import compare
from dimred_core.analyses.compare.trials import sweep_trials
from dimred_core.analyses.groups.judge import find_groups
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.cache import STORE
from dimred_core.cli import main
from dimred_core.cluster import on_cluster
from dimred_core.data.preparation import Preparation
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.tsne import TsneSettings
from dimred_core.work import fan_out
from dimred_core.workers.pool import Pool
from scripts.driver import free_port
from tests.support import ROOT


def which_process(item, offset):
    time.sleep(0.2)
    return item + offset, os.getpid()


def die_once(item, marker):
    if item == 3 and not Path(marker).exists():
        Path(marker).touch()
        os.kill(os.getpid(), 9)
    time.sleep(0.1)
    return item * item


def signal_the_scheduler(item, scheduler, number):
    os.kill(scheduler, number)
    time.sleep(60)


def sweep_of_wine():
    preparation, settings = Preparation(), TsneSettings()
    prepared = prepare_for("tsne", dr.load("sample:wine"), preparation)
    trials = sweep_trials("tsne", settings, {"perplexity": (5, 15, 50)}, preparation)
    comparison = compare(prepared, find_groups(prepared, GroupChoices()), trials)
    return [outcome.points for outcome in comparison.outcomes]


@contextmanager
def running_cluster(folder, workers):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", *local]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stderr=subprocess.DEVNULL,
        )
        for arguments in (["scheduler", "--port", str(port), *local], *[worker] * workers)
    ]
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with (
        running_cluster(tmp_path_factory.mktemp("dask"), workers=2) as (address, processes),
        Client(address, timeout=120, set_as_default=False) as client,
    ):
        yield address, client, processes[1:]


def test_items_run_on_both_workers(cluster):
    address, _, workers = cluster
    with on_cluster(address):
        outcomes = fan_out(which_process, range(8), 10, text="")
    assert [value for value, _ in outcomes] == list(range(10, 18))
    assert {pid for _, pid in outcomes} == {worker.pid for worker in workers}


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize(
    "options",
    [["--method", "tsne", "--seeds", "4"], ["--chunked"], ["--target", "cultivar"]],
    ids=["seeds and resamples", "chunks", "folds"],
)
def test_a_run_is_the_same_as_on_one_machine(cluster, options, tmp_path):
    address, client, _ = cluster
    before = tasks_run(client)
    for name, extra in (("here", []), ("there", ["--scheduler", address])):
        STORE.clear()
        assert main(["run", "sample:wine", *options, *extra, "--out", str(tmp_path / name)]) == 0
    assert tasks_run(client) >= before + 2
    for file in ("coordinates.csv", "result.json"):
        assert (tmp_path / "here" / file).read_text() == (tmp_path / "there" / file).read_text()


def test_the_apps_workers_send_a_sweep_to_the_cluster(cluster, monkeypatch):
    address, client, _ = cluster
    monkeypatch.setenv("DIMRED_SCHEDULER", address)
    before, pool = tasks_run(client), Pool(most=1)
    job = pool.submit("ann", sweep_of_wine)
    assert job.finished.wait(180)
    pool.close()
    assert tasks_run(client) >= before + 3
    assert np.array_equal(job.value, sweep_of_wine())


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, capsys):
    address = f"tcp://127.0.0.1:{free_port()}"
    assert main(["run", "sample:wine", "--scheduler", address, "--out", str(tmp_path)]) == 2
    assert f"No Dask scheduler answered at {address}" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="It needs signals.")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGTERM", "SIGSTOP"])
def test_a_scheduler_that_is_lost_midway_is_named_as_the_cause(how, tmp_path, monkeypatch):
    monkeypatch.setattr("dimred_core.cluster._SECONDS_WITHOUT_ANSWER", 2)
    with (
        running_cluster(tmp_path, workers=1) as (address, [scheduler, _]),
        pytest.raises(DimredError, match=f"scheduler at {address} was lost"),
        on_cluster(address),
    ):
        fan_out(signal_the_scheduler, range(2), scheduler.pid, getattr(signal, how), text="")


def test_a_scheduler_that_is_lost_between_steps_fails_only_the_work_that_needs_it(tmp_path):
    with running_cluster(tmp_path, workers=1) as (address, [scheduler, _]), on_cluster(address):
        assert fan_out(abs, [-1], text="") == [1]
        scheduler.kill()
        for _ in ("while the client tries to reconnect", "after it has given up"):
            with pytest.raises(DimredError, match="was lost"):
                fan_out(abs, [-1], text="")
            time.sleep(3)


def test_a_tasks_own_file_error_is_not_blamed_on_the_scheduler(cluster, tmp_path):
    with pytest.raises(FileNotFoundError), on_cluster(cluster[0]):
        fan_out(os.stat, [tmp_path / "absent"], text="")


def test_work_finishes_when_a_worker_is_killed_midway(cluster, tmp_path):
    """Last in this file, since it leaves one worker."""
    address, _, workers = cluster
    with on_cluster(address):
        squares = fan_out(die_once, range(10), str(tmp_path / "died"), text="")
    assert squares == [item * item for item in range(10)]
    assert sum(worker.poll() is not None for worker in workers) == 1

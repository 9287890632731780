"""A real scheduler and two real workers, on loopback."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client

from dimred_core.cache import STORE
from dimred_core.cli import main
from dimred_core.cluster import on_cluster
from dimred_core.work import fan_out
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


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("dask"), free_port()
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
        for arguments in (["scheduler", "--port", str(port), *local], worker, worker)
    ]
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_items_run_on_both_workers(cluster):
    address, _, workers = cluster
    with on_cluster(address):
        outcomes = fan_out(which_process, range(8), 10, text="")
    assert [value for value, _ in outcomes] == list(range(10, 18))
    assert {pid for _, pid in outcomes} == {worker.pid for worker in workers}


def test_seeds_and_verdicts_are_the_same_as_on_one_machine(cluster, tmp_path):
    address, client, _ = cluster

    def tasks_run():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = tasks_run()
    for name, extra in (("here", []), ("there", ["--scheduler", address])):
        STORE.clear()
        command = ["run", "sample:wine", "--method", "tsne", "--seeds", "4", *extra]
        assert main([*command, "--out", str(tmp_path / name)]) == 0
    assert tasks_run() >= before + 3
    for file in ("coordinates.csv", "result.json"):
        assert (tmp_path / "here" / file).read_text() == (tmp_path / "there" / file).read_text()


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, capsys):
    address = f"tcp://127.0.0.1:{free_port()}"
    assert main(["run", "sample:wine", "--scheduler", address, "--out", str(tmp_path)]) == 2
    assert f"No Dask scheduler answered at {address}" in capsys.readouterr().err


def test_work_finishes_when_a_worker_is_killed_midway(cluster, tmp_path):
    """Last in this file, since it leaves one worker."""
    address, _, workers = cluster
    with on_cluster(address):
        squares = fan_out(die_once, range(10), str(tmp_path / "died"), text="")
    assert squares == [item * item for item in range(10)]
    assert sum(worker.poll() is not None for worker in workers) == 1

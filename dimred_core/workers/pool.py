"""The server's side of its workers: who runs what, and what happens when one dies."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from dimred_core.work import threads
from dimred_core.workers.tables import Packed, pack

Status = Literal["waiting", "running", "done", "stopped", "refused", "failed", "crashed"]

_SECONDS_TO_STOP = 4.0  # A library call that ignores the request for this long is killed.
_SECONDS_TO_WAIT_FOR_OWN_WORKER = 0.4
_PIPE_BYTES = 2**20  # Linux allows this much, and a table then passes several times as fast.


def start_python(*arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Start this Python so that it finds this copy of the package, installed or not.

    It keeps the working folder, so that relative paths mean the same, but imports nothing from it.
    """
    paths = filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")])
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    return subprocess.Popen([sys.executable, "-P", *arguments], env=env, **options)


@dataclass(eq=False)
class Job:
    status: Status = "waiting"
    done: float = 0.0
    text: str = ""
    preview: Any = None
    value: Any = None  # the outcome, or the message of a refusal
    finished: threading.Event = field(default_factory=threading.Event)
    stop_wanted: bool = False
    worker: "Worker | None" = None


class Worker:
    def __init__(self) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "pipesize": _PIPE_BYTES}
        self.process = start_python("-m", "dimred_core.workers.process", **pipes)
        self.job: Job | None = None
        self.owners: set[str] = set()  # whose latest work its caches hold
        self._writing = threading.Lock()

    def send(self, *message: Any) -> None:
        assert self.process.stdin
        # A dead worker is noticed by whoever waits for its reply.
        with self._writing, suppress(OSError):
            pickle.dump(message, self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()

    def run(self, job: Job, call: Packed, tables: dict[str, Any], cores: int) -> None:
        assert self.process.stdout
        try:
            self.send("run", call, cores)
            job.status = "running"
            if job.stop_wanted:
                self.send("stop")
            while (reply := pickle.load(self.process.stdout))[0] in ("progress", "table"):
                if reply[0] == "table":
                    self.send("table", pack(tables[reply[1]], tables))
                else:
                    job.done, job.text, preview = reply[1]
                    job.preview = job.preview if preview is None else preview
            job.status, job.value = reply
        except Exception:  # After any broken message, the two ends are out of step.
            self.close()
            job.status = "stopped" if job.stop_wanted else "crashed"

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


class Pool:
    """Starts workers as they are needed, up to `most`, and keeps them warm."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._workers: list[Worker] = []
        self._warm_ups: list[Callable[[], None]] = []
        self._changed = threading.Condition()

    def warm(self, warm_up: Callable[[], None]) -> None:
        """Have every worker, now and later, run this beside its jobs."""
        with self._changed:
            self._warm_ups.append(warm_up)
            for worker in self._workers:
                worker.send("warm", warm_up)
            if not self._workers:
                self._add_worker()

    def submit(self, owner: str, function: Callable[..., Any], *args: Any) -> Job:
        job, tables = Job(), dict[str, Any]()
        order = (job, owner, pack((function, args), tables), tables)
        threading.Thread(target=self._see_through, args=order, daemon=True).start()
        return job

    def stop(self, job: Job) -> None:
        with self._changed:
            job.stop_wanted = True
            self._changed.notify_all()
            if (worker := job.worker) and job.status == "running":
                worker.send("stop")
        timer = threading.Timer(_SECONDS_TO_STOP, self._kill_if_still_running, [job])
        timer.daemon = True
        timer.start()

    def forget(self) -> None:
        """Empty every worker's cache."""
        with self._changed:
            for worker in self._workers:
                worker.send("forget")

    def close(self) -> None:
        with self._changed:
            while self._workers:
                self._workers.pop().close()

    def _kill_if_still_running(self, job: Job) -> None:
        with self._changed:
            if job.worker and job.worker.job is job:
                job.worker.process.kill()

    def _see_through(self, job: Job, owner: str, call: Packed, tables: dict[str, Any]) -> None:
        if worker := self._claim(job, owner):
            busy = sum(other.job is not None for other in self._workers)
            worker.run(job, call, tables, max(1, threads() // max(1, busy)))
            with self._changed:
                worker.job = None
                if worker in self._workers:
                    self._replace_dead()
                self._changed.notify_all()
        else:
            job.status = "stopped"
        job.finished.set()

    def _claim(self, job: Job, owner: str) -> Worker | None:
        patience = time.monotonic() + _SECONDS_TO_WAIT_FOR_OWN_WORKER
        with self._changed:
            while not job.stop_wanted:
                self._replace_dead()
                if worker := self._choose(owner, is_patient=time.monotonic() < patience):
                    for other in self._workers:
                        other.owners.discard(owner)
                    worker.owners.add(owner)
                    worker.job, job.worker = job, worker
                    return worker
                self._changed.wait(0.05)
        return None

    def _choose(self, owner: str, is_patient: bool) -> Worker | None:
        idle = [worker for worker in self._workers if worker.job is None]
        if own := [worker for worker in idle if owner in worker.owners]:
            return own[0]
        # A busy worker that already has this owner's neighbour search is worth a short wait.
        if is_patient and any(owner in worker.owners for worker in self._workers):
            return None
        if idle:
            return idle[0]
        return self._add_worker() if len(self._workers) < self._most else None

    def _replace_dead(self) -> None:
        for worker in list(self._workers):
            if worker.job is None and worker.process.poll() is not None:
                self._workers.remove(worker)
                self._add_worker()

    def _add_worker(self) -> Worker:
        worker = Worker()
        for warm_up in self._warm_ups:
            worker.send("warm", warm_up)
        self._workers.append(worker)
        return worker

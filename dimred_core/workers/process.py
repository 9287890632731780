"""The inside of a worker. It talks to its parent, and nobody else, over its standard streams."""

import logging
import os
import pickle
import queue
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from dimred_core.blas import blas_limit
from dimred_core.cache import STORE
from dimred_core.cluster import on_cluster
from dimred_core.errors import Cancelled, DimredError
from dimred_core.work import work_context
from dimred_core.workers.streams import take_input, take_output
from dimred_core.workers.tables import Packed, unpack

_SECONDS_BETWEEN_REPORTS = 0.08
_NICENESS = 10  # The server, and a browser on the same cores, draw what is ready first.


class _Service:
    def __init__(self) -> None:
        self._requests, self._replies = take_input(), take_output()
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._tables: queue.SimpleQueue[Packed] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._last_report = 0.0

    def listen(self) -> None:
        while True:
            try:
                kind, *content = pickle.load(self._requests)
            except Exception:
                os._exit(0)  # The server has gone, or its message was more than memory holds.
            if kind == "run":
                self._stop.clear()
                self._jobs.put(content)
            elif kind == "table":
                self._tables.put(content.pop())
            elif kind == "stop":
                self._stop.set()
            elif kind == "forget":
                STORE.clear()
            elif kind == "warm":
                threading.Thread(target=content[0], daemon=True).start()

    def serve(self) -> None:
        while True:
            self._send(self._outcome(*self._jobs.get()))

    def _outcome(self, call: Packed, threads: int) -> tuple[str, Any]:
        try:
            function: Callable[..., Any]
            function, args = unpack(call, self._fetch)
            with (
                work_context(listener=self._report, threads=threads),
                blas_limit(threads),
                on_cluster(os.environ.get("DIMRED_SCHEDULER")),
            ):
                return "done", function(*args)
        except Cancelled:
            return "stopped", None
        except DimredError as error:
            return "refused", str(error)
        except MemoryError:
            return "refused", "This needs more memory than there is. Use fewer rows or columns."
        except Exception:
            logging.exception("A job failed")
            return "failed", None

    def _fetch(self, key: str) -> Packed:
        self._send(("table", key))
        return self._tables.get()

    def _report(self, done: float | None, text: str, preview: Any) -> None:
        if self._stop.is_set():
            raise Cancelled
        # Frames of a moving layout can be skipped, but a finished panel cannot.
        is_due = time.monotonic() - self._last_report > _SECONDS_BETWEEN_REPORTS
        if done is not None and (is_due or isinstance(preview, tuple)):
            self._last_report = time.monotonic()
            self._send(("progress", (done, text, preview)))

    def _send(self, message: tuple[str, Any]) -> None:
        self._replies.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        self._replies.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    service = _Service()
    threading.Thread(target=service.listen, daemon=True).start()
    service.serve()

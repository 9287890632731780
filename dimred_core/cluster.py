"""Let a Dask cluster take the place of local threads in `work.fan_out`."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from dimred_core.errors import Cancelled, DimredError, extra_needed
from dimred_core.work import Outcomes, progress, work_context

_SECONDS_TO_CONNECT = 3
_SECONDS_WITHOUT_WORKERS = 20
_SECONDS_WITHOUT_ANSWER = 30


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Spread a block's fan-outs over the scheduler at `address`. With None, change nothing."""
    if not address:
        yield
        return
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise DimredError(extra_needed("A Dask scheduler", "cluster")) from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DimredError(
            f"No Dask scheduler answered at {address}. Start one with `dask scheduler`, "
            "or leave the scheduler out to run on this machine."
        ) from error
    # Tables travel inside tasks on purpose; see `_spread`.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
    spreader = partial(_spread, client, address)
    try:
        with quiet, client.as_current(), work_context(spreader=spreader):
            yield
    finally:
        with suppress(OSError):  # Work that is done needs no scheduler any more.
            client.close()


def _spread(
    client: Any, address: str, function: Callable[..., Any], items: Sequence[Any], *shared: Any
) -> Outcomes[Any]:
    needing_scheduler = partial(_needing_scheduler, client, address)
    pending: dict[Any, int] = {}
    try:
        with needing_scheduler():
            # As a task, not scattered data, the shared part is rebuilt if its worker dies.
            held = client.submit(_Parcel(shared).open, key=f"shared-{uuid4().hex}")
            for position, item in enumerate(items):
                task = _Parcel((function, item)).call
                pending[client.submit(task, held, key=f"dimred-{uuid4().hex}")] = position
        while pending:
            with needing_scheduler():
                finished = _next_finished(client, list(pending))
            for future in finished:
                # A task's own error, about a file say, is no news of the scheduler.
                with nullcontext() if future.status == "error" else needing_scheduler():
                    outcome = future.result()
                yield pending.pop(future), outcome
    finally:
        with suppress(DimredError), needing_scheduler():
            client.cancel(list(pending))


@contextmanager
def _needing_scheduler(client: Any, address: str) -> Iterator[None]:
    try:
        yield
    except (Cancelled, DimredError):
        raise
    except Exception as error:
        # A client that has lost its connection fails in many ways, depending on the moment.
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise
        raise DimredError(
            f"The Dask scheduler at {address} was lost before the work was done. Start it again, "
            "or leave the scheduler out to run on this machine."
        ) from error


def _next_finished(client: Any, futures: list[Any]) -> Any:
    from distributed import wait

    seconds_idle = 0
    while seconds_idle < _SECONDS_WITHOUT_WORKERS:
        try:
            return wait(futures, timeout=1, return_when="FIRST_COMPLETED").done
        except TimeoutError:
            with work_context(span=None):
                progress(0, "")  # only to let the user stop
            has_workers = client.nthreads(callback_timeout=_SECONDS_WITHOUT_ANSWER)
            seconds_idle = 0 if has_workers else seconds_idle + 1
    raise DimredError("The Dask scheduler has no workers. Start some with `dask worker ADDRESS`.")


class _Parcel:
    """Hides its content from Dask, which would take tuples and dataclasses apart."""

    def __init__(self, content: Any) -> None:
        self._content = content

    def open(self) -> "_Parcel":
        return self

    def call(self, shared: "_Parcel") -> Any:
        function, item = self._content
        with work_context(threads=1):
            return function(item, *shared._content)

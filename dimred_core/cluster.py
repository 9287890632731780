"""Let a Dask cluster take the place of local threads in `work.fan_out`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

from dimred_core.errors import DimredError
from dimred_core.work import Outcomes, progress, work_context

_SECONDS_TO_CONNECT = 3
_SECONDS_WITHOUT_WORKERS = 20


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
        raise DimredError(
            'A scheduler needs Dask. In Dimred\'s folder, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DimredError(
            f"No Dask scheduler answered at {address}. Start one with `dask scheduler`, "
            "or leave the scheduler out to run on this machine."
        ) from error
    # Tables travel inside tasks on purpose; see `_spread`.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
    with quiet, client, client.as_current(), work_context(spreader=partial(_spread, client)):
        yield


def _spread(
    client: Any, function: Callable[..., Any], items: Sequence[Any], *shared: Any
) -> Outcomes[Any]:
    # As a task, not scattered data, the shared part is rebuilt if the worker that holds it dies.
    held = client.submit(_Parcel(shared).open, key=f"shared-{uuid4().hex}")
    pending = {
        client.submit(_Parcel((function, item)).call, held, key=f"dimred-{uuid4().hex}"): position
        for position, item in enumerate(items)
    }
    try:
        while pending:
            for future in _next_finished(client, list(pending)):
                yield pending.pop(future), future.result()
    finally:
        client.cancel(list(pending))


def _next_finished(client: Any, futures: list[Any]) -> Any:
    from distributed import wait

    seconds_idle = 0
    while seconds_idle < _SECONDS_WITHOUT_WORKERS:
        try:
            return wait(futures, timeout=1, return_when="FIRST_COMPLETED").done
        except TimeoutError:
            with work_context(span=None):
                progress(0, "")  # only to let the user stop
            seconds_idle = 0 if client.nthreads() else seconds_idle + 1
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

"""Progress, stopping and fan-out, for code that does not know who is running it."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")

Listener = Callable[[float | None, str, Any], None]
"""Takes the share done, what is being done and a preview. Raises `Cancelled` to stop the work."""

Spreader = Callable[..., Iterator[tuple[int, Any]]]
"""Takes a function, items and shared arguments. Yields (position, outcome) as each finishes."""


@dataclass(frozen=True)
class _Context:
    listener: Listener | None = None
    span: tuple[float, float] | None = (0.0, 1.0)  # None inside a fan-out, which reports itself
    threads: int | None = None
    spreader: Spreader | None = None
    stages: int = 0  # how many are running, one inside another


_context = ContextVar("work", default=_Context())  # noqa: B039 (frozen)


@contextmanager
def work_context(**changes: Any) -> Iterator[None]:
    """Run a block with another `listener`, number of `threads` or `spreader`."""
    token = _context.set(replace(_context.get(), **changes))
    try:
        yield
    finally:
        _context.reset(token)


def progress(done: float, text: str, preview: Any = None) -> None:
    """Report the share done. This is also where work is stopped, so call it in every long loop."""
    now = _context.get()
    if now.listener is None:
        return
    if now.span is None:
        now.listener(None, text, None)
    else:
        # The listener knows how to draw only the previews of the stage that it asked for.
        preview = preview if now.stages <= 1 else None
        now.listener(now.span[0] + done * (now.span[1] - now.span[0]), text, preview)


@contextmanager
def portion(start: float, end: float) -> Iterator[None]:
    """Let a block's progress from 0 to 1 fill only this part of its caller's."""
    span = _context.get().span
    if span is not None:
        width = span[1] - span[0]
        span = (span[0] + start * width, span[0] + end * width)
    with work_context(span=span):
        yield


def inside_a_stage() -> AbstractContextManager[None]:
    return work_context(stages=_context.get().stages + 1)


def threads() -> int:
    """How many cores the calling code may use: fewer inside a fan-out."""
    allowed = _context.get().threads or int(os.environ.get("DIMRED_THREADS", "0"))
    if allowed:
        return allowed
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fan_out(
    function: Callable[..., T],
    items: Sequence[Any],
    *shared: Any,
    text: str,
    preview: Callable[[dict[int, T]], Any] | None = None,
) -> list[T]:
    """Return `function(item, *shared)` for each item, on local threads or on a cluster.

    `function` must be importable. `preview` turns the outcomes so far into something to show.
    """
    spreader = _context.get().spreader or _spread_over_threads
    finished: dict[int, T] = {}
    progress(0, text)
    for position, outcome in spreader(function, items, *shared):
        finished[position] = outcome
        progress(len(finished) / len(items), text, preview(finished) if preview else None)
    return [finished[position] for position in range(len(items))]


def _spread_over_threads(
    function: Callable[..., T], items: Sequence[Any], *shared: Any
) -> Iterator[tuple[int, T]]:
    workers = max(1, min(threads(), len(items)))
    share = threads() // workers

    def run(item: Any) -> T:
        with work_context(span=None, threads=share):
            progress(0, "")
            return function(item, *shared)

    if workers == 1:
        yield from enumerate(map(run, items))
        return
    pool = ThreadPoolExecutor(workers)
    # BLAS would otherwise start a full set of threads for each of ours.
    with threadpool_limits(share, user_api="blas"):
        try:
            futures = {pool.submit(copy_context().run, run, x): i for i, x in enumerate(items)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(cancel_futures=True)

"""Progress, stopping and fan-out, for code that does not know who is running it."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import Any, Self, TypeVar

from dimred_core.blas import blas_limit

T = TypeVar("T")

Listener = Callable[[float | None, str, Any], None]
"""Takes the share done, what is being done and a preview. Raises `Cancelled` to stop the work."""

Outcomes = Generator[tuple[int, T], None, None]
"""Each item's position and outcome, in the order in which they finish."""

Spreader = Callable[..., Outcomes[Any]]
"""Takes a function, items and shared arguments."""

_Task = tuple[Callable[[Any], Any], int, Any, SimpleQueue[Any]]

_ROWS_WORTH_A_THREAD, _CELLS_WORTH_THREADS = 10_000, 500_000
_CELLS_IN_A_TASK = 200_000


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
    # Closed here, or the traceback of a stop would keep the threads and their limit alive.
    with closing(spreader(function, items, *shared)) as outcomes:
        for position, outcome in outcomes:
            finished[position] = outcome
            progress(len(finished) / len(items), text, preview(finished) if preview else None)
    return [finished[position] for position in range(len(items))]


def for_each(function: Callable[[Any], T], columns: Sequence[Any], rows: int, text: str) -> list[T]:
    """Fan out over the columns of a table, if it has enough `rows` to repay that."""
    if rows < _ROWS_WORTH_A_THREAD or rows * len(columns) < _CELLS_WORTH_THREADS:
        return _each(columns, function)
    step = max(1, _CELLS_IN_A_TASK // rows)
    runs = [columns[at : at + step] for at in range(0, len(columns), step)]
    # Sending a column to a cluster would take longer than the work.
    with work_context(spreader=None):
        return [outcome for run in fan_out(_each, runs, function, text=text) for outcome in run]


def _each(items: Sequence[Any], function: Callable[[Any], T]) -> list[T]:
    return [function(item) for item in items]


def _spread_over_threads(
    function: Callable[..., T], items: Sequence[Any], *shared: Any
) -> Outcomes[T]:
    count = max(1, min(threads(), len(items)))
    share = threads() // count

    def run(item: Any) -> T:
        with work_context(span=None, threads=share):
            progress(0, "")
            return function(item, *shared)

    # BLAS would otherwise start a full set of threads for each of ours.
    limit = blas_limit(share) if count > 1 else nullcontext()
    with limit, ThreadMap(count, caller_works=False) as spread:
        yield from spread(run, items)


class ThreadMap:
    """Maps functions over items on `count` threads, which last until the block ends.

    The caller is one of them, since waking a thread takes as long as a step of a small layout.
    One that must report each outcome at once sets `caller_works=False`.
    """

    def __init__(self, count: int, caller_works: bool = True) -> None:
        self._caller_works = caller_works or count == 1
        self._others = count - self._caller_works
        self._pool = ThreadPoolExecutor(count)  # which starts a thread only when it is needed
        self._waiting: deque[_Task] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.clear()
        self._pool.shutdown()

    def __call__(self, function: Callable[[Any], T], items: Sequence[Any]) -> Outcomes[T]:
        finished: SimpleQueue[Any] = SimpleQueue()
        self._waiting.extend((function, at, item, finished) for at, item in enumerate(items))
        # The first task is always the caller's, so its memory stays in one core's cache.
        own = self._take() if self._caller_works else None
        for _ in range(min(self._others, len(self._waiting))):
            self._pool.submit(copy_context().run, self._work)
        if own:
            self._run(*own)
        for _ in items:
            if self._caller_works and finished.empty() and (task := self._take()):
                self._run(*task)
            outcome = finished.get()
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome

    def in_order(self, function: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        outcomes = dict(self(function, items))
        return [outcomes[at] for at in range(len(items))]

    def _work(self) -> None:
        while task := self._take():
            self._run(*task)

    def _take(self) -> _Task | None:
        try:
            return self._waiting.popleft()
        except IndexError:
            return None

    def _run(
        self, function: Callable[[Any], Any], position: int, item: Any, finished: SimpleQueue[Any]
    ) -> None:
        try:
            finished.put((position, function(item)))
        except BaseException as error:
            self._waiting.clear()
            finished.put(error)


def thread_map(worthwhile: bool = True) -> ThreadMap:
    """On the cores that the caller may use. Tasks must not depend on who runs them."""
    return ThreadMap(threads() if worthwhile else 1)

"""Run slow work in a worker while the page shows its progress."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dimred_core.analyses.base import Runner, Task
from dimred_core.cache import STORE, call_key
from dimred_core.errors import DimredError
from dimred_core.workers.pool import Job
from pages._ui import server, session
from pages._ui.text import markdown_safe

T = TypeVar("T")

_SECONDS_BEFORE_PROGRESS_SHOWS = 0.1
_SECONDS_BETWEEN_FRAMES = 0.15
_ABSENT: Any = object()
# What was drawn under other settings is not shown while their successor is computed.
_BUSY = (
    '<span class="dimred-busy"></span>'
    '<style>[data-testid="stMain"] [data-stale="true"] { visibility: hidden; }</style>'
)
_ENDINGS = {
    "stopped": "Stopped. Your data and settings are as they were.",
    "crashed": "The worker process ended unexpectedly, perhaps for lack of memory. A new one has "
    "taken its place, and your data and settings are as they were.",
    "failed": "Dimred failed at this step, through no fault of yours. Your data and settings are "
    "as they were, and the server's log has the details.",
}


@dataclass(frozen=True)
class _Current:
    key: str
    job: Job
    page: str


class _NotReady(Exception):
    pass


@dataclass(frozen=True)
class _Preview:
    draw: Callable[[Any], None]
    delay: float


_preview: ContextVar[_Preview | None] = ContextVar("preview", default=None)
_only_looking = ContextVar("only looking", default=False)


def runner() -> Runner:
    """How this visitor's study gets its slow work done."""
    visitor = session.visitor()
    # The latest of each kind is held here too, since it may not fit in the shared cache.
    latest = session.scratch().setdefault("latest", {})

    def run(task: Task[T]) -> T:
        if task.is_light:
            return task.function(*task.args)
        key, kind = call_key(task.function, *task.args), task.function.__qualname__
        held_key, value = latest.get(kind, ("", None))
        value = value if held_key == key else STORE.get(key, _ABSENT)
        if _only_looking.get():
            if value is _ABSENT:
                raise _NotReady
            return value
        # A download is built after the page's script has ended.
        has_page = get_script_run_ctx(suppress_warning=True) is not None
        # One slot in every case, so that what follows keeps its place on the page.
        slot = st.empty() if has_page else None
        if value is _ABSENT:
            value = _watched(task, key, slot) if has_page else _unwatched(task, visitor)
            value = STORE.put(key, value)
        latest[kind] = (key, value)
        return value

    return run


def previewing(draw: Callable[[Any], None], delay: float = 0) -> AbstractContextManager[None]:
    """Within this, `draw` shows what the work has so far, in the place of the result.

    A `delay` in seconds spares quick work a preview that is slow to draw.
    """
    return _setting(_preview, _Preview(draw, delay))


def is_ready(part: Callable[[], object]) -> bool:
    """Whether a part of an outcome can be had without waiting."""
    try:
        with _setting(_only_looking, True):
            part()
    except _NotReady:
        return False
    return True


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def _watched(task: Task[T], key: str, slot: Any) -> T:
    """Asking for a job stops the one before."""
    if "umap" in task.methods:
        _await_umap(slot)
    job = _start_or_rejoin(key, task.function, task.args)
    _watch(job, key, slot, task.text, _preview.get())
    return _outcome(job)


def _unwatched(task: Task[T], visitor: str) -> T:
    job = server.POOL.submit(visitor, task.function, *task.args)
    job.finished.wait()
    if job.status != "done":
        raise DimredError(job.value if job.status == "refused" else _ENDINGS[job.status])
    return job.value


def _await_umap(slot: Any) -> None:
    """Wait for UMAP's first compile without taking up a worker."""
    ready = server.warming().umap_ready
    while not ready.wait(0.3):
        with slot.container():
            st.info(
                "UMAP is being compiled in the background. The first time on a computer this takes "
                "a minute or two. Every other method and page works meanwhile.",
                icon=":material/hourglass_top:",
            )
            st.html(_BUSY)
    slot.empty()


def stop() -> None:
    current = st.session_state.get("job")
    if current and not current.job.finished.is_set():
        server.POOL.stop(current.job)


def drop_unwanted() -> None:
    """A page that ends without the job that it started has moved on, to a cached result say."""
    current = st.session_state.get("job")
    if current and current.page == st.session_state["page"]:
        drop()


def drop() -> None:
    stop()
    st.session_state.pop("job", None)


def _start_or_rejoin(key: str, function: Callable[..., Any], args: tuple[Any, ...]) -> Job:
    current = st.session_state.get("job")
    if current is None or current.key != key:
        stop()
        job = server.POOL.submit(session.visitor(), function, *args)
        current = _Current(key, job, st.session_state["page"])
        st.session_state["job"] = current
    return current.job


def _watch(job: Job, key: str, slot: Any, text: str, preview: _Preview | None) -> None:
    if job.stop_wanted or job.finished.wait(_SECONDS_BEFORE_PROGRESS_SHOWS):
        return
    with slot.container():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.progress(0.0, text)
            st.button("Stop", key=f"stop-{key[:12]}", on_click=stop, icon=":material/stop:")
        st.html(_BUSY)
        stage = st.empty()
    shown, started = None, time.monotonic()
    while not job.finished.is_set():
        doing = "Waiting for a free worker" if job.status == "waiting" else job.text or text
        bar.progress(min(max(job.done, 0.0), 1.0), markdown_safe(doing))
        if preview and job.preview is not shown and time.monotonic() - started >= preview.delay:
            shown = job.preview
            with stage.container():
                preview.draw(shown)
        job.finished.wait(_SECONDS_BETWEEN_FRAMES)
    slot.empty()


def _outcome(job: Job) -> Any:
    if job.status == "refused":
        raise DimredError(job.value)
    if job.status != "done":
        st.warning(_ENDINGS["stopped" if job.stop_wanted else job.status])
        st.button("Run again", type="primary", on_click=lambda: st.session_state.pop("job", None))
        st.stop()
    st.session_state.pop("job", None)
    return job.value

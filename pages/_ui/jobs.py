"""Run slow work in a worker while the page shows its progress."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from dimred_core.cache import STORE, call_key
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method
from dimred_core.methods.result import Result
from dimred_core.parameters import Settings
from dimred_core.workers.pool import Job
from pages._ui import server, state
from pages._ui.text import markdown_safe

T = TypeVar("T")

_SECONDS_BEFORE_PROGRESS_SHOWS = 0.1
_SECONDS_BETWEEN_FRAMES = 0.15
_QUICK_CELLS = 400_000
_ABSENT: Any = object()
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


def run(
    function: Callable[..., T], *args: Any, text: str, preview: Callable[[Any], None] | None = None
) -> T:
    """Return `function(*args)` from the cache or a worker. Asking for it stops the job before.

    `preview` draws what the work has to show so far, in the place of the result.
    """
    key = call_key(function, *args)
    value = _cached(function, key)
    # One slot in every case, so that what follows keeps its place on the page.
    slot = st.empty()
    if value is _ABSENT:
        job = _start_or_rejoin(key, function, args)
        _watch(job, key, slot, text, preview)
        value = _outcome(job)
        STORE.put(key, value)
    # The latest of each kind is held here too, since it may not fit in the shared cache.
    state.scratch().setdefault("latest", {})[function.__qualname__] = (key, value)
    return value


def quick(function: Callable[..., T], prepared: Prepared, *args: Any, text: str) -> T:
    """For a cached stage on numpy alone. A small table is done here, while workers warm up."""
    if prepared.values.size <= _QUICK_CELLS:
        return function(prepared, *args)
    return run(function, prepared, *args, text=text)


def is_ready(function: Callable[..., Any], *args: Any) -> bool:
    return _cached(function, call_key(function, *args)) is not _ABSENT


def _cached(function: Callable[..., Any], key: str) -> Any:
    held_key, value = state.scratch().get("latest", {}).get(function.__qualname__, ("", None))
    return value if held_key == key else STORE.get(key, _ABSENT)


def fit(
    prepared: Prepared,
    method: str,
    settings: Settings,
    preview: Callable[[Any], None] | None = None,
) -> Result:
    """Fit a method, and remember it as one that the saved project should hold."""
    if method == "umap":
        await_umap()
    elif method == "pca" and getattr(settings, "rotation", "") == "none":
        quick(fit_method, prepared, method, settings, text="Fitting")
    result = run(fit_method, prepared, method, settings, text="Fitting", preview=preview)
    if state.recipe().methods[:1] != (method,):
        state.update(recipe=state.recipe().using(method))
    return result


def await_umap() -> None:
    """Wait for UMAP's first compile without taking up a worker."""
    ready, slot = server.warming().umap_ready, st.empty()
    while not ready.wait(0.3):
        with slot.container():
            st.info(
                "UMAP is being compiled in the background. The first time on a computer this takes "
                "a minute or two. Every other method and page works meanwhile.",
                icon=":material/hourglass_top:",
            )
            st.html('<span class="dimred-busy"></span>')
    slot.empty()


def stop() -> None:
    current = st.session_state.get("job")
    if current and not current.job.finished.is_set():
        server.POOL.stop(current.job)


def drop_unwanted() -> None:
    """A page that ends without the job that it started has moved on, to a cached result say."""
    current = st.session_state.get("job")
    if current and current.page == st.session_state["page"]:
        stop()
        del st.session_state["job"]


def _start_or_rejoin(key: str, function: Callable[..., Any], args: tuple[Any, ...]) -> Job:
    current = st.session_state.get("job")
    if current is None or current.key != key:
        stop()
        job = server.POOL.submit(state.visitor(), function, *args)
        current = _Current(key, job, st.session_state["page"])
        st.session_state["job"] = current
    return current.job


def _watch(job: Job, key: str, slot: Any, text: str, preview: Callable[[Any], None] | None) -> None:
    if job.stop_wanted or job.finished.wait(_SECONDS_BEFORE_PROGRESS_SHOWS):
        return
    with slot.container():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.progress(0.0, text)
            st.button("Stop", key=f"stop-{key[:12]}", on_click=stop, icon=":material/stop:")
        st.html('<span class="dimred-busy"></span>')
        stage = st.empty()
    shown = None
    while not job.finished.is_set():
        doing = "Waiting for a free worker" if job.status == "waiting" else job.text or text
        bar.progress(min(max(job.done, 0.0), 1.0), markdown_safe(doing))
        if preview and job.preview is not shown:
            shown = job.preview
            with stage.container():
                preview(shown)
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

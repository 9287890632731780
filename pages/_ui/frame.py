"""The corner of every page: undo, redo and presenting, and the script that keeps tabs in step."""

import time
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pages._ui import plot, state

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def draw() -> None:
    _keep_presenting_in_the_address()
    if state.presenting():
        st.html(Path(__file__).with_name("presenting.css"))
    with st.container(key="frame", horizontal=True, vertical_alignment="center", gap=None):
        plot.preload()
        _keep_in_step()
        if state.is_open():
            if not state.presenting():
                _history_button("Undo", state.undo, state.desk().can_undo)
                _history_button("Redo", state.redo, state.desk().can_redo)
            st.toggle("Present", key="presenting", help="Hide the controls and the detail.")
        # The run's time lets a script that drives the app tell when its action has taken effect.
        mode = "dimred-presenting" if state.presenting() else ""
        st.html(f'<span class="{mode}" data-run="{time.time():.4f}"></span>')


def undo_button() -> None:
    """Beside a refusal, which the latest change has most likely caused."""
    if state.is_open() and state.desk().can_undo:
        st.button("Undo the last change", on_click=state.undo, type="primary")


def _keep_presenting_in_the_address() -> None:
    """So that it survives a reload."""
    st.session_state.setdefault("presenting", "present" in st.query_params)
    if state.presenting() and "present" not in st.query_params:
        st.query_params["present"] = "1"
    elif not state.presenting() and "present" in st.query_params:
        del st.query_params["present"]


def _history_button(label: str, step: Callable[[], None], is_possible: bool) -> None:
    st.button(
        label,
        key=label.lower(),
        on_click=step,
        disabled=not is_possible,
        help=f"{label} the last change",
        icon=f":material/{label.lower()}:",
        type="tertiary",
    )


def _keep_in_step() -> None:
    data = {
        "project": state.project_id(),
        "revision": state.desk().revision if state.is_open() else 0,
        "forgot": st.session_state.get("forgot", ""),
    }
    component = st.components.v2.component("dimred_frame", js=_SCRIPT, isolate_styles=False)
    component(key="in-step", data=data, on_refresh_change=lambda: None)

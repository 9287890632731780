"""Bring data in: an upload, a sample, or a recent project."""

from dataclasses import replace

import streamlit as st

from dimred_core.data.loading import Reading
from dimred_core.data.reading.matrices import AmbiguousMatrix
from dimred_core.data.samples import SAMPLES
from dimred_core.errors import DimredError
from dimred_core.project.autosave import KEEP_DAYS
from dimred_core.project.opening import project_from_sample, project_from_upload
from pages._ui import controls, show, state
from pages._ui.text import markdown_safe

_MOST_RECENT = 4


def upload_box(label: str) -> None:
    controls.upload_box(label, "upload", _take_upload)


def _take_upload(name: str, content: bytes) -> None:
    try:
        new = project_from_upload(name, content)
    except DimredError as error:
        st.session_state["unread"] = (name, None, error)
        return
    if state.is_open() and not state.has_data() and not name.lower().endswith(".dimred"):
        new = replace(state.project(), source=new.source, data_name=new.data_name, findings=())
    state.try_to_open(new)


def unread_file() -> None:
    """Say why the last file was refused, and let the user say how to read it."""
    if "unread" not in st.session_state:
        return
    name, pending, error = st.session_state["unread"]

    def retry(**values: object) -> None:
        state.try_to_open(replace(pending, recipe=pending.recipe.choose("reading", **values)))

    if isinstance(error, AmbiguousMatrix):
        st.info(markdown_safe(f"{name} is a matrix of pairs. What does a larger number mean?"))
        with st.container(horizontal=True):
            st.button("More alike", on_click=retry, kwargs={"input": "similarity"}, type="primary")
            st.button("More different", on_click=retry, kwargs={"input": "dissimilarity"})
        return
    kept = " The open project is as it was." if state.is_open() else ""
    st.error(markdown_safe(f"{error}{kept}"), title=markdown_safe(f"{name} was not opened"))
    if pending is None:
        return
    with st.expander("Say how to read it"), st.grid(min_column_width=200):
        for field in Reading.parameters():
            controls.control("unread", pending.recipe.reading, field, retry)


def samples() -> None:
    with st.grid(3, min_column_width=220):
        for sample in SAMPLES:
            with st.container(border=True, height="stretch", gap="xsmall"):
                st.button(
                    sample.name,
                    key=f"sample-{sample.name}",
                    type="primary" if sample is SAMPLES[0] else "secondary",
                    on_click=state.try_to_open,
                    args=(project_from_sample(sample.name),),
                )
                show.caption(
                    f"{sample.teaches} {'Synthetic' if sample.synthetic else 'Real'} data."
                )


def recent_projects() -> None:
    others = {i: name for i, name in state.shelf().recent().items() if i != state.project_id()}
    if others:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text("Go back to")
            for saved_id, name in list(others.items())[:_MOST_RECENT]:
                label = markdown_safe(name)
                st.button(label, key=f"recent-{saved_id}", on_click=state.reopen, args=(saved_id,))


def forget_button() -> None:
    show.caption(
        f"Your work is kept on the computer that runs Dimred for {KEEP_DAYS:g} days after its last "
        "change, for this browser only."
    )
    with st.popover("Forget this data", icon=":material/delete:"):
        st.text("This removes the data, settings, names and notes. It cannot be undone.")
        st.button("Forget it", type="primary", on_click=state.forget)

"""Bring data in: an upload, a sample, or a recent project."""

from dataclasses import replace

import streamlit as st

from dimred_core.data.loading import Reading
from dimred_core.data.reading.matrices import AmbiguousMatrix
from dimred_core.data.samples import SAMPLES
from dimred_core.errors import DimredError
from dimred_core.notes import counted
from dimred_core.project.autosave import KEEP_DAYS
from dimred_core.project.opening import (
    is_its_data,
    is_project_name,
    on_other_data,
    project_from,
    with_its_data,
)
from dimred_core.project.source import Source
from pages._ui import controls, show, state
from pages._ui.text import markdown_safe


def upload_box(label: str) -> None:
    controls.upload_box(label, "upload", _take_upload)


def _take_upload(name: str, content: bytes) -> None:
    source = Source(name, content)
    try:
        if not state.is_open() or state.has_data() or is_project_name(name):
            state.try_to_open(project_from(source))
        elif is_its_data(state.project(), source):
            state.try_to_open(with_its_data(state.project(), source))
        else:
            st.session_state["other data"] = source
    except DimredError as error:
        st.session_state["unread"] = (name, None, error)


def other_data() -> None:
    """Ask what to do with a file that is not the one that the project was made from."""
    if (source := st.session_state.get("other data")) is None:
        return
    project = state.project()
    st.warning(
        markdown_safe(
            f"{source.name} is not the data that this project was made from. Its settings, names "
            "and notes can be used on it, without the pinned charts and the edits to single rows."
        ),
        icon=":material/warning:",
    )
    with st.container(horizontal=True):
        ways = {
            "Use the recipe on this file": on_other_data(project, source),
            "Start afresh with it": project_from(source),
        }
        for label, new in ways.items():
            st.button(label, on_click=state.try_to_open, args=(new,))


def unread_file() -> None:
    """Say why the last file was refused, and let the user say how to read it."""
    if "unread" not in st.session_state:
        return
    name, pending, error = st.session_state["unread"]

    def retry(**values: object) -> None:
        try:
            state.try_to_open(replace(pending, recipe=pending.recipe.choose(Reading, **values)))
        except DimredError as refusal:
            st.session_state["unread"] = (name, pending, refusal)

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
            controls.control("unread", pending.recipe[Reading], field, retry)


def samples() -> None:
    with st.grid(3, min_column_width=220):
        for sample in SAMPLES:
            with st.container(border=True, height="stretch", gap="xsmall"):
                st.button(
                    sample.name,
                    key=f"sample-{sample.name}",
                    type="primary" if sample is SAMPLES[0] else "secondary",
                    on_click=state.try_to_open,
                    args=(project_from(Source(sample.name)),),
                )
                show.caption(
                    f"{sample.teaches} {'Synthetic' if sample.synthetic else 'Real'} data."
                )


def recent_projects() -> None:
    if not (recent := state.shelf().recent()):
        return
    st.subheader("Go back to", anchor=False)
    with st.grid(3, min_column_width=220):
        for saved in recent:
            with st.container(border=True, height="stretch", gap="xsmall"):
                st.button(
                    markdown_safe(saved.choices.data_name),
                    key=f"recent-{saved.project_id}",
                    on_click=state.reopen,
                    args=(saved.project_id,),
                )
                show.caption(saved.description)


def forget_button() -> None:
    show.caption(
        f"Your work is kept on the computer that runs Dimred for {KEEP_DAYS:g} days after its last "
        "change, for this browser only."
    )
    with st.popover("Forget this data", icon=":material/delete:"):
        copies = len(state.shelf().copies_of(state.project_id()))
        too = f", and {counted(copies, 'other project')} of the same file" * bool(copies)
        st.text(f"This removes the data, settings, names and notes{too}. It cannot be undone.")
        st.button("Forget it", type="primary", on_click=state.forget)

"""What surrounds every page: the look, the open project, presenting, and errors."""

import logging
from pathlib import Path
from typing import Any

import streamlit as st

from dimred_core.errors import DimredError
from pages._ui import frame, jobs, show, state
from pages._ui.text import markdown_safe

_HERE = Path(__file__).parent
_WORK_WITHOUT_DATA = ("Overview", "Predict")


def run(page: Any) -> None:
    st.set_page_config(
        page_title=f"{page.title} · Dimred",
        page_icon=str(_HERE / "icon.svg"),
        layout="wide",
        initial_sidebar_state=264,
    )
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"))
    st.html(_HERE / "style.css")
    st.html(_HERE / "map.css")  # on every page, or each visit would restyle them all
    st.session_state["page"] = page.title
    try:
        state.begin_run()
        frame.draw()
        _say_what_happened()
        _require_data(page.title)
        page.run()
        jobs.drop_unwanted()
    except DimredError as error:
        st.warning(markdown_safe(error), icon=":material/warning:")
        frame.undo_button()
        if page.title != "Data" and _is_unprepared():
            show.link("Data", "Check the columns and their preparation")
    except Exception:
        logging.exception("A page failed")
        st.container(key="failure").error(
            "Dimred could not draw this page, through no fault of yours. Your data and settings "
            "are as they were, and the server's log has the details."
        )


def _say_what_happened() -> None:
    with st.container(key="happened"):
        if complaint := st.session_state.pop("complaint", None):
            st.error(markdown_safe(complaint), icon=":material/error:")
        if notice := st.session_state.pop("notice", None):
            st.info(notice, icon=":material/info:")
        if state.is_open() and (trouble := state.desk().trouble):
            st.warning(
                markdown_safe(
                    f"Your work is not being saved ({trouble}). Download the project from the "
                    "Report page before you leave, or set DIMRED_STATE_DIR to a folder that can "
                    "be written."
                ),
                icon=":material/warning:",
            )


def _is_unprepared() -> bool:
    """Whether the fault is one that the Data page can mend."""
    try:
        return state.has_data() and not state.study().prepared()
    except DimredError:
        return True


def _require_data(title: str) -> None:
    if title == "Overview" or state.has_data():
        return
    if not state.is_open():
        show.not_applicable(
            "There is no data yet. Open a file, or try a sample with one click.",
            "Overview",
            "Open a file or a sample",
        )
    if title not in _WORK_WITHOUT_DATA:
        show.not_applicable(
            "This project was saved without its data, which this page needs.",
            "Overview",
            "Add the data, or see what was saved",
        )

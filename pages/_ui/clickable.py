"""Markup with buttons in it, for lists that would be slow as so many of Streamlit's own."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def draw(markup: str, key: str, on_click: Callable[[str], None]) -> None:
    """`on_click` gets the `data-action` of what was clicked. Users' text must be escaped."""
    widget = f"clickable-{key}"

    def clicked() -> None:
        if action := st.session_state[widget].get("click"):
            on_click(action)

    component = st.components.v2.component("dimred_clickable", js=_SCRIPT, isolate_styles=False)
    component(key=widget, data={"markup": markup, "name": key}, on_click_change=clicked)

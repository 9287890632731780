"""The Map page's controls."""

from functools import partial

import streamlit as st

from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.findings import first_look_sentence
from dimred_core.analyses.maps.guide import guide_for
from dimred_core.analyses.maps.settings import MapChoices
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.registry import find_method, methods_taking
from pages._map.pictures import BY_FIDELITY, BY_GROUP
from pages._ui import controls, show, state

_FOR_ROWS_ONLY = ("metric", "landmarks")


def draw(mapped: Map) -> tuple[str, bool]:
    """Returns what to colour by, and whether to show the noise twin."""
    prepared, method = mapped.prepared, find_method(mapped.method)
    kind = input_kind(prepared)
    controls.choice(
        MapChoices, "map_method", method.name, methods_taking(kind), help=method.purpose
    )
    _guide(kind)
    if prepared.matrix:
        own = [name for name in method.settings.parameters() if name not in _FOR_ROWS_ONLY]
        controls.form(method.settings, own)
        return "", False
    color = controls.color_by("map", prepared, [BY_GROUP, BY_FIDELITY])
    controls.scaling()
    controls.form(method.settings)
    if method.varies_by_seed or mapped.choices.seeds == 1:
        controls.form(MapChoices, ["seeds"])
    if mapped.is_large:
        controls.form(MapChoices, ["all_rows"])
    about = "Show the same method on a copy that has no groups."
    return color, controls.switch("map.twin", "Noise twin", True, help=about)


def first_look_notice(mapped: Map) -> None:
    if mapped.is_first_look and not state.presenting():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(first_look_sentence(mapped.prepared))
            st.button("Map all rows", on_click=lambda: state.choose(MapChoices, all_rows=True))


def _guide(kind: str) -> None:
    with st.popover("Which method?", type="tertiary", icon=":material/help:"):
        for at, entry in enumerate(guide_for(kind)):
            with st.container(gap=None):
                follow = partial(controls.map_with, entry.method, entry.settings)
                st.button(f"**{entry.question}**", f"guide-{at}", on_click=follow, type="tertiary")
                show.caption(entry.reason)

"""The Map page's controls."""

from functools import partial

import streamlit as st

from dimred_core.analyses.maps.findings import first_look_sentence
from dimred_core.analyses.maps.guide import GuideEntry, guide_for
from dimred_core.data.prepare import Prepared
from dimred_core.methods.base import Method
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.registry import methods_taking
from dimred_core.project.recipe import FIRST_LOOK_ABOVE, MapChoices
from pages._map.view import BY_FIDELITY, BY_GROUP
from pages._ui import controls, show, state

_FOR_ROWS_ONLY = ("metric", "landmarks")


def draw(prepared: Prepared, method: Method) -> tuple[str, bool]:
    """Returns what to colour by, and whether to show the noise twin."""
    kind = input_kind(prepared)
    titles = methods_taking(kind)
    controls.pick(
        "map",
        "method",
        "Method",
        list(titles),
        default=method.name,
        format_func=titles.get,
        help=method.purpose,
    )
    _guide(kind)
    if prepared.matrix:
        own = [name for name in method.settings.parameters() if name not in _FOR_ROWS_ONLY]
        controls.form(method.name, method.settings, own)
        return "", False

    color = controls.color_by("map", prepared, [BY_GROUP, BY_FIDELITY])
    controls.scaling()
    controls.form(method.name, method.settings)
    if method.varies_by_seed:
        controls.form("map", MapChoices, ["seeds"])
    if len(prepared.table.frame) > FIRST_LOOK_ABOVE:
        controls.form("map", MapChoices, ["all_rows"])
    return color, controls.form("map", MapChoices, ["twin"]).twin


def first_look_notice(prepared: Prepared) -> None:
    is_sampled = prepared.preparation.sample != state.recipe().preparation.sample
    if is_sampled and not state.presenting():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(first_look_sentence(prepared))
            st.button("Map all rows", on_click=lambda: state.choose("map", all_rows=True))


def _guide(kind: str) -> None:
    with st.popover("Which method?", type="tertiary", icon=":material/help:"):
        for at, entry in enumerate(guide_for(kind)):
            with st.container(gap=None):
                follow = partial(_follow, entry)
                st.button(f"**{entry.question}**", f"guide-{at}", on_click=follow, type="tertiary")
                show.caption(entry.reason)


def _follow(entry: GuideEntry) -> None:
    state.choose("map", method=entry.method)
    state.choose(entry.method, **entry.settings)

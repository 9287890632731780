"""The Map page's controls."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.maps.findings import first_look_sentence
from dimred_core.analyses.maps.guide import guide_for
from dimred_core.analyses.maps.settings import MapChoices
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.mds import FOR_ROWS_ONLY
from dimred_core.methods.registry import find_method, methods_taking
from dimred_core.study import Study
from pages._map.pictures import Found
from pages._ui import controls, jobs, show, state

_MOST_PATHS_UNASKED = 30


@dataclass(frozen=True)
class Chosen:
    ceilings: dict[str, float]  # at which sliders were drawn to end
    color: str | Found = ""
    has_twin: bool = False
    has_paths: bool = False


def draw(mapped: Map) -> Chosen:
    prepared, method = mapped.prepared, find_method(mapped.method)
    kind = input_kind(prepared)
    controls.choice(
        MapChoices, "map_method", method.name, methods_taking(kind), help=method.purpose
    )
    _guide(kind)
    most = mapped.ceilings | (mapped.lowered if jobs.is_ready(lambda: mapped.result) else {})
    if prepared.matrix:
        own = [name for name in method.settings.parameters() if name not in FOR_ROWS_ONLY]
        controls.form(method.settings, own, most=most)
        return Chosen(most)
    dependence = mapped.study.kind.dependence
    one_series = "" if dependence.unit else dependence.time or ""
    color = controls.color_by("map", prepared, list(Found), one_series)
    controls.scaling()
    controls.form(method.settings, most=most)
    if method.varies_by_seed or mapped.choices.seeds == 1:
        controls.form(MapChoices, ["seeds"])
    if mapped.is_large:
        controls.form(MapChoices, ["all_rows"])
    about = "Show the same method on a copy that has no groups."
    has_twin = controls.switch("map.twin", "Noise twin", True, help=about)
    has_paths = False
    if dependence.time:
        about = "Join the rows in their order in time."
        is_legible = dependence.unit_count <= _MOST_PATHS_UNASKED
        has_paths = controls.switch("map.path", "Path in time", is_legible, help=about)
    return Chosen(most, color, has_twin, has_paths)


def first_look_notice(mapped: Map) -> None:
    if mapped.leaves_rows_out and not state.presenting():
        sampled = first_look_sentence(mapped.prepared, mapped.every_prepared)
        show.caption(f"{sampled} The others are placed among them.")
        st.button("Map all rows", on_click=lambda: state.choose(MapChoices, all_rows=True))


def cross_table_notice(study: Study) -> None:
    counts = study.correspondence
    if counts.is_usual and counts.is_crossed and not state.presenting():
        show.link("Components", "This is a cross-table: see its rows and columns on one map")


def _guide(kind: str) -> None:
    with st.popover("Which method?", type="tertiary", icon=":material/help:"):
        for at, entry in enumerate(guide_for(kind)):
            with st.container(gap=None):
                follow = partial(controls.map_with, entry.method, entry.settings)
                label = f"**{entry.question}** Use {entry.method_title}"
                st.button(label, f"guide-{at}", on_click=follow, type="tertiary")
                show.caption(entry.reason)

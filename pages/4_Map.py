"""Map: what does the data look like, under several seeds? What are these rows?"""

import streamlit as st

from dimred_core.analyses.groups import judge_groups
from dimred_core.analyses.groups.findings import groups_finding
from dimred_core.analyses.maps.fidelity import measure_fidelity
from dimred_core.analyses.maps.findings import fidelity_finding, fidelity_notes
from dimred_core.analyses.maps.seeds import across_seeds
from dimred_core.figures.perceptual_map import point_names
from dimred_core.methods.examination import examine
from dimred_core.methods.registry import find_method
from pages._map import beside, pictures, sidebar, tabs
from pages._map.view import View
from pages._ui import jobs, show, state

prepared, method, settings, seeds = state.map_setup()
with st.sidebar:
    color, wants_twin = sidebar.draw(prepared, find_method(method))
show.heading("What does the data look like?", prepared)
lead = st.empty()
sidebar.first_look_notice(prepared)

has_twin = wants_twin and not state.presenting()
# Names beside points need the width, so the twin then goes under the scores.
widths = (
    [1] if prepared.matrix else [44, 25, 31] if has_twin and not point_names(prepared) else [70, 30]
)
columns = st.columns(widths, gap="medium")
with columns[0]:
    stage = st.empty()
    with stage.container():
        result = jobs.fit(prepared, method, settings, preview=pictures.settling(method))
view = View(prepared, result, color)
question = (prepared, method, settings, seeds)
is_judged = not prepared.matrix and (seeds > 1 or not find_method(method).varies_by_seed)
if is_judged and not jobs.is_ready(judge_groups, *question):
    with stage.container():
        pictures.main(view, key="map:unjudged")

checking, below = st.container(), st.empty()
with checking:
    view.fidelity = jobs.run(measure_fidelity, prepared, result, text="Checking the picture")
    examination = jobs.run(examine, prepared, result, text="Checking the fit")
with columns[-1]:
    summary = st.empty()
if is_judged:
    with summary:
        beside.scores(view)
    with lead.container():
        if seeds > 1:
            panels = pictures.arriving(below, seeds)
            view.runs = jobs.run(across_seeds, *question, text="Trying other seeds", preview=panels)
        view.groups = jobs.run(judge_groups, *question, text="Judging the groups")

verdict = view.groups and groups_finding(view.groups)
with lead:
    if (
        first := examination.finding
        or verdict
        or (view.fidelity and fidelity_finding(view.fidelity))
    ):
        show.finding(first)
with stage.container():
    pictures.main(view, key="map")
with summary:
    beside.scores(view)
with below.container():
    if verdict and examination.finding:
        show.finding(verdict, lead=False)
    beside.selected_rows(view)
    pictures.seeds(view)

bodies = tabs.available(view, examination)
if tab := show.tabs("map", list(bodies)):
    bodies[tab](view)
measured = fidelity_notes(view.fidelity) if view.fidelity else ()
show.notes((*result.notes, *measured, *(view.groups.notes if view.groups else ())))
if prepared.matrix:
    show.next_step("Report", "hand it over")
else:
    show.next_step("Groups", "what sets the groups apart")
if has_twin:
    with columns[1]:
        pictures.twin(view)

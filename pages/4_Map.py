"""Map: what does the data look like, under several seeds? What are these rows?"""

import streamlit as st

from dimred_core.figures.perceptual_map import point_names
from pages._map import beside, pictures, sidebar, tabs
from pages._ui import jobs, show, state

study = state.study()
mapped, groups = study.map, study.groups
prepared = mapped.prepared
with st.sidebar:
    color, wants_twin = sidebar.draw(mapped)

show.heading("What does the data look like?", prepared)
lead = st.empty()
sidebar.first_look_notice(mapped)
has_twin = wants_twin and not state.presenting()
# Names beside points need the width, so the twin then goes under the scores.
widths = (
    [1] if prepared.matrix else [44, 25, 31] if has_twin and not point_names(prepared) else [70, 30]
)
columns = st.columns(widths, gap="medium")
with columns[0]:
    stage = st.empty()
    with stage.container(), jobs.previewing(pictures.settling(mapped.method)):
        result = mapped.result

is_judged = not groups.obstacle
if is_judged and not jobs.is_ready(lambda: (groups.judged, mapped.seeds)):
    with stage.container():
        pictures.main(mapped, color, key="map:unjudged", can_wait=False)

checking, below = st.container(), st.empty()
with checking:
    fidelity, examination = mapped.fidelity, mapped.examination
with columns[-1]:
    summary = st.empty()
runs, verdicts = None, []
if is_judged:
    with summary:
        beside.scores(mapped, None)
    with lead.container():
        with jobs.previewing(pictures.arriving(below, mapped.seed_count)):
            runs = mapped.seeds
        verdicts = [groups.findings[0]]

findings = [*filter(None, [examination.finding]), *verdicts] or mapped.findings
if findings:
    with lead:
        show.finding(findings[0])
with stage.container():
    pictures.main(mapped, color, key="map")
with summary:
    beside.scores(mapped, runs)
with below.container():
    for finding in findings[1:]:
        show.finding(finding, lead=False)
    beside.selected_rows(groups)
    pictures.seeds(mapped, runs, color)

bodies = tabs.available(study, color)
if tab := show.tabs("map", list(bodies)):
    bodies[tab]()
show.notes((*mapped.notes, *(groups.notes if is_judged else ())))
if prepared.matrix:
    show.next_step("Report", "hand it over")
else:
    show.next_step("Groups", "what sets the groups apart")

if has_twin:
    with columns[1]:
        pictures.twin(mapped)

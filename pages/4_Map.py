"""Map: what does the data look like, under several seeds? What are these rows?"""

import streamlit as st

from dimred_core.analyses.maps.figures import Look
from dimred_core.notes import Finding
from pages._map import beside, companions, drill, pictures, sidebar, tabs
from pages._ui import jobs, key, show, state

top = st.container()
with st.container(horizontal=True, vertical_alignment="center", key="map-notices"):
    drill.way_back()  # before any work, since the chosen rows may be refused
    study = drill.study()
    state.narrow_to(study)
    mapped, groups = study.map, study.groups
    prepared, is_judged = mapped.prepared, not groups.obstacle
    sidebar.first_look_notice(mapped)
    sidebar.cross_table_notice(study)
with top:
    show.heading("What does the data look like?", prepared)
with st.sidebar:
    chosen = sidebar.draw(mapped)

lead = st.empty()
has_rows = not prepared.matrix
left, *right = st.columns(2 if has_rows else 1, gap="small")
side = right[0].container(key="map-side") if has_rows else left  # It sets the map's width.
stage, under = left.container(key="map-stage").empty(), left.empty()
with stage.container(), jobs.previewing(pictures.settling(mapped.method)):
    result = mapped.result
if any(chosen.ceilings.get(name) != used for name, used in mapped.lowered.items()):
    st.rerun()  # so that the sliders show what was used

enlarged = companions.enlarged(mapped, chosen.has_twin)
if not jobs.is_ready(lambda: mapped.rows) and not enlarged:
    with stage.container():
        pictures.main(mapped, mapped.unjudged_rows, Look(), "map:unjudged")
with lead.container():
    rows = mapped.rows
if is_whole := jobs.is_ready(lambda: mapped.every_row):
    rows = mapped.every_row


def found() -> tuple[Finding, ...]:
    verdicts = groups.findings[:1] if is_judged else ()
    # Its scores stand beside the map, so they lead only where nothing else does.
    return (*filter(None, [mapped.examination.finding]), *verdicts) or mapped.findings


def say_the_first() -> None:
    with lead.container():
        first = found()[:1]
    for finding in first:
        with lead:
            show.finding(finding)


if is_said := jobs.is_ready(found):
    say_the_first()

look = pictures.look_at(mapped, rows, chosen.color, chosen.has_paths)
# The companions are of the rows that made the map, where a first look has placed others too.
own_look = look if rows is mapped.rows else pictures.look_at(mapped, mapped.rows, chosen.color)
with stage.container():
    if enlarged:
        companions.in_full(enlarged, mapped, own_look)
    else:
        pictures.main(mapped, rows, look, "map")
if not is_said:  # The map does not wait for its scores.
    say_the_first()

if has_rows:
    marks = rows.marks if look.coloring is rows.by_group else ()
    with side:
        beside.search(mapped)
        with st.container():
            if look.selected is None:
                key.draw(rows.prepared, look.coloring, "map", marks=marks)
            else:
                beside.selected_rows(mapped, rows, look.selected, look.coloring)
        with st.container(key="companions" if look.selected is None else "companions-in-a-line"):
            small = {
                name: st.container(key=f"small-{name}") for name in ("twin", "seeds", "scores")
            }
    if look.selected is not None and not marks:
        with under:
            key.draw(rows.prepared, look.coloring, "under", in_a_line=True)
    with small["scores"]:
        companions.scores(mapped)
    with small["seeds"], jobs.previewing(companions.arriving(own_look)):
        if runs := mapped.seeds:
            companions.seeds(runs, own_look)

for finding in found()[1:]:
    show.finding(finding, lead=False)
bodies = tabs.available(study, chosen.color, rows, look.selected)
if tab := show.tabs("map", list(bodies)):
    bodies[tab]()
show.notes((*mapped.notes, *(groups.notes if is_judged else ())))
if has_rows:
    show.next_step("Groups", "what sets the groups apart")
else:
    show.next_step("Report", "hand it over")

if chosen.has_twin:
    with small["twin"]:
        companions.twin(mapped)
if not is_whole:
    with left:
        rows = mapped.every_row
    st.rerun()

"""Groups: which are real, what sets them apart, and which labels look wrong?"""

import streamlit as st

from dimred_core.analyses.groups.figures import groups_chart
from dimred_core.analyses.groups.findings import BRIEF_COLUMNS, verdict_table
from dimred_core.analyses.maps.settings import MapChoices
from dimred_core.methods.registry import find_method
from pages._groups import one_group, tabs
from pages._ui import controls, show, state

study = state.study()
groups, mapped = study.groups, study.map
show.heading("Which groups are real, and what sets them apart?", groups.prepared)
if not study.table.matrix:
    with st.sidebar:
        title = find_method(mapped.method).title
        show.caption(f"These are the groups in the Map page's {title} map.")
        show.link("Map", "Change the method")
        controls.scaling()
        controls.form(MapChoices, ["seeds", "all_rows"] if mapped.is_large else ["seeds"])
if groups.obstacle:
    show.not_applicable(groups.obstacle, "Map", "See the map")

result, judged = mapped.result, groups.judged
show.finding(groups.findings[0])
chart = groups_chart(groups.prepared, result, groups.coloring())
if judged.groups:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show.chart(chart, "groups-map")
    with right:
        brief = ["No.", *BRIEF_COLUMNS]
        show.table(verdict_table(judged, groups.names), "verdicts", column_order=brief)
    one_group.describe(groups)
else:
    show.chart(chart, "groups-map")

bodies = tabs.available(groups)
if tab := show.tabs("groups", list(bodies)):
    bodies[tab](groups)
show.notes((*result.notes, *groups.notes))
show.next_step("Predict", "see whether reducing helps a model")

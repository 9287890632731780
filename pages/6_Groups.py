"""Groups: who are they, how firm is each border, and which labels look wrong?"""

import streamlit as st

from dimred_core.analyses.groups.figures import groups_chart
from dimred_core.analyses.groups.findings import BRIEF_COLUMNS, verdict_table
from dimred_core.analyses.maps.settings import MapChoices
from dimred_core.data.features import is_about_text
from pages._groups import editing, markers, one_group, tabs
from pages._ui import controls, show, state

study = state.study()
groups, mapped = study.groups, study.map
show.heading("Who are the groups, and how firm is each?", groups.prepared)
if not study.own_table.matrix:
    with st.sidebar:
        editing.sidebar(groups.choices)
        controls.scaling()
        controls.form(MapChoices, ["all_rows"] if mapped.is_large else [])
if groups.obstacle:
    show.not_applicable(groups.obstacle, "Map", "See the map")

result, judged = mapped.result, groups.judged
show.finding(groups.findings[0])
chart = groups_chart(groups.prepared, result, groups.coloring())
if judged.groups:
    left, right = st.columns([1, 2], gap="medium")
    with left:
        show.chart(chart, "groups-map")
    with right:
        widths = zip(["No.", *BRIEF_COLUMNS], (40, 260, 95, 60, 80, 90), strict=True)
        brief = {name: st.column_config.Column(width=pixels) for name, pixels in widths}
        verdicts = verdict_table(judged, groups.names)
        if "Weighted share" in verdicts:
            brief["Group"] = st.column_config.Column(width=160)
            brief["Weighted share"] = st.column_config.Column(width=110)
        show.table(
            verdicts, "verdicts", column_order=list(brief), column_config=brief, placeholder=""
        )
    if is_about_text(groups.prepared):
        markers.table(groups)
    else:
        tabs.portraits(groups)
    one_group.describe(groups)
else:
    show.chart(chart, "groups-map")

bodies = tabs.available(groups)
if tab := show.tabs("groups", list(bodies)):
    bodies[tab](groups)
show.notes((*result.notes, *groups.notes))
show.next_step("Predict", "see whether reducing helps a model")

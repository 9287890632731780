"""Groups: which are real, what sets them apart, and which labels look wrong?"""

import streamlit as st

from dimred_core.analyses.groups import judge_groups
from dimred_core.analyses.groups.figures import group_coloring, groups_chart
from dimred_core.analyses.groups.findings import BRIEF_COLUMNS, groups_finding, verdict_table
from dimred_core.analyses.names import group_signatures
from dimred_core.methods.registry import find_method
from dimred_core.project.recipe import FIRST_LOOK_ABOVE, MapChoices
from pages._groups import one_group, tabs
from pages._groups.view import View
from pages._ui import controls, jobs, show, state

prepared, method, settings, seeds = state.map_setup()
show.heading("Which groups are real, and what sets them apart?", prepared)
if prepared.matrix:
    show.not_applicable(
        f"Groups are checked against the original rows, and a {prepared.matrix} matrix has none.",
        "Map",
        "See the items on a map",
    )
title = find_method(method).title
with st.sidebar:
    show.caption(f"These are the groups in the Map page's {title} map.")
    show.link("Map", "Change the method")
    controls.scaling()
    is_large = len(prepared.table.frame) > FIRST_LOOK_ABOVE
    controls.form("map", MapChoices, ["seeds", "all_rows"] if is_large else ["seeds"])

result = jobs.fit(prepared, method, settings)
groups = jobs.run(judge_groups, prepared, method, settings, seeds, text="Judging the groups")
signatures = group_signatures(prepared, groups.labels)
names = state.names("groups", signatures)
view = View(prepared, result, groups, signatures, names)

show.finding(groups_finding(groups))
chart = groups_chart(prepared, result, group_coloring(groups, names))
if groups.groups:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show.chart(chart, "groups-map")
    with right:
        brief = ["No.", *BRIEF_COLUMNS]
        show.table(verdict_table(groups, names), "verdicts", column_order=brief)
    one_group.describe(view)
else:
    show.chart(chart, "groups-map")

bodies = tabs.available(view)
if tab := show.tabs("groups", list(bodies)):
    bodies[tab](view)
show.notes((*result.notes, *groups.notes))
show.next_step("Predict", "see whether reducing helps a model")

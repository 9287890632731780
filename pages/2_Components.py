"""Components: how many dimensions are there, and what does each mean?"""

import streamlit as st

from dimred_core.analyses.components.figures import score_chart, scree_chart
from dimred_core.analyses.components.findings import how_many_finding, picture_cautions
from dimred_core.figures.coloring import column_coloring
from pages._components import correspondence, sidebar, tabs
from pages._ui import controls, selection, show, state

MOST_NAMED = 20

if correspondence.is_chosen(crossed := state.study().correspondence):
    correspondence.page(crossed)
    st.stop()

components = state.study().components
prepared = components.prepared
show.heading("How many dimensions are there, and what does each mean?", prepared)
if components.obstacle:
    suits = "The Map page has the methods that suit it."
    show.not_applicable(f"{components.obstacle} {suits}", "Map", "Draw a map")

with st.sidebar:
    top_of_sidebar = st.container()
    controls.scaling()

advice = components.advice
show.finding(how_many_finding(advice))
if len(prepared.columns) == 1:
    show.not_applicable("Components combine two or more columns.", "Data", "Choose more columns")
with top_of_sidebar:
    settings = sidebar.components_kept(advice)
show.chart(scree_chart(advice, min(settings.k, len(advice.shares))), "scree")
for caution in picture_cautions(advice):
    show.finding(caution, lead=False)

result, meaning = components.result, components.meaning
with st.sidebar:
    pair = sidebar.plotted_pair(meaning.names)
    color = "" if prepared.matrix else controls.color_by("components", prepared)
view = tabs.View(pair, column_coloring(prepared, color))

if prepared.matrix:
    tabs.loading_table(meaning)
else:
    left, right = st.columns(2, gap="medium")
    with left:
        selected = selection.current(prepared)
        chart = score_chart(prepared, result.points, meaning, pair, view.coloring, selected)
        on_lasso = selection.by_lasso(prepared, [result.points[:, list(pair)]])
        show.chart(chart, "scores", on_lasso=on_lasso if len(pair) == 2 else None)
    with right:
        if components.genes is None:
            tabs.loading_table(meaning)
        else:
            tabs.gene_table(components.genes)

for finding in components.meanings:
    show.finding(finding, lead=False)
if components.meanings and not state.presenting():
    defaults = [f"Component {at + 1}" for at in range(min(components.model.k, MOST_NAMED))]
    controls.name_boxes(components, defaults)

bodies = tabs.available(components)
if tab := show.tabs("components", list(bodies)):
    bodies[tab](components, view)
show.notes(components.notes)
show.next_step("Map", "see the rows on a map")

"""Components: how many dimensions are there, and what does each mean?"""

import streamlit as st

from dimred_core.analyses.components.figures import score_chart, scree_chart
from dimred_core.analyses.components.findings import (
    how_many_finding,
    meaning_findings,
    picture_cautions,
)
from dimred_core.analyses.components.how_many import advise
from dimred_core.analyses.components.meaning import meaning_of
from dimred_core.analyses.names import axis_signatures
from dimred_core.figures.coloring import column_coloring
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.pca import METHOD, PcaModel
from pages._components import sidebar, tabs
from pages._components.view import View
from pages._ui import controls, jobs, selection, show, state

MOST_DESCRIBED, MOST_NAMED = 5, 20

prepared = state.prepared()
show.heading("How many dimensions are there, and what does each mean?", prepared)
if (kind := input_kind(prepared)) not in METHOD.takes:
    show.not_applicable(
        f"Components need a table of rows or a correlation matrix, and this is a {kind} matrix. "
        "The Map page has the methods that suit it.",
        "Map",
        "Draw a map",
    )
with st.sidebar:
    top_of_sidebar = st.container()
    controls.scaling()

advice = jobs.quick(advise, prepared, text="Counting components")
show.finding(how_many_finding(advice))
if len(prepared.columns) == 1:
    show.not_applicable("Components combine two or more columns.", "Data", "Choose more columns")
with top_of_sidebar:
    settings = sidebar.components_kept(advice)
show.chart(scree_chart(advice, min(settings.k, len(advice.shares))), "scree")
for caution in picture_cautions(advice):
    show.finding(caution, lead=False)

result = jobs.fit(prepared, "pca", settings)
model = result.model
assert isinstance(model, PcaModel)
signatures = axis_signatures(result)
meaning = meaning_of(model, result.columns, state.names("pca", signatures))
with st.sidebar:
    pair = sidebar.plotted_pair(meaning)
    color = "" if prepared.matrix else controls.color_by("components", prepared)
coloring = column_coloring(prepared, color)
view = View(prepared, result, model, advice, meaning, pair, coloring)

if prepared.matrix:
    tabs.loading_table(view)
else:
    left, right = st.columns(2, gap="medium")
    with left:
        selected = selection.current(prepared)
        chart = score_chart(prepared, result.points, meaning, pair, coloring, selected)
        on_lasso = selection.by_lasso(prepared, [result.points[:, list(pair)]])
        show.chart(chart, "scores", on_lasso=on_lasso if len(pair) == 2 else None)
    with right:
        tabs.loading_table(view)

if described := min(model.k, advice.suggested_k, MOST_DESCRIBED):
    for finding in meaning_findings(meaning, advice)[:described]:
        show.finding(finding, lead=False)
    if not state.presenting():
        defaults = [f"Component {at + 1}" for at in range(min(model.k, MOST_NAMED))]
        controls.name_boxes("pca", signatures, defaults)

bodies = tabs.available(view)
if tab := show.tabs("components", list(bodies)):
    bodies[tab](view)
show.notes(result.notes)
show.next_step("Map", "see the rows on a map")

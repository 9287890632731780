"""Map: what does the data look like, under several seeds?"""

import streamlit as st

from dimred_core.figures.scatter import Coloring, Panel, axis_titles, map_chart
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.registry import all_methods, find_method
from dimred_core.report.findings.maps import fidelity_finding, map_caption
from dimred_core.validation.fidelity import measure_fidelity
from pages._ui import controls, jobs, plot, selection, show, state

with st.sidebar:
    kind = input_kind(state.prepared())
    titles = {m.name: m.title for m in all_methods() if kind in m.takes}
    default = state.recipe().map_method(state.table().matrix is not None)
    method = controls.pick(
        "map", "method", "Method", list(titles), default=default, format_func=titles.get
    )
    controls.scaling()
    controls.form(method, find_method(method).settings)
    color = controls.pick("map", "color", "Colour by", ["Nothing", *state.table().frame.columns])

prepared, method, settings, seeds = state.map_setup()
show.heading("What does the data look like?", prepared)
result = jobs.fit(
    prepared,
    method,
    settings,
    preview=lambda points: plot.frame(map_chart([Panel(points)], "Map"), "map"),
)
fidelity = jobs.run(measure_fidelity, prepared, result, text="Checking the picture")
if fidelity:
    show.finding(fidelity_finding(fidelity))
coloring = None if color == "Nothing" else Coloring(color, prepared.frame[color])
chart = map_chart(
    [Panel(result.points, coloring=coloring)],
    "Map",
    map_caption(method),
    prepared=prepared,
    axes=axis_titles(result),
    selected=selection.current(prepared),
    view=result.cache_key,
)
show.chart(chart, "map", on_lasso=selection.by_lasso(prepared, [result.points]))
show.notes(result.notes)
if show.tabs("map", ["Coordinates", "Other"]) == "Coordinates":
    show.table(result.coordinates, "coordinates")
show.next_step("Groups", "what sets the groups apart")

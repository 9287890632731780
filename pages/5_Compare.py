"""Compare: does the picture survive another method or setting?"""

import streamlit as st

from dimred_core.analyses.compare import findings
from dimred_core.analyses.compare.figures import comparison_chart
from dimred_core.analyses.compare.pictures import Picture, compare
from dimred_core.analyses.compare.recommendation import recommend
from dimred_core.analyses.compare.trials import preparation_trials, sweepable
from dimred_core.analyses.groups import judge_groups
from dimred_core.analyses.groups.figures import group_coloring
from dimred_core.analyses.groups.findings import group_names
from dimred_core.analyses.names import group_signatures
from dimred_core.figures.coloring import column_coloring
from pages._compare import choices, tabs
from pages._map.view import BY_GROUP
from pages._ui import controls, jobs, plot, selection, show, state

prepared, method, settings, seeds = state.map_setup()
show.heading("Does the picture survive another method or setting?", prepared)
if prepared.matrix:
    show.not_applicable(
        f"Pictures are scored against the rows of a table, and a {prepared.matrix} matrix has "
        "none. The Map page says how well its map fits the matrix.",
        "Map",
        "See the map",
    )

preparation = state.recipe().map_preparation(len(prepared.table.frame))
with st.sidebar:
    varied = controls.pick(
        "compare",
        "varied",
        "Try another",
        ["Method", "Setting", "Preparation"],
        widget=st.radio,
        help="Preparation means the scaling, and the treatment of missing cells.",
    )
    if varied == "Method":
        trials = choices.methods(prepared, method, preparation)
    elif varied == "Setting":
        trials = choices.sweep(prepared, method, preparation)
    else:
        trials = preparation_trials(prepared, method, settings)
    color = controls.color_by("compare", prepared, [BY_GROUP])
if not trials:
    st.info("Choose methods in the sidebar to see them side by side.")
    st.stop()

if "umap" in (method, *(trial.method for trial in trials)):
    jobs.await_umap()
groups = jobs.run(judge_groups, prepared, method, settings, seeds, text="Judging the groups")
given = state.names("groups", group_signatures(prepared, groups.labels)) if groups.groups else []
names = group_names(groups, given)
coloring = group_coloring(groups, given) if color == BY_GROUP else column_coloring(prepared, color)


def preview(so_far: tuple[Picture, ...] | None) -> None:
    if so_far:
        plot.frame(comparison_chart(so_far, coloring=coloring), "compare")


comparison = jobs.run(compare, prepared, groups, trials, text="Drawing each map", preview=preview)
best = recommend(comparison) if varied == "Setting" else None
if varied == "Method":
    show.finding(findings.methods_finding(comparison, names))
elif varied == "Setting":
    swept = [parameter.name for parameter in sweepable(trials[0].method)]
    show.finding(findings.sweep_finding(comparison, best, swept))
else:
    show.finding(findings.preparation_finding(comparison, names))

outcomes, selected = comparison.outcomes, selection.current(prepared)
chart = comparison_chart(outcomes, prepared, coloring, selected, best.outcome if best else None)
show.chart(chart, "compare", on_lasso=selection.by_lasso(prepared, [x.points for x in outcomes]))
if best:
    choices.adopt(best.outcome.trial.method, best.outcome.settings)

tab = show.tabs("compare", ["Scores", "Each group", "Selected rows"])
if tab == "Scores":
    tabs.scores(comparison)
elif tab == "Each group":
    tabs.each_group(comparison, names)
elif tab == "Selected rows":
    tabs.selected_rows(prepared, selected)
show.notes([*comparison.notes, *prepared.notes])
show.next_step("Groups", "what sets the groups apart")

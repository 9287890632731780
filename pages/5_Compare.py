"""Compare: does the picture survive another method or setting?"""

import pandas as pd
import streamlit as st

from dimred_core.figures.comparison import comparison_chart
from dimred_core.figures.scatter import Coloring
from dimred_core.report.exports import original_rows
from dimred_core.report.findings import comparison as findings
from dimred_core.validation.comparison.outcomes import compare
from dimred_core.validation.comparison.recommendation import recommend
from dimred_core.validation.comparison.trials import preparation_trials, sweepable
from dimred_core.validation.groups import judge_groups
from pages._compare import choices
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
if not trials:
    st.info("Choose methods in the sidebar to see them side by side.")
    st.stop()

if "umap" in (method, *(trial.method for trial in trials)):
    jobs.await_umap()
groups = jobs.run(judge_groups, prepared, method, settings, seeds, text="Judging the groups")
names = {g.number: f"Group {g.number}" for g in groups.groups}
coloring = Coloring("Group", pd.Categorical(pd.Series(groups.labels).map(names)), "No group")
comparison = jobs.run(
    compare,
    prepared,
    groups,
    trials,
    text="Drawing each map",
    preview=lambda done: (
        plot.frame(comparison_chart(done, coloring=coloring), "compare") if done else None
    ),
)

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

details = ["Scores", *["Each group"] * bool(comparison.groups_that_hold)]
tab = show.tabs("compare", details + ["Selected rows"])
if tab == "Scores":
    table = findings.score_table(comparison)
    formats = {
        name: st.column_config.NumberColumn(format="%.2f") for name in table.select_dtypes("number")
    }
    show.table(table, "comparison", column_config=formats, height="content")
    show.caption(findings.SCORES_CAPTION)
elif tab == "Each group":
    table = findings.overlap_table(comparison, names)
    formats = {name: st.column_config.NumberColumn(format="%.2f") for name in table}
    show.table(table, "group-overlaps", column_config=formats)
    show.caption(findings.OVERLAPS_CAPTION)
elif tab and selected is None:
    st.info("Drag around some points in any panel to list their rows here.")
elif tab:
    show.table(original_rows(prepared, selected), "selected-rows")
show.notes([*comparison.notes, *prepared.notes])
show.next_step("Groups", "what sets the groups apart")

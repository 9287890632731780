"""Compare: does the picture survive another method or setting?"""

import streamlit as st

from dimred_core.analyses.compare.figures import comparison_chart
from dimred_core.analyses.compare.pictures import Picture
from dimred_core.notes import counted
from pages._compare import choices, tabs
from pages._map.pictures import Found, coloring
from pages._ui import controls, jobs, key, plot, selection, show, state

study = state.study()
compare, prepared = study.compare, study.map.prepared
show.heading("Does the picture survive another method or setting?", prepared)
if compare.obstacle:
    show.not_applicable(compare.obstacle, "Map", "See the map")

with st.sidebar:
    choices.draw(compare)
    color = controls.color_by("compare", prepared, [Found.GROUP])
    controls.in_the_report(compare)
if not compare.trials:
    st.info("Choose methods in the sidebar to see them side by side.")
    st.stop()

titles, rows = study.groups.titles, study.map.rows
colors = coloring(study.map, rows, color)


def preview(so_far: tuple[Picture, ...] | None) -> None:
    if so_far:
        plot.frame(comparison_chart(so_far, coloring=colors), "compare")


with jobs.previewing(preview, delay=1):
    comparison = compare.comparison
show.finding(compare.findings[0])

pictures, best, selected = comparison.outcomes, compare.best, selection.current(prepared)
starred = best.outcome if best else None
chart = comparison_chart(pictures, prepared, colors, selected, starred, key.hidden(colors))
on_lasso = selection.by_lasso(prepared, [picture.points for picture in pictures])
show.chart(chart, "compare", on_lasso=on_lasso, key_beside=True)
if selected is not None:
    label = f"Clear the {counted(len(selected), 'selected row')}"
    st.button(label, on_click=selection.clear, type="tertiary", icon=":material/close:")
choices.adopt(compare)
key.draw(
    prepared, colors, "compare", marks=rows.marks if color is Found.GROUP else (), in_a_line=True
)

tab = show.tabs("compare", ["Scores", "Each group", "Selected rows"])
if tab == "Scores":
    tabs.scores(comparison)
elif tab == "Each group":
    tabs.each_group(comparison, titles)
elif tab == "Selected rows":
    tabs.selected_rows(prepared, selected)
show.notes(compare.notes)
show.next_step("Groups", "what sets the groups apart")

"""The loading table, and the body of each tab."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from dimred_core.analyses.components import figures, findings, tables
from dimred_core.analyses.components.across import across_groups, comparable_columns
from dimred_core.analyses.components.bootstrap import loading_intervals
from dimred_core.analyses.components.how_many import how_many
from dimred_core.analyses.components.reconstruction import reconstruction
from dimred_core.data.labelling import labelled
from dimred_core.figures.scatter import axis_titles, space_chart
from pages._components.view import View
from pages._ui import controls, jobs, show

_TABLES = {
    "loadings": "Loadings",
    "weights": "Weights",
    "contributions": "Contrib.",
    "cos2": "cos²",
}
_PERCENT = st.column_config.NumberColumn(format="percent")


def available(view: View) -> dict[str, Callable[[View], None]]:
    """The tabs that apply to this table and this k."""
    has_rows, k = not view.prepared.matrix, view.model.k
    tabs = {
        "Why this many": (criteria, True),
        "Top columns": (top_columns, True),
        "Biplot and circle" if has_rows else "Correlation circle": (biplot, k >= 2),
        "3D": (three_dimensions, has_rows and k >= 3),
        "Across groups": (across, has_rows),
        "What is lost": (what_is_lost, has_rows),
        "Numbers": (numbers, True),
    }
    return {label: body for label, (body, applies) in tabs.items() if applies}


def loading_table(view: View) -> None:
    kind = controls.pick(
        "components",
        "table",
        "Table",
        list(_TABLES),
        widget=st.segmented_control,
        format_func=_TABLES.get,
        required=True,
        label_visibility="collapsed",
    )
    table = view.meaning.in_reading_order(getattr(view.meaning, kind))
    two_places = {name: st.column_config.NumberColumn(format="%.2f") for name in table}
    height = min(352, 28 * len(table) + 38)
    options = {"height": height, "row_height": 28, "column_config": two_places}
    show.table(table, kind, styled=figures.shaded_table(table), **options)
    show.caption(findings.table_caption(kind, view.meaning))


def criteria(view: View) -> None:
    evidence = jobs.quick(how_many, view.prepared, text="Weighing the criteria")
    show.finding(findings.criteria_finding(evidence), lead=False)
    show.table(findings.criteria_table(evidence), "criteria", height="content", row_height=30)
    show.chart(figures.criteria_chart(evidence), "criteria")


def top_columns(view: View) -> None:
    meaning = view.meaning
    if view.prepared.matrix or len(view.prepared.rows) <= view.model.k + 2:
        show.chart(figures.top_columns_chart(meaning), "top-columns")
        return
    intervals = jobs.run(loading_intervals, view.prepared, view.model, text="Resampling the rows")
    show.finding(findings.intervals_finding(intervals, meaning.names, view.advice), lead=False)
    show.chart(figures.top_columns_chart(meaning, intervals), "top-columns")
    show.download(
        lambda: tables.interval_table(meaning, intervals), "intervals", "Download every interval"
    )


def biplot(view: View) -> None:
    pair = view.pair[0], view.pair[1]
    panes = st.columns(1 if view.prepared.matrix else 2, gap="medium")
    if not view.prepared.matrix:
        with panes[0]:
            chart = figures.biplot_chart(view.result.points, view.meaning, pair, view.coloring)
            show.chart(chart, "biplot")
    with panes[-1]:
        show.chart(figures.circle_chart(view.meaning, pair), "circle")


def three_dimensions(view: View) -> None:
    axes = axis_titles(view.result, view.meaning.names)
    show.chart(space_chart(view.result.points, "Scores in 3D", view.coloring, axes), "scores-3d")


def across(view: View) -> None:
    columns = comparable_columns(view.prepared)
    if not columns:
        st.info("This needs a label or date column that splits the rows into groups or periods.")
        return
    column = controls.pick("components", "across", "Groups or periods", columns, width=280)
    found = jobs.run(across_groups, view.prepared, view.model, column, text="Comparing groups")
    show.finding(findings.across_finding(found, view.meaning.names, view.advice), lead=False)
    show.chart(figures.across_chart(found, view.meaning.names), "across")


def what_is_lost(view: View) -> None:
    lost = jobs.quick(reconstruction, view.prepared, view.model, text="Rebuilding the rows")
    show.finding(findings.reconstruction_finding(lost, view.advice), lead=False)
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(figures.kept_by_column_chart(lost), "lost-columns")
        show.table(
            lost.by_column, "error-by-column", height=250, column_config={"Share kept": _PERCENT}
        )
    with right:
        show.chart(figures.row_error_chart(lost), "lost-rows")
        show.table(lost.worst, "worst-rows", height=250)


def numbers(view: View) -> None:
    shares = {"Share": _PERCENT, "Cumulative": _PERCENT}
    show.table(
        tables.eigenvalue_table(view.advice), "eigenvalues", height=280, column_config=shares
    )
    if view.meaning.is_oblique:
        show.caption("Correlations between the rotated components.")
        show.table(view.meaning.phi, "component-correlations")
    if not view.prepared.matrix:

        def every_row() -> pd.DataFrame:
            added = tables.row_table(view.prepared, view.model, view.meaning.names)
            return labelled(view.prepared, added)

        show.download(every_row, "scores", "Download each row's scores, contributions and cos²")
    show.reproduction(view.result)

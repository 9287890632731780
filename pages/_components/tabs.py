"""The loading table, and the body of each tab."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from dimred_core.analyses.cells.genes import gene_ends
from dimred_core.analyses.components import figures, findings, tables
from dimred_core.analyses.components.across import comparable_columns
from dimred_core.analyses.components.analysis import Components
from dimred_core.analyses.components.meaning import Meaning
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.scatter import axis_titles, space_chart
from pages._ui import controls, show

_TABLES = {
    "loadings": "Loadings",
    "weights": "Weights",
    "contributions": "Contrib.",
    "cos2": "cos²",
}
_PERCENT = st.column_config.NumberColumn(format="percent")


@dataclass(frozen=True)
class View:
    pair: tuple[int, ...]  # the components plotted; only one when k is 1
    coloring: Coloring | None


def available(components: Components) -> dict[str, Callable[[Components, View], None]]:
    """The tabs that apply to this table and this k."""
    has_rows, k = not components.prepared.matrix, components.model.k
    # Columns that are components already would each load on one component alone.
    has_loadings = components.advice.basis != "given"
    tabs = {
        "Why this many": (criteria, True),
        "Top columns": (top_columns, has_loadings),
        "Biplot and circle" if has_rows else "Correlation circle": (
            biplot,
            has_loadings and k >= 2,
        ),
        "3D": (three_dimensions, has_rows and k >= 3),
        "Across groups": (across, has_rows),
        "What is lost": (what_is_lost, has_rows),
        "Numbers": (numbers, True),
    }
    return {label: body for label, (body, applies) in tabs.items() if applies}


def loading_table(meaning: Meaning) -> None:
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
    table = meaning.in_reading_order(getattr(meaning, kind))
    two_places = {name: st.column_config.NumberColumn(format="%.2f") for name in table}
    height = min(352, 28 * len(table) + 38)
    options = {"height": height, "row_height": 28, "column_config": two_places}
    show.table(table, kind, styled=figures.shaded_table(table), **options)
    show.caption(findings.table_caption(kind, meaning))


def gene_table(loadings: pd.DataFrame) -> None:
    st.dataframe(gene_ends(loadings), alt="genes", row_height=28)
    show.caption("The genes whose log expression correlates most with each component.")
    show.download(loadings, "gene-loadings", "Download all genes' correlations", index=True)


def criteria(components: Components, view: View) -> None:
    evidence = components.criteria
    show.finding(findings.criteria_finding(evidence), lead=False)
    show.table(findings.criteria_table(evidence), "criteria", height="content", row_height=30)
    show.chart(figures.criteria_chart(evidence), "criteria")


def top_columns(components: Components, view: View) -> None:
    meaning = components.meaning
    if (intervals := components.intervals) is None:
        show.chart(figures.top_columns_chart(meaning), "top-columns")
        return
    show.finding(
        findings.intervals_finding(intervals, meaning.names, components.advice), lead=False
    )
    show.chart(figures.top_columns_chart(meaning, intervals), "top-columns")
    show.download(
        lambda: tables.interval_table(meaning, intervals), "intervals", "Download every interval"
    )


def biplot(components: Components, view: View) -> None:
    pair = view.pair[0], view.pair[1]
    panes = st.columns(1 if components.prepared.matrix else 2, gap="medium")
    if not components.prepared.matrix:
        with panes[0]:
            chart = figures.biplot_chart(
                components.result.points, components.meaning, pair, view.coloring
            )
            show.chart(chart, "biplot")
    with panes[-1]:
        show.chart(figures.circle_chart(components.meaning, pair), "circle")


def three_dimensions(components: Components, view: View) -> None:
    axes = axis_titles(components.result, components.meaning.names)
    show.chart(
        space_chart(components.result.points, "Scores in 3D", view.coloring, axes), "scores-3d"
    )


def across(components: Components, view: View) -> None:
    columns = comparable_columns(components.prepared)
    if not columns:
        st.info("This needs a label or date column that splits the rows into groups or periods.")
        return
    column = controls.pick("components", "across", "Groups or periods", columns, width=280)
    found = components.across(column)
    show.finding(
        findings.across_finding(found, components.meaning.names, components.advice), lead=False
    )
    show.chart(figures.across_chart(found, components.meaning.names), "across")


def what_is_lost(components: Components, view: View) -> None:
    lost = components.lost
    show.finding(findings.reconstruction_finding(lost, components.advice), lead=False)
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(figures.kept_by_column_chart(lost), "lost-columns")
        show.table(
            lost.by_column, "error-by-column", height=250, column_config={"Share kept": _PERCENT}
        )
    with right:
        show.chart(figures.row_error_chart(lost), "lost-rows")
        show.table(lost.worst, "worst-rows", height=250)


def numbers(components: Components, view: View) -> None:
    shares = {"Share": _PERCENT, "Cumulative": _PERCENT}
    show.table(
        tables.eigenvalue_table(components.advice), "eigenvalues", height=280, column_config=shares
    )
    if components.meaning.is_oblique:
        show.caption("Correlations between the rotated components.")
        show.table(components.meaning.phi, "component-correlations")
    if not components.prepared.matrix:
        show.download(
            components.row_details, "scores", "Download each row's scores, contributions and cos²"
        )
    show.reproduction(components)

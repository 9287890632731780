"""The detail below the Data page's findings."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from dimred_core.analyses.audit import findings as words
from dimred_core.analyses.audit.analysis import DataAudit
from dimred_core.analyses.audit.figures import concentration_chart, correlation_chart, gap_chart
from dimred_core.analyses.audit.findings import NO_DECISIONS
from dimred_core.analyses.texts.analysis import NO_COMMON_WORD
from dimred_core.analyses.texts.figures import commonest_chart
from dimred_core.data.labelling import original_rows, with_identity
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.notes import counted
from pages._data import columns
from pages._ui import show, state

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 500, 200


def bodies_for(prepared: Prepared) -> dict[str, Callable[[DataAudit], None]]:
    if prepared.table.sparse is not None:
        return {"Decisions": _decisions}
    if prepared.text:
        return {"Preview": _preview, "Words": _words, "Columns": _columns, "Decisions": _decisions}
    if prepared.matrix:
        heatmap = {"Correlations": _correlations} if prepared.matrix == "correlation" else {}
        return {"Matrix": _preview, **heatmap, "Decisions": _decisions}
    return {
        "Columns": _columns,
        "Preview": _preview,
        "Outliers": _outliers,
        "Missing cells": _gaps,
        "Correlations": _correlations,
        "Distances": _distances,
        "Decisions": _decisions,
    }


def _columns(audit: DataAudit) -> None:
    prepared = audit.prepared
    show.notes(note for note in prepared.notes if note.level == "warning")
    columns.editor(prepared.table, prepared)


def _preview(audit: DataAudit) -> None:
    prepared = audit.prepared
    frame = prepared.table.frame
    shown = frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS].rename_axis("row")
    days = show.date_formats(shown)
    st.dataframe(
        shown, hide_index=bool(prepared.matrix), column_config=days, placeholder="", alt="Preview"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        part = f"{counted(len(shown), 'row')} and {counted(shown.shape[1], 'column')}"
        show.caption(f"{'All' if shown.shape == frame.shape else 'The first'} {part}, as read.")
        show.download(lambda: original_rows(prepared), "rows", "Download the rows used")


def _words(audit: DataAudit) -> None:
    texts = audit.study.texts
    if texts.commonest_words.empty:
        show.caption(NO_COMMON_WORD)
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show.chart(commonest_chart(texts.commonest_words), "commonest-words")
    with right:
        show.caption("The widest contrasts: the words at the two ends of each leading component.")
        show.table(texts.ends, "contrasts")


def _outliers(audit: DataAudit) -> None:
    prepared = audit.prepared
    show.finding(words.outlier_finding(audit.checked.outliers), lead=False)
    ranked = words.outlier_table(audit.checked.outliers)
    if ranked.empty:
        return
    rows = ranked.pop("row").to_numpy()
    naming = (prepared.named(Role.IDENTIFIER) or prepared.named(Role.LABEL))[:1]
    lines = with_identity(rows, prepared.table.frame[naming].iloc[rows], ranked)
    distance = st.column_config.NumberColumn(format="%.1f", help="1 is a typical row.")
    event = st.dataframe(
        lines,
        key=f"outliers-{prepared.cache_key[:16]}",
        on_select="rerun",
        selection_mode="multi-row",
        hide_index=True,
        height=280,
        column_config={"robust distance": distance},
        alt="Outliers",
    )
    chosen = rows[event["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Set aside {counted(len(chosen), 'row')}" if len(chosen) else "Tick rows to set aside",
            disabled=not len(chosen),
            on_click=state.extend,
            args=(Preparation, "drop_rows", tuple(map(str, chosen))),
        )
        show.download(lines, "outliers")
    if len(chosen):
        cells = prepared.table.frame.iloc[chosen, :_PREVIEW_COLUMNS].rename_axis("row")
        st.dataframe(cells, placeholder="", alt="The ticked rows")


def _gaps(audit: DataAudit) -> None:
    gaps = audit.gaps
    show.finding(words.gap_finding(gaps), lead=False)
    if not gaps.by_column.empty:
        show.chart(gap_chart(gaps), "gaps")


def _correlations(audit: DataAudit) -> None:
    found = audit.correlations
    show.finding(words.correlation_finding(found), lead=False)
    if len(found.columns) > 1:
        show.chart(correlation_chart(found), "correlations")
        lines: pd.DataFrame = found.columns.sort_values("inflation", ascending=False)
        config = {
            "closest": "closest column",
            "correlation": st.column_config.NumberColumn(format="%.2f"),
            "inflation": st.column_config.NumberColumn("variance inflation", format="%.1f"),
        }
        show.table(lines, "inflation", column_config=config, height=250, placeholder="")


def _distances(audit: DataAudit) -> None:
    found = audit.concentration
    show.finding(words.concentration_finding(found), lead=False)
    show.chart(concentration_chart(found), "concentration")


def _decisions(audit: DataAudit) -> None:
    prepared = audit.prepared
    show.notes(note for note in prepared.notes if note.level == "warning")
    if decisions := [note.text for note in prepared.notes if note.level == "info"]:
        show.bullets(decisions)
    else:
        show.caption(NO_DECISIONS)

"""The groups against other columns and scores, the label check, and what the verdicts mean."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dimred_core.analyses.groups.analysis import Grouping
from dimred_core.analyses.groups.figures import association_chart, counts_chart, scores_chart
from dimred_core.analyses.groups.findings import HOW_IT_IS_TESTED, VERDICT_MEANINGS, counts_finding
from dimred_core.analyses.groups.outside import outside_columns
from dimred_core.analyses.groups.profile_findings import (
    NO_PORTRAITS,
    NOTHING_OUTSIDE,
    associations_finding,
)
from dimred_core.analyses.labels.analysis import LabelSettings
from dimred_core.analyses.labels.figures import overlap_chart
from dimred_core.analyses.labels.findings import label_finding, suspect_columns
from dimred_core.data.features import is_about_text
from dimred_core.data.labelling import original_rows, with_identity
from dimred_core.data.table import Role
from dimred_core.data.text.columns import readable_column
from dimred_core.methods.fitting import input_kind
from pages._groups import markers
from pages._ui import controls, show

_MOST_SUSPECTS_SHOWN = 1_000
_SUSPECT_HEADERS: dict[str, Any] = {
    "row": "Row",
    "likely_label": "Likely label",
    "neighbors_with_likely": st.column_config.NumberColumn("Neighbours with it", format="percent"),
    "neighbors_with_own": st.column_config.NumberColumn("With the given label", format="percent"),
}


def available(groups: Grouping) -> dict[str, Callable[[Grouping], None]]:
    has_groups = bool(groups.judged.groups)
    is_text, has_markers = is_about_text(groups.prepared), groups.markers is not None
    markers_title = "Their texts" if readable_column(groups.prepared) else "Marker genes"
    has_axes = input_kind(groups.prepared) == "rows" and not is_text
    bodies = (
        ("Labels, outcome and time", _outside, has_groups and outside_columns(groups.prepared)),
        ("Words by group", portraits, has_groups and is_text),
        (markers_title, markers.table, has_markers and not is_text),
        ("How many groups?", _counts, not groups.judged.too_few_rows),
        ("Label check", _label_check, True),
        ("Components and factors", _scores, has_groups and has_axes),
        ("What the verdicts mean", _meanings, True),
    )
    return {title: body for title, body, applies in bodies if applies}


def portraits(groups: Grouping) -> None:
    if groups.judged.portraits is None or groups.judged.portraits.shifts.empty:
        show.caption(NO_PORTRAITS)
    else:
        show.chart(groups.portraits_chart(), "group-portraits")


def _outside(groups: Grouping) -> None:
    found = groups.associations()
    if not found:
        show.caption(NOTHING_OUTSIDE)
        return
    show.finding(associations_finding(found, groups.titles), lead=False)
    by_column, targets = {one.column: one for one in found}, groups.prepared.named(Role.TARGET)
    column = next(iter(by_column))
    if len(by_column) > 1:
        usual = next(iter(targets), column)
        column = controls.pick(
            "groups", "outside", "Compare by", [*by_column], default=usual, width=320
        )
    show.chart(association_chart(by_column[column], groups.titles), "group-outside")


def _counts(groups: Grouping) -> None:
    show.finding(counts_finding(groups.by_count, groups.judged.supported_count), lead=False)
    show.chart(counts_chart(groups.by_count), "group-counts")


def _scores(groups: Grouping) -> None:
    kinds = {"pca": "components", "efa": "factors"}
    method = controls.pick(
        "groups",
        "scores",
        "Scores",
        list(kinds),
        widget=st.radio,
        format_func=lambda kind: kinds[kind].capitalize(),
        horizontal=True,
        label_visibility="collapsed",
    )
    if (means := groups.mean_scores(method)) is None:
        show.caption(f"These columns have no {kinds[method]} to score the groups on.")
        return
    show.chart(scores_chart(means, groups.titles, kinds[method]), "group-scores")


def _label_check(groups: Grouping) -> None:
    labels = groups.study.labels
    prepared, columns = labels.prepared, labels.candidates
    if not columns:
        show.caption("To look for wrong labels, give a column the role of label.")
        show.link("Data", "Choose a label column")
        return
    column = labels.column or columns[0]
    titles = {name: name for name in [*columns, column]}
    controls.choice(LabelSettings, "check_label", column, titles, width=320)
    if labels.column is None:  # Until one is chosen, the first is only looked at.
        labels = groups.study.replace(check_label=column).labels
    if labels.classes_finding:
        show.finding(labels.classes_finding, lead=False)
        show.table(labels.classes_table, "classes")
    check = labels.check
    show.finding(label_finding(check), lead=False)
    if len(check.suspects):
        positions, added = check.suspects_among(prepared), suspect_columns(check)
        described = prepared.frame[[*prepared.named(Role.IDENTIFIER), column]].iloc[positions]
        brief = with_identity(check.suspect_rows, described, added).head(_MOST_SUSPECTS_SHOWN)
        st.dataframe(brief, hide_index=True, column_config=_SUSPECT_HEADERS, alt="Suspect rows")
        show.download(
            lambda: original_rows(prepared, positions, added), "suspects", "Every suspect row"
        )
    if check.checked:
        show.chart(overlap_chart(check), "label-overlap")
        for note in labels.notes:
            show.caption(note.text)


def _meanings(groups: Grouping) -> None:
    absent = "one-column" if groups.prepared.text else "one-word"
    lines = (f"- **{name}**: {text}" for name, text in VERDICT_MEANINGS.items() if name != absent)
    st.markdown("\n".join(lines))
    st.markdown(HOW_IT_IS_TESTED)

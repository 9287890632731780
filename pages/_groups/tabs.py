"""The groups against other columns and scores, the label check, and what the verdicts mean."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from dimred_core.analyses.components.how_many import advise
from dimred_core.analyses.groups.figures import association_chart, scores_chart
from dimred_core.analyses.groups.findings import HOW_IT_IS_TESTED, VERDICT_MEANINGS
from dimred_core.analyses.groups.outside import associations, mean_scores, outside_columns
from dimred_core.analyses.groups.profile_findings import associations_finding
from dimred_core.analyses.labels.check import check_labels
from dimred_core.analyses.labels.figures import overlap_chart
from dimred_core.analyses.labels.findings import label_finding, suspect_columns
from dimred_core.analyses.maps.fidelity import metric_of
from dimred_core.analyses.names import axis_signatures
from dimred_core.data.labelling import original_rows, with_identity
from dimred_core.data.table import Role
from dimred_core.figures.scatter import axis_names
from dimred_core.methods.fitting import fit_method, input_kind
from pages._groups.view import View
from pages._ui import controls, jobs, show, state

_MOST_CHARTS = 6
_MOST_SUSPECTS_SHOWN = 1_000
_SUSPECT_HEADERS: dict[str, Any] = {
    "row": "Row",
    "likely_label": "Likely label",
    "neighbors_with_likely": st.column_config.NumberColumn("Neighbours with it", format="percent"),
    "neighbors_with_own": st.column_config.NumberColumn("With the given label", format="percent"),
}


def available(view: View) -> dict[str, Callable[[View], None]]:
    has_groups = bool(view.groups.groups)
    bodies = (
        ("Labels, outcome and time", _outside, has_groups and outside_columns(view.prepared)),
        ("Label check", _label_check, True),
        ("Components and factors", _scores, has_groups and input_kind(view.prepared) == "rows"),
        ("What the verdicts mean", _meanings, True),
    )
    return {title: body for title, body, applies in bodies if applies}


def _outside(view: View) -> None:
    found = jobs.run(associations, view.prepared, view.groups.labels, text="Comparing the groups")
    if not found:
        show.caption("No label, outcome or date has categories or amounts to compare by.")
        return
    show.finding(associations_finding(found, view.titles), lead=False)
    sides = st.columns(min(2, len(found)), gap="medium")
    for at, one in enumerate(found[:_MOST_CHARTS]):
        with sides[at % 2]:
            show.chart(association_chart(one, view.titles), f"group-outside-{at}")


def _scores(view: View) -> None:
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
    prepared, settings = state.prepared(method), state.recipe().method_settings(method)
    if "k" not in state.recipe().choices.get(method, {}):
        advised = jobs.run(advise, state.prepared(), text="Counting components").suggested_k
        if not advised:
            show.caption(f"These columns have no {kinds[method]} to score the groups on.")
            return
        settings = settings.pick({**settings.as_dict(), "k": advised})
    result = jobs.run(fit_method, prepared, method, settings, text="Scoring the rows")
    names = axis_names(result, state.names(method, axis_signatures(result)))
    scores = pd.DataFrame(result.points, result.rows, names).reindex(view.prepared.rows)
    means = mean_scores(scores, view.groups.labels)
    show.chart(scores_chart(means, view.titles, kinds[method]), "group-scores")


def _label_check(view: View) -> None:
    # Every row, even where the map is of a sample.
    prepared = state.prepared()
    columns = prepared.named(Role.LABEL) + prepared.named(Role.TARGET)
    if not columns:
        show.caption("To look for wrong labels, give a column the role of label.")
        show.link("Data", "Choose a label column")
        return
    default = prepared.preparation.label
    column = controls.pick("groups", "label", "Label to check", columns, default=default, width=320)
    metric = metric_of(view.result)
    check = jobs.run(check_labels, prepared, column, metric, text="Checking the labels")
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
        for note in check.notes:
            show.caption(note.text)


def _meanings(view: View) -> None:
    st.markdown("\n".join(f"- **{verdict}**: {text}" for verdict, text in VERDICT_MEANINGS.items()))
    st.markdown(HOW_IT_IS_TESTED)

"""The third step: whether the model is the same in every group."""

from dataclasses import replace

import streamlit as st

from dimred_core.analyses.confirmation import findings
from dimred_core.analyses.confirmation.confirmation import CfaSettings
from dimred_core.analyses.confirmation.sample import grouping_columns
from dimred_core.analyses.factors.figures import means_chart
from dimred_core.study import Study
from pages._factors import display, model
from pages._ui import controls, show


def draw(study: Study) -> None:
    columns = grouping_columns(study.factors.prepared)
    if not columns:
        show.not_applicable(
            "Comparing groups needs a column that is not an item, such as a region or a date.",
            "Data",
            "Make a column a label",
        )
    chosen = study.settings(CfaSettings).group
    group = chosen if chosen in columns else columns[0]
    with st.sidebar:
        controls.choice(CfaSettings, "group", group, {name: name for name in columns})
    test = study.replace(group=group).confirmation
    model.choose(test, editable=False)
    with st.sidebar:
        controls.in_the_report(test, {CfaSettings: {"group": group}})
    tested = test.invariance
    assert tested is not None

    show.finding(findings.invariance_finding(tested))
    display.table(findings.invariance_table(tested), "invariance")
    show.caption(f"{findings.group_sizes(tested)} {findings.INVARIANCE_RULE}")
    related = tested.steps[0].fit.items_related
    if related and tested.means is not None and tested.margins is not None:
        chart = replace(means_chart(tested.means, tested.margins), quotes=(group,))
        show.chart(chart, "cfa-means")
    if tested.breaks:
        display.table(findings.breaks_table(tested), "items-that-differ", "Items that differ")
    show.notes(tested.notes)
    show.next_step("Report", "write it up")

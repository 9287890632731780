"""The third step: whether the model is the same in every group."""

import streamlit as st

from dimred_core.analyses.confirmation import invariance_findings as findings
from dimred_core.analyses.confirmation.analysis import ModelTest
from dimred_core.analyses.confirmation.invariance import Invariance
from dimred_core.analyses.confirmation.invariance_findings import NO_BREAKS
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.study import Study
from pages._factors import display, model
from pages._ui import controls, show

_QUESTION = "Do the items mean the same in every group?"


def draw(study: Study) -> None:
    with (heading := st.empty()):
        show.heading(_QUESTION)
    ungrouped, group_box = study.replace(group=None).confirmation, st.sidebar.container()
    model.choose(ungrouped, editable=False)
    if not (columns := ungrouped.possible_groups):
        show.not_applicable(
            "Comparing groups needs a column that is not an item, such as a region or a date.",
            "Data",
            "Make a column a label",
        )
    chosen = study.settings(CfaSettings).group
    group = chosen if chosen in columns else columns[0]
    test = study.replace(group=group).confirmation
    with group_box:
        controls.choice(CfaSettings, "group", group, {name: name for name in columns})
    with st.sidebar:
        controls.in_the_report(test, {CfaSettings: {"group": group}})
    model.offer_estimator(test)
    tested = test.invariance
    assert tested is not None

    with heading:
        show.heading(_QUESTION, test.prepared, tested.answers.rows)
    show.finding(findings.invariance_finding(tested))
    display.table(findings.invariance_table(tested), "invariance")
    show.caption(findings.invariance_rule(tested))
    if tested.means_comparable:
        show.chart(test.means_chart(), "cfa-means")
    show.notes(tested.notes)
    _details(test, tested)
    show.next_step("Report", "write it up")


def _details(test: ModelTest, tested: Invariance) -> None:
    match show.tabs("invariance", ["Items that differ", "For a paper", "In lavaan"]):
        case "Items that differ" if tested.breaks:
            display.table(findings.breaks_table(tested), "items-that-differ")
        case "Items that differ":
            show.caption(NO_BREAKS)
        case "For a paper":
            display.confirmatory_paper(test)
        case "In lavaan":
            display.lavaan_lines(test)

"""The second step: test one model."""

import streamlit as st

from dimred_core.analyses.confirmation import findings
from dimred_core.analyses.confirmation.analysis import ModelTest
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.study import Study
from pages._factors import display, model
from pages._ui import controls, show

_QUESTION = "Does the model hold?"
_TABS = ["Validity", "Estimates", "Modification indices", "Syntax", "For a paper", "In lavaan"]


def draw(study: Study) -> None:
    with (heading := st.empty()):
        show.heading(_QUESTION)
    # The groups have a step of their own, and a fault there must not stop this one.
    test = study.replace(group=None).confirmation
    model.choose(test, editable=True)
    with st.sidebar:
        controls.form(CfaSettings, ["identification"])
        controls.in_the_report(test)
    model.offer_estimator(test)
    rows = test.tested.rows
    with heading:
        show.heading(_QUESTION, test.prepared, None if study.own_table.matrix else rows)
    show.finding(test.findings[0])
    show.chart(test.path_diagram(), "cfa-paths")
    show.notes(note for note in test.notes if note.code != "estimator-recommended")
    _details(test)
    if study.own_table.matrix:
        show.next_step("Report", "write it up")
    else:
        show.next_view("compare groups", {"factors.step": model.COMPARE})


def _details(test: ModelTest) -> None:
    tables = test.tables
    match show.tabs("cfa", _TABS):
        case "Validity":
            for finding in test.findings[1:]:
                show.finding(finding, lead=False)
            for title in ("Subscales", "Validity", "HTMT"):
                if title in tables:
                    display.table(tables[title], title.lower(), title * (title != "Validity"))
        case "Estimates":
            display.table(tables["Fit"], "cfa-fit")
            display.table(tables["Estimates"], "estimates")
        case "Modification indices":
            show.caption(findings.MODIFICATION_RULE)
            display.table(tables["Modification indices"].head(15), "modification-indices")
        case "Syntax":
            model.offer_editing(test)
        case "For a paper":
            display.confirmatory_paper(test)
        case "In lavaan":
            display.lavaan_lines(test)

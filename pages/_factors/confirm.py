"""The second step: test one model."""

import streamlit as st

from dimred_core.analyses.confirmation import findings
from dimred_core.analyses.confirmation.confirmation import CfaSettings
from dimred_core.analyses.factors.figures import path_diagram
from dimred_core.study import Study
from pages._factors import display, model
from pages._ui import controls, show


def draw(study: Study) -> None:
    # The groups have a step of their own, and a fault there must not stop this one.
    test = study.replace(group=None).confirmation
    model.choose(test, editable=True)
    with st.sidebar:
        controls.form(CfaSettings, ["identification"])
        controls.in_the_report(test)
    tested = test.tested
    show.finding(test.findings[0])
    show.chart(path_diagram(tested.loadings, tested.correlations), "cfa-paths")
    show.notes(test.notes)

    tables = findings.confirmation_tables(tested)
    match show.tabs("cfa", ["Validity", "Estimates", "Modification indices", "Syntax"]):
        case "Validity":
            show.finding(findings.validity_finding(tested), lead=False)
            display.table(tables["Validity"], "validity")
            display.table(tables["HTMT"], "htmt", "HTMT")
        case "Estimates":
            display.workbook(tables, "confirmatory")
            display.table(tables["Fit"], "cfa-fit")
            display.table(tables["Estimates"], "estimates")
        case "Modification indices":
            show.caption(findings.MODIFICATION_RULE)
            display.table(tables["Modification indices"].head(15), "modification-indices")
        case "Syntax":
            model.offer_editing(test)
    if study.table.matrix:
        show.next_step("Report", "write it up")
    else:
        show.next_view("compare groups", {"factors.step": model.COMPARE})

"""The second step: test one model."""

import streamlit as st

from dimred_core.analyses.confirmation import findings
from dimred_core.analyses.confirmation.confirmation import CfaSettings, confirm
from dimred_core.analyses.factors.figures import path_diagram
from dimred_core.data.prepare import Prepared
from pages._factors import display, model
from pages._ui import controls, jobs, show


def draw(prepared: Prepared) -> None:
    chosen = model.choose(prepared, editable=True)
    with st.sidebar:
        controls.form("cfa", CfaSettings, ["identification"])
    tested = jobs.run(confirm, prepared, chosen.settings, chosen.within, text="Testing the model")
    show.finding(findings.confirmation_finding(tested, chosen.origin))
    show.chart(path_diagram(tested.loadings, tested.correlations), "cfa-paths")
    show.notes(chosen.notes + tested.notes)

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
            model.offer_editing(chosen)
    if prepared.matrix:
        show.next_step("Report", "write it up")
    else:
        show.next_view("compare groups", "factors", step=model.COMPARE)

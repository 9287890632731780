"""Data: what is in this table, what is wrong with it, and how is it prepared?"""

import streamlit as st

from dimred_core.analyses.audit.checks import audit
from dimred_core.analyses.audit.findings import data_finding, data_issues, leading_issue
from dimred_core.errors import DimredError
from pages._data import columns, issues, sidebar, tabs
from pages._ui import show, state

QUESTION = "What is in this table, and how is it prepared?"

table = state.table()
try:
    prepared = state.prepared()
except DimredError as error:
    # This is the page where such a fault is mended, so its controls must stay.
    show.heading(QUESTION)
    issues.refusal(error, table)
    with st.sidebar:
        sidebar.draw(table, None)
    columns.editor(table, None)
    st.stop()

show.heading(QUESTION, prepared)
with st.sidebar:
    sidebar.draw(table, prepared)
checked = tabs.evidence(audit, prepared, "Checking the table")
leading = leading_issue(checked)
issues.headline(data_finding(checked), leading)
issues.others([issue for issue in data_issues(checked) if issue != leading])

bodies = tabs.bodies_for(prepared)
if opened := show.tabs("data", list(bodies)):
    bodies[opened](prepared, checked)
if checked.form in ("rows", "correlation"):
    show.next_step("Components", "how many dimensions are there?")
else:
    show.next_step("Map", "draw a map")

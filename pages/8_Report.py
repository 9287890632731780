"""Report: what can be claimed, and how is it reproduced?"""

import streamlit as st

from dimred_core.report.document import Report
from pages._report import editing, handing_over
from pages._ui import show, state

with st.sidebar:
    editing.title_and_notes()
study = state.study()
show.heading("What can be claimed?", study.prepared())
report = Report(study.review, state.project().write_up)
state.scratch()["reviewed"] = True

show.summary([sentence.text for sentence in report.sentences])
with st.container(horizontal=True, vertical_alignment="center"):
    show.file("Download the report", report.html, "report.html", primary=True)
    show.caption("One HTML file that opens offline. Print it from the browser for a PDF.")

bodies = {
    "Sections": editing.sections,
    "Read it": editing.preview,
    "Tables": handing_over.tables,
    "Reproduce": handing_over.reproduce,
    "Save the project": handing_over.save,
}
bodies[show.tabs("report", list(bodies)) or "Read it"](report)

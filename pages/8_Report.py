"""Report: what can be claimed, and how is it reproduced?"""

import streamlit as st

from dimred_core.report.review.document import report_html
from dimred_core.report.review.sections import kept_sections, summary_sentences
from pages._report import editing, handing_over
from pages._ui import reviewing, show, state

with st.sidebar:
    editing.title_and_notes()
show.heading("What can be claimed?", state.prepared())
reviewed = reviewing.run()

show.summary(summary_sentences(reviewed, kept_sections(reviewed)))
with st.container(horizontal=True, vertical_alignment="center"):
    show.file("Download the report", lambda: report_html(reviewed), "report.html", primary=True)
    show.caption("One HTML file that opens offline. Print it from the browser for a PDF.")

bodies = {
    "Sections": editing.sections,
    "Read it": editing.preview,
    "Tables": handing_over.tables,
    "Reproduce": handing_over.reproduce,
    "Save the project": handing_over.save,
}
bodies[show.tabs("report", list(bodies)) or "Read it"](reviewed)

"""Report: what can be claimed, and how is it reproduced?"""

from dataclasses import replace

import streamlit as st

from dimred_core.report.document import Report
from pages._report import editing, handing_over, reading
from pages._ui import show, state

study = state.study()
with st.sidebar:
    editing.title_and_notes()
    editing.amount(study)
show.heading("What can be claimed?", study.prepared())
report = Report(study.review, state.project().write_up)
state.scratch()["reviewed"] = True

show.summary([sentence.text for sentence in report.sentences])
show.caption(" ".join(report.left_out))
with st.container(horizontal=True, vertical_alignment="center"):
    show.file("Download the report", report.html, "report.html", primary=True)
    show.file("Download the slides", report.slides, "slides.pptx")
    show.caption("The report opens offline, and prints. The slides' charts can be edited.")
show.notes(replace(note, level="warning") for note in report.review.skipped)

bodies = {
    "Read it": reading.preview,
    "Sections": editing.sections,
    "Tables": handing_over.tables,
    "Reproduce": handing_over.reproduce,
    "Save the project": handing_over.save,
}
bodies[show.tabs("report", list(bodies)) or "Read it"](report)

"""Overview: open something. What did we find so far, and what next?"""

import streamlit as st

from pages._overview import findings, opening
from pages._ui import state

if not state.is_open():
    st.title("See what in the picture is real", anchor=False)
    st.text(
        "Dimred finds the dimensions, factors and groups in a table, and tests each against chance."
    )
    opening.upload_box("A table (CSV, Excel, Parquet, SPSS, Stata and more), or a saved project")
    opening.unread_file()
    st.subheader("Or try a sample", anchor=False)
    opening.samples()
    opening.recent_projects()
    st.stop()

with st.sidebar:
    opening.upload_box("Open another file" if state.has_data() else "Add this project's data")
    st.button("Samples and recent work", on_click=state.close, icon=":material/folder_open:")
    opening.forget_button()
opening.unread_file()
opening.other_data()

if not state.has_data():
    findings.as_saved()
elif state.seen(findings.REVIEW_ASKED) or state.scratch().get("reviewed"):
    findings.of_the_review(state.study())
else:
    findings.first_look(state.study())

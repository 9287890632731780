"""Overview: open something. What did we find so far, and what next?"""

import streamlit as st

from pages._overview import opening
from pages._ui import show, state

if not state.is_open():
    st.title("See what in the picture is real")
    st.text(
        "Dimred finds the dimensions, factors and groups in a table, and tests each against chance."
    )
    opening.upload_box()
    opening.unread_file()
    st.subheader("Or try a sample")
    opening.samples()
    opening.recent_projects()
    st.stop()

with st.sidebar:
    opening.upload_box()
    opening.forget_button()
opening.unread_file()
show.heading("What did we find?", state.prepared())

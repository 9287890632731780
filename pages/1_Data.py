"""Data: what is in this table, what is wrong with it, and how is it prepared?"""

import streamlit as st

from dimred_core.data.preparation import Preparation
from dimred_core.data.text.model_files import awaits_download
from dimred_core.errors import DimredError
from pages._data import columns, issues, sidebar, tabs, text
from pages._ui import show, state

QUESTION = "What is in this table, and how is it prepared?"

study = state.study()
try:
    prepared = study.prepared()
except DimredError as error:
    # This is the page where such a fault is mended, so its controls must stay.
    show.heading(QUESTION)
    with st.sidebar:
        sidebar.draw(study.own_table, None)
    if (model := study.recipe[Preparation].text_model) and awaits_download(model):
        text.ask_before_downloading(model)
        st.stop()
    issues.refusal(error, study.own_table)
    columns.editor(study.own_table, None)
    st.stop()

show.heading(QUESTION, prepared)
with st.sidebar:
    sidebar.draw(study.own_table, prepared)

audit = study.audit
first = audit.findings[0]
issues.headline(first, next((issue for issue in audit.issues if issue.finding == first), None))
issues.others([issue for issue in audit.issues if issue.finding != first])
if not prepared.text:
    text.offer(prepared)

bodies = tabs.bodies_for(prepared)
if opened := show.tabs("data", list(bodies)):
    bodies[opened](audit)
if study.components.obstacle:
    show.next_step("Map", "draw a map")
else:
    show.next_step("Components", "how many dimensions are there?")

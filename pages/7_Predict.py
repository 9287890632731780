"""Predict: does reducing help or hurt a model? Where do new rows fall?"""

import streamlit as st

from pages._predict import new_rows, scoring
from pages._ui import controls, show, state

SCORING, NEW_ROWS = "Predict a target", "Place new rows"

if state.has_data() and state.table().matrix:
    show.heading("Does reducing help or hurt a model?")
    show.not_applicable(
        "This file is a matrix of pairs. Prediction and new rows need a table with a row for "
        "each case.",
        "Map",
        "See the map of its items",
    )

task = NEW_ROWS
if state.has_data():
    with st.sidebar:
        task = controls.pick("predict", "task", "Task", [SCORING, NEW_ROWS], widget=st.radio)

if task == SCORING:
    scoring.draw(state.study().prediction)
    show.next_view("see where new rows fall", {"predict.task": NEW_ROWS})
else:
    new_rows.draw()
    if state.has_data():
        show.next_step("Report", "hand over what you found")

"""Factors: which latent traits explain these columns, and does the model hold?"""

import streamlit as st

from dimred_core.methods.efa import METHOD
from pages._factors import confirm, explore, invariance, items, model
from pages._ui import controls, show, state

if state.table().sparse is not None or state.table().matrix == "dissimilarity":
    show.not_applicable(
        "Factor analysis needs a dense table of rows, or a correlation matrix.",
        "Map",
        "Draw a map of this data",
    )

with st.sidebar:
    step = controls.pick("factors", "step", "Step", model.STEPS, widget=st.radio)
    items.controls_for_items()

prepared = state.prepared("efa")

if step == model.EXPLORE:
    show.heading(METHOD.purpose, prepared)
    explore.draw(prepared)
elif step == model.CONFIRM:
    show.heading("Does the model hold?", prepared)
    confirm.draw(prepared)
else:
    show.heading("Do the items mean the same in every group?", prepared)
    invariance.draw(prepared)

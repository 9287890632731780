"""Factors: which latent traits explain these columns, and does the model hold?"""

import streamlit as st

from dimred_core.methods.efa import METHOD
from pages._factors import confirm, explore, invariance, items, model
from pages._ui import controls, show, state

study = state.study()
if study.factors.obstacle:
    show.not_applicable(study.factors.obstacle, "Map", "Draw a map of this data")

with st.sidebar:
    step = controls.pick("factors", "step", "Step", model.STEPS, widget=st.radio)
    items.controls_for_items()

if step == model.EXPLORE:
    show.heading(METHOD.purpose, study.factors.prepared)
    explore.draw(study.factors)
elif step == model.CONFIRM:
    confirm.draw(study)
else:
    invariance.draw(study)

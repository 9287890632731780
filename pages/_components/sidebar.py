"""The Components page's controls."""

from collections.abc import Sequence

import streamlit as st

from dimred_core.analyses.components.how_many import Advice
from dimred_core.methods.pca import PcaSettings
from pages._ui import controls, state


def components_kept(advice: Advice) -> PcaSettings:
    """The k slider starts at the advised count, or at the two that a picture needs."""
    advised, most = advice.suggested_k, len(advice.shares)
    if most > 1:
        controls.form(PcaSettings, ["k"], most={"k": most})
    if advised and advised != state.study().settings(PcaSettings).k:
        st.button(
            f"Use the advised {advised}", on_click=lambda: state.choose(PcaSettings, k=advised)
        )
    return controls.form(PcaSettings, ["rotation"])


def plotted_pair(names: Sequence[str]) -> tuple[int, ...]:
    if len(names) <= 2:
        return tuple(range(len(names)))

    def pick(axis: str, label: str, choices: list[int]) -> int:
        hint = "What this direction of the plots shows."
        return controls.pick(
            "components", axis, label, choices, format_func=names.__getitem__, help=hint
        )

    across = pick("x", "Across", list(range(len(names))))
    return across, pick("y", "Up", [at for at in range(len(names)) if at != across])

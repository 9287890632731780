"""Which way each factor points."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dimred_core.analyses.factors.analysis import Factors
from dimred_core.analyses.factors.findings import direction_finding
from dimred_core.data.short_names import short_names
from dimred_core.methods.efa import EfaSettings
from dimred_core.notes import listing
from dimred_core.project.recipe import Recipe
from pages._ui import show, state
from pages._ui.text import markdown_safe


def controls_for(factors: Factors) -> None:
    """A button to turn each factor round, and a question wherever the data cannot decide."""
    solution = factors.solution
    with st.grid(min_column_width=170):
        for factor in range(len(solution.names)):
            _button(
                factors,
                factor,
                markdown_safe(f"Turn round {solution.names[factor]}"),
                turned=True,
                key=f"turn-{factor}",
                type="tertiary",
                icon=":material/swap_vert:",
                help="High scores become low ones. The items that it now rises with are then "
                "listed as reverse-keyed.",
                disabled=not any(factors.opposed_items(factor)),
            )
    short = dict(zip(solution.items, short_names(solution.items), strict=True))
    for factor in solution.model.undecided.nonzero()[0].tolist():
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(width="stretch"):
                show.finding(direction_finding(solution.names[factor]), lead=False)
            for items, turned in zip(factors.opposed_items(factor), (True, False), strict=True):
                label = markdown_safe(listing((short[item] for item in items), most=3))
                _button(factors, factor, label, turned, key=f"key-{factor}-{turned}")


def _button(factors: Factors, factor: int, label: str, turned: bool, **look: Any) -> None:
    key = factors.key_with(factor, turned)

    def keyed(recipe: Recipe) -> Recipe:
        names = factors.names_with_turned(recipe.names, factor) if turned else recipe.names
        return replace(recipe.choose(EfaSettings, reverse=key), names=names)

    st.button(label, on_click=state.edit_recipe, args=(keyed,), **look)

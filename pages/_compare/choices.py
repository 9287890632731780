"""The sidebar's controls for what is compared."""

from functools import partial
from typing import Any

import streamlit as st

from dimred_core.analyses.compare.analysis import Compare, CompareSettings
from dimred_core.analyses.compare.pictures import Picture
from dimred_core.analyses.compare.trials import sweepable
from dimred_core.parameters import Parameter
from dimred_core.project.recipe import Recipe
from pages._map import drill
from pages._ui import controls, show, state
from pages._ui.text import markdown_safe


def draw(compare: Compare) -> None:
    vary, kinds = compare.settings.vary, CompareSettings.parameters()["vary"].choices
    controls.choice(CompareSettings, "vary", vary, kinds or {}, widget=st.radio)
    if vary == "method":
        chosen = compare.compared_methods
        controls.choice(CompareSettings, "compare_methods", chosen, compare.able, st.multiselect)
    elif vary == "setting":
        titles = {name: compare.able[name] for name in compare.sweepable_methods}
        controls.choice(CompareSettings, "sweep_method", compare.swept_method, titles)
        for parameter in sweepable(compare.swept_method):
            _values_box(parameter, compare.swept_values[parameter.name])


def adopt(compare: Compare) -> None:
    """A button for each panel, which makes it the Map page's picture and goes there."""
    best = compare.best and compare.best.outcome
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="adopt"):
        st.markdown("**Use on the Map page:**", width="content")
        for at, picture in enumerate(compare.comparison.outcomes):
            kind: Any = "primary" if picture is best else "secondary"
            if st.button(markdown_safe(picture.trial.title), key=f"adopt-{at}", type=kind):
                _adopt(compare, picture)


def _adopt(compare: Compare, picture: Picture) -> None:
    state.edit_recipe(partial(compare.adopting, picture))
    drill.leave()
    state.scratch().pop("enlarged", None)
    show.switch_to("Map")


def _values_box(parameter: Parameter, text: str) -> None:
    def with_values(recipe: Recipe, typed: str) -> Recipe:
        others = [x for x in recipe[CompareSettings].sweep if x.split("=")[0] != parameter.name]
        own = [f"{parameter.name}={typed}"] * bool(typed)
        return recipe.choose(CompareSettings, sweep=(*others, *own))

    controls.bound(
        st.text_input,
        parameter.label,
        f"compare-{parameter.name}",
        text,
        lambda typed: state.edit_recipe(lambda recipe: with_values(recipe, typed.strip())),
        help=f"The values to try, with commas between them. {parameter.help}",
    )

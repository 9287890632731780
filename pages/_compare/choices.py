"""The sidebar's controls for what is compared."""

import streamlit as st

from dimred_core.analyses.compare.analysis import Compare, CompareSettings
from dimred_core.analyses.compare.pictures import Picture
from dimred_core.analyses.compare.trials import sweepable
from dimred_core.analyses.maps.analysis import Map
from dimred_core.parameters import Parameter
from dimred_core.project.recipe import Recipe
from pages._ui import controls, state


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


def adopt(mapped: Map, best: Picture) -> None:
    """Offer to make a swept setting the Map page's."""
    method = best.trial.method
    values = {p.name: getattr(best.settings, p.name) for p in sweepable(method)}
    in_use = mapped.method == method and values.items() <= mapped.method_settings.as_dict().items()
    label = "The Map page uses this setting" if in_use else "Use this setting on the Map page"
    st.button(
        label, type="primary", disabled=in_use, on_click=controls.map_with, args=(method, values)
    )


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

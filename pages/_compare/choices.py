"""The sidebar's controls for what is compared."""

from typing import Any

import streamlit as st

from dimred_core.analyses.compare.trials import (
    Trial,
    method_trials,
    parse_values,
    sweep_trials,
    sweepable,
    usual_values,
)
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.methods.fitting import input_kind
from dimred_core.methods.registry import methods_taking
from dimred_core.parameters import Parameter, Settings
from pages._ui import controls, state


def methods(prepared: Prepared, mapped: str, preparation: Preparation) -> tuple[Trial, ...]:
    """At first, the Map page's method beside the quick ones, so that nothing waits for UMAP."""
    titles = methods_taking(input_kind(prepared))
    linear = "pca" if "pca" in titles else "svd"
    saved = _saved("methods", list(dict.fromkeys([mapped, "tsne", linear])))
    chosen = [name for name in saved if name in titles]
    controls.bound(
        st.multiselect,
        "Methods",
        "compare-methods",
        chosen,
        lambda names: state.choose("compare", methods=names),
        options=list(titles),
        format_func=titles.get,
        help="Each runs under the settings that it has on the Map page, in two dimensions.",
    )
    return method_trials({x: state.recipe().method_settings(x) for x in chosen}, preparation)


def sweep(prepared: Prepared, mapped: str, preparation: Preparation) -> tuple[Trial, ...]:
    titles = {
        name: title
        for name, title in methods_taking(input_kind(prepared)).items()
        if sweepable(name)
    }
    method = controls.pick(
        "compare",
        "swept",
        "Method",
        list(titles),
        default=mapped if mapped in titles else "tsne",
        format_func=titles.get,
        help="The method whose settings are tried.",
    )
    typed = [(parameter, _values_box(method, parameter)) for parameter in sweepable(method)]
    values = {parameter.name: parse_values(parameter, text) for parameter, text in typed}
    return sweep_trials(method, state.recipe().method_settings(method), values, preparation)


def adopt(method: str, settings: Settings) -> None:
    """Offer to make a swept setting the Map page's."""
    values = {parameter.name: getattr(settings, parameter.name) for parameter in sweepable(method)}
    current = state.recipe().method_settings(method).as_dict()

    def use() -> None:
        state.choose(method, **values)
        state.choose("map", method=method)

    in_use = (
        state.recipe().map_method(is_matrix=False) == method and values.items() <= current.items()
    )
    label = "The Map page uses this setting" if in_use else "Use this setting on the Map page"
    st.button(label, type="primary", disabled=in_use, on_click=use)


def _saved(name: str, default: Any) -> Any:
    return state.recipe().choices.get("compare", {}).get(name, default)


def _values_box(method: str, parameter: Parameter) -> str:
    name = f"{method} {parameter.name}"
    text = _saved(name, usual_values(parameter))
    controls.bound(
        st.text_input,
        parameter.label,
        f"compare-{method}-{parameter.name}",
        text,
        lambda typed: state.choose("compare", **{name: typed.strip() or usual_values(parameter)}),
        help=f"The values to try, with commas between them. {parameter.help}",
    )
    return text

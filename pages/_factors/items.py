"""Choosing which columns are items."""

import streamlit as st

from dimred_core.analyses.factors.findings import items_finding
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.efa import EfaSettings
from pages._ui import controls, show, state

_CHANGES = {
    "ratings-only": ("Use every column", "all"),
    "not-all-ratings": ("Use only the ratings", "ratings"),
}


def number_columns() -> list[str]:
    return [column.name for column in state.table().columns if column.kind == "number"]


def controls_for_items() -> None:
    if state.table().matrix:
        controls.form(Reading, ["n"])
    with st.expander("Choose the items"):
        names = [column.name for column in state.table().columns]
        options = {"columns": number_columns(), "exclude": names}
        controls.form(Preparation, ["exclude", "columns"], options=options)
        parameter = EfaSettings.parameters()["reverse"]
        controls.bound(
            st.multiselect,
            parameter.label,
            "efa-reverse",
            [name for name in _key() if name in options["columns"]],
            lambda chosen: state.choose(EfaSettings, reverse=chosen),
            options=options["columns"],
            help=parameter.help,
        )


def _key() -> tuple[str, ...]:
    try:
        return state.study().factors.key
    except DimredError:  # The page says which name is unknown, and this control can replace it.
        return ()


def which_are_used(prepared: Prepared) -> None:
    """That the likes of age and gender are left out, or are not, with the click to change it."""
    if (finding := items_finding(prepared)) is None or state.presenting():
        return
    label, value = _CHANGES[finding.code]
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch"):
            show.caption(finding.text)
        st.button(label, on_click=lambda: state.choose(Preparation, factor_items=value))

"""Choosing which columns are items."""

import streamlit as st

from dimred_core.analyses.factors.findings import questionnaire_finding
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.factors.screening import find_questionnaire
from pages._ui import controls, show, state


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


def offer_ratings_only(prepared: Prepared) -> None:
    """One click to leave out the likes of age and gender, or to stop being asked."""
    found = find_questionnaire(prepared)
    kept = state.seen("factors.kept", ())
    if found is None or set(found.others) <= set(kept) or state.presenting():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch"):
            show.finding(questionnaire_finding(found), lead=False)
        st.button(
            "Use only the ratings",
            type="primary",
            on_click=lambda: state.extend(Preparation, "exclude", found.others),
        )
        st.button("Keep all", on_click=lambda: state.look("factors.kept", found.others))

"""The third step: whether the model is the same in every group."""

import streamlit as st

from dimred_core.analyses.confirmation import findings
from dimred_core.analyses.confirmation.confirmation import CfaSettings
from dimred_core.analyses.confirmation.invariance import check_invariance
from dimred_core.analyses.confirmation.sample import grouping_columns
from dimred_core.analyses.factors.figures import means_chart
from dimred_core.data.prepare import Prepared
from pages._factors import display, model
from pages._ui import controls, jobs, show


def draw(prepared: Prepared) -> None:
    columns = grouping_columns(prepared)
    if not columns:
        show.not_applicable(
            "Comparing groups needs a column that is not an item, such as a region or a date.",
            "Data",
            "Make a column a label",
        )
    with st.sidebar:
        parameter = CfaSettings.parameters()["group"]
        group = controls.pick("cfa", "group", parameter.label, columns, help=parameter.help)
    chosen = model.choose(prepared, editable=False).settings
    settings = CfaSettings(chosen.model, chosen.identification, group)
    tested = jobs.run(check_invariance, prepared, settings, text="Comparing the groups")

    show.finding(findings.invariance_finding(tested))
    display.table(findings.invariance_table(tested), "invariance")
    show.caption(f"{findings.group_sizes(tested)} {findings.INVARIANCE_RULE}")
    related = tested.steps[0].fit.items_related
    if related and tested.means is not None and tested.margins is not None:
        show.chart(means_chart(tested.means, tested.margins), "cfa-means")
    if tested.breaks:
        display.table(findings.breaks_table(tested), "items-that-differ", "Items that differ")
    show.notes(tested.notes)
    show.next_step("Report", "write it up")

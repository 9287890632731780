"""One group: its verdict, what sets it apart, its name and its members."""

from functools import partial

import streamlit as st

from dimred_core.analyses.groups import profile
from dimred_core.analyses.groups.figures import distributions_chart, effects_chart
from dimred_core.analyses.groups.findings import group_finding, membership
from dimred_core.analyses.groups.profile_findings import profile_finding, profile_table
from dimred_core.data.labelling import original_rows
from pages._groups.view import View
from pages._ui import controls, show, state


def describe(view: View) -> None:
    prepared, groups, titles = view.prepared, view.groups, view.titles
    choice, naming = st.columns(2, gap="medium")
    with choice:
        number = _chosen(view)
    with naming:
        controls.bound(
            st.text_input,
            "Name this group",
            "groups-name",
            view.names[number - 1],
            partial(state.rename, "groups", view.signatures, number - 1),
            placeholder="The name is used on every page and in the report",
            max_chars=60,
        )
    members = groups.labels == number
    described = profile(prepared, members)
    group = groups.groups[number - 1]
    show.finding(group_finding(group, titles), lead=False)
    show.finding(profile_finding(described, group.verdict == "holds"), lead=False)
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(effects_chart(described, f"What sets {titles[number]} apart"), "group-effects")
    with right:
        show.chart(distributions_chart(described, titles[number]), "group-distributions")
    for note in described.notes:
        show.caption(note.text)
    with st.container(horizontal=True):
        show.download(
            lambda: original_rows(prepared, members, membership(groups, view.names)[members]),
            f"group-{number}",
            "This group's members",
        )
        show.download(
            lambda: original_rows(prepared, added=membership(groups, view.names)),
            "groups",
            "Every row with its group",
        )
        show.download(
            profile_table(described), f"profile-{number}", "Every column's effect", index=True
        )


def _chosen(view: View) -> int:
    """Kept out of the project: looking at another group is not a change to the analysis."""
    titles = view.titles
    options = {f"{titles[one.number]} ({one.verdict})": one.number for one in view.groups.groups}
    number = min(state.scratch().get("group", 1), len(options))

    def save(option: str) -> None:
        state.scratch()["group"] = options[option]

    listed = list(options)
    controls.bound(
        st.selectbox, "Look at", "groups-group", listed[number - 1], save, options=listed
    )
    return number

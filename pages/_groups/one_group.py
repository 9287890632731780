"""One group: its verdict, what sets it apart, its name and its members."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from dimred_core.analyses.groups.analysis import Grouping
from dimred_core.analyses.groups.figures import distributions_chart, effects_chart
from dimred_core.analyses.groups.findings import group_finding
from dimred_core.analyses.groups.markers import MarkerProfile
from dimred_core.analyses.groups.profile_findings import profile_finding, profile_table
from dimred_core.analyses.groups.profiles import Profile
from dimred_core.data.features import is_about_text
from pages._groups import editing, markers
from pages._ui import controls, show, state


def describe(grouping: Grouping) -> None:
    groups, titles = grouping.judged, grouping.titles
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = _chosen(grouping)
        controls.bound(
            st.text_input,
            "Name this group",
            "groups-name",
            grouping.names[number - 1],
            partial(state.rename, grouping, number - 1),
            placeholder=titles[number],
            help="The name follows these rows, on every page and in the report.",
            max_chars=60,
        )
        editing.buttons(grouping, number)
    members = groups.labels == number
    described = grouping.profile(members)
    group = groups.groups[number - 1]
    show.finding(group_finding(group, titles), lead=False)
    show.finding(profile_finding(described, group in groups.supported), lead=False)
    _details(grouping, described, number)
    for note in described.notes:
        show.caption(note.text)
    with st.container(horizontal=True):
        show.download(
            partial(grouping.rows, number),
            f"group-{number}",
            "This group's members",
        )
        show.download(
            grouping.rows,
            "groups",
            "Every row with its group",
        )
        label = "Its markers" if isinstance(described, MarkerProfile) else "Every column's effect"
        show.download(profile_table(described), f"profile-{number}", label, index=True)


def _details(grouping: Grouping, described: Profile, number: int) -> None:
    parts: list[Callable[[], None]] = []
    if not described.effects.empty:
        effects = effects_chart(described, f"What sets group {number} apart")
        parts.append(partial(show.chart, effects, "group-effects"))
    if described.quantiles:
        spreads = distributions_chart(described, f"Group {number}")
        parts.append(partial(show.chart, spreads, "group-distributions"))
    if is_about_text(grouping.prepared):
        parts.append(partial(markers.typical, grouping, number))
    for side, draw in zip(st.columns(len(parts) or 1, gap="medium"), parts, strict=False):
        with side:
            draw()


def _chosen(grouping: Grouping) -> int:
    """Kept out of the project: looking at another group is not a change to the analysis."""
    titles = grouping.titles
    options = {
        f"{one.number}. {titles[one.number]} ({one.verdict})": one.number
        for one in grouping.judged.groups
    }
    number = min(state.scratch().get("group", 1), len(options))

    def save(option: str) -> None:
        state.scratch()["group"] = options[option]

    listed = list(options)
    controls.bound(
        st.selectbox, "Look at", "groups-group", listed[number - 1], save, options=listed
    )
    return number

"""The report's account of the groups' words or genes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dimred_core.analyses.base import Section
from dimred_core.analyses.groups.wording import TYPICAL, distinctive_names
from dimred_core.data.features import features_behind
from dimred_core.notes import Finding, listing

if TYPE_CHECKING:
    from dimred_core.analyses.groups.analysis import Grouping

_MOST_NAMED = 3


def marker_sections(groups: "Grouping") -> Iterator[Section]:
    """None if nothing marks any group out."""
    features, table = features_behind(groups.prepared), groups.markers
    if features is None or table is None:
        return
    each = (distinctive_names(groups.prepared, groups.judged.labels, x) for x in groups.titles)
    leading = dict.fromkeys(names[0] for names in each if names)
    if not leading:
        return
    quoted = "“{}”" if features.noun == "word" else "{}"
    examples = listing(map(quoted.format, list(leading)[:_MOST_NAMED]))
    yield Section(
        "profiles" if features.names_groups else "markers",
        f"The groups' {features.noun}s",
        groups.page,
        Finding("groups-markers", f"The groups differ in {features.noun}s such as {examples}."),
        groups.portraits_chart if features.names_groups else None,
        table=table.drop(columns=TYPICAL, errors="ignore"),
        weight=70 * features.names_groups,  # Words beside the inputs are too often incidental.
        quoting_table=table if TYPICAL in table else None,
    )

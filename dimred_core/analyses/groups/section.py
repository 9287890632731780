"""The report's account of who the groups are."""

from typing import TYPE_CHECKING

from dimred_core.analyses.base import Section
from dimred_core.analyses.groups import profile_findings
from dimred_core.analyses.groups.islands import FEWEST_ROWS
from dimred_core.notes import Finding, listing

if TYPE_CHECKING:
    from dimred_core.analyses.groups.analysis import Grouping

_MOST_PROFILED = 12


def profiles_section(groups: "Grouping") -> Section:
    judged, titles, sentence = groups.judged, groups.titles, ""
    assert judged.portraits is not None
    sources = dict(zip(groups.prepared.columns, groups.prepared.preparer.sources, strict=True))
    leading = list(dict.fromkeys(sources[name] for name in judged.portraits.shifts))
    finding = Finding("groups-differ", f"The groups differ most in {listing(leading[:3])}.")
    each = [
        profile_findings.profile_finding(
            groups.profile(judged.labels == group.number),
            group in judged.supported,
            f"the rows of “{titles[group.number]}”",
        )
        for group in judged.groups[:_MOST_PROFILED]
        if group.size >= FEWEST_ROWS
    ]
    if found := groups.associations():
        outside = profile_findings.associations_finding(found, titles)
        if found[0].beyond_chance:
            finding, sentence = outside, profile_findings.association_sentence(found[0], titles)
        else:
            each.append(outside)
    title, chart = "What sets the groups apart", groups.portraits_chart
    return Section(
        "profiles", title, groups.page, finding, chart, tuple(each), None, sentence, weight=20
    )

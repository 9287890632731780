"""The report's account of the groups: whether they are real, who they are, and their outcomes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from dimred_core.analyses.base import Section
from dimred_core.analyses.groups import findings as words
from dimred_core.analyses.groups import profile_findings
from dimred_core.analyses.groups.cards import group_cards, is_described
from dimred_core.analyses.groups.outcome import group_outcomes
from dimred_core.analyses.groups.outside import Association
from dimred_core.analyses.groups.profile_section import marker_sections
from dimred_core.analyses.later import Later
from dimred_core.data.features import naming_features
from dimred_core.notes import Finding, counted, listing

if TYPE_CHECKING:
    from dimred_core.analyses.groups.analysis import Grouping

_MOST_PROFILED = 12
_WORTH_SAYING = 0.15  # In a long table, a far weaker association is still beyond chance.
_MAP_WIDTH = 710  # pixels


def group_sections(groups: "Grouping") -> Iterator[Section]:
    judged, mapped = groups.judged, groups.study.map
    outcomes = group_outcomes(groups) if judged.groups else None
    outside = _outside(groups, outcomes.by_group.target.name if outcomes else None)
    differing = [one for one in outside if one.beyond_chance]
    is_offered = judged.basis == "convenience"
    verdicts = words.verdict_table(judged, groups.names)[words.BRIEF_COLUMNS]
    height = 450 if len(judged.groups) <= 4 else 400  # The cards share a printed page with it.
    yield Section(
        "map",
        groups.title,
        mapped.page,
        groups.findings[0],
        partial(mapped.chart, groups.coloring(), mapped.twin),
        mapped.findings,
        verdicts if judged.groups else None,
        words.groups_sentence(judged, groups.names),
        # Groups that the analyst asked for come first, even if none proves real.
        weight=120 if judged.basis in ("number", "edits") else 90,
        picture=partial(mapped.labeled_chart, _MAP_WIDTH, height, key=False),
        cards=group_cards(groups, outcomes, differing) if judged.groups else None,
        left_out=tuple(_left_out(groups)),
    )
    if outcomes:
        title = f"How the groups differ in {outcomes.by_group.target.name}"
        chart, weight = outcomes.chart if outcomes.differ else None, 55 if is_offered else 86
        yield Section("outcomes", title, groups.page, outcomes.finding, chart, weight=weight)
    if judged.groups and not is_offered:
        if not naming_features(groups.prepared):
            yield _profiles_section(groups, [] if differing else outside)
        yield from marker_sections(groups)
    if differing and not is_offered:
        yield _outside_section(groups, outside)


def _outside(groups: "Grouping", target: str | None) -> list[Association]:
    """The other columns that did not form the groups, without the figures of tiny groups."""
    described = [number for number in groups.titles if is_described(groups.judged.labels, number)]
    found = (
        replace(one, table=one.table[one.table.index.isin(described)])
        for one in (groups.associations() if described else ())
        if one.column != target
    )
    return [one for one in found if len(one.table) > 1]


def _left_out(groups: "Grouping") -> Iterator[str]:
    judged, every = groups.judged, len(groups.study.map.every_prepared.rows)
    if (mapped := len(judged.labels)) < every:
        counted_rows = f", but the groups count all {every:,}" if judged.groups else ""
        yield f"The map is of a random {mapped:,} rows{counted_rows}."
    if judged.groups and (loners := every - sum(group.size for group in judged.groups)):
        yield f"{counted(loners, 'row is', 'rows are')} too unusual to be in any group."


def _profiles_section(groups: "Grouping", unrelated: Sequence[Association]) -> Section:
    judged, titles = groups.judged, groups.titles
    assert judged.portraits is not None
    sources = dict(zip(groups.prepared.columns, groups.prepared.preparer.sources, strict=True))
    leading = list(dict.fromkeys(sources[name] for name in judged.portraits.shifts))
    finding = Finding("groups-differ", f"The groups differ most in {listing(leading[:3])}.")

    def each() -> Iterator[Finding]:
        for group in judged.groups[:_MOST_PROFILED]:
            if is_described(judged.labels, group.number):
                yield profile_findings.profile_finding(
                    groups.profile(judged.labels == group.number),
                    group in judged.supported,
                    f"the rows of “{titles[group.number]}”",
                )
        if unrelated:
            yield profile_findings.associations_finding(unrelated, titles)

    title, chart = "What sets the groups apart", groups.portraits_chart
    return Section("profiles", title, groups.page, finding, chart, Later(each), weight=70)


def _outside_section(groups: "Grouping", outside: Sequence[Association]) -> Section:
    from dimred_core.analyses.groups.figures import association_chart

    strongest, titles = outside[0], groups.titles
    weight = 82 if groups.study.prediction.obstacle else 71  # A target's outcomes say more.
    return Section(
        "outside",
        "What else the groups differ in",
        groups.page,
        profile_findings.associations_finding(outside, titles),
        partial(association_chart, strongest, titles),
        sentence=profile_findings.association_sentence(strongest, titles),
        weight=weight * (strongest.strength >= _WORTH_SAYING),
        question=f"classes of {strongest.column}",
    )

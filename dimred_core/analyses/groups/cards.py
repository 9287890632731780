"""A card for each group: its share, firmness and outcome, and what marks it out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from dimred_core.analyses.cards import Card, Cards, Mark, Statistic
from dimred_core.analyses.groups.evidence import Group, Verdict
from dimred_core.analyses.groups.outcome import GroupOutcomes, commonest
from dimred_core.analyses.groups.outside import Association
from dimred_core.analyses.groups.profile_findings import contrast_of, notable_effects
from dimred_core.analyses.groups.profiles import Profile
from dimred_core.analyses.groups.wording import described
from dimred_core.analyses.later import Later
from dimred_core.analyses.totals.analysis import total_text
from dimred_core.analyses.totals.sums import Sums
from dimred_core.data.features import naming_features
from dimred_core.data.privacy import may_describe
from dimred_core.data.short_names import short_names
from dimred_core.errors import DimredError
from dimred_core.notes import amount, counted, listing, percent

if TYPE_CHECKING:
    from dimred_core.analyses.groups.analysis import Grouping

Line = Callable[[int | None], Statistic]  # of a group by its number, or of all rows

_MOST_MARKS, _LONGEST_NAME = 5, 60
_NARROW = 0.4  # of the other rows' spread
_FIRMNESS: dict[Verdict, tuple[str, str]] = {
    "holds": ("Holds", "clearly apart from the rest"),
    "overlaps": ("Overlaps", "real, but touches another"),
    "one-column": ("One column", "just values of {}"),
    "one-word": ("One word", "shares a word, not a topic"),
    "slice": ("Slice", "its border is a choice"),
    "fragile": ("Fragile", "changes with the sample"),
}


def group_cards(
    groups: "Grouping", outcomes: GroupOutcomes | None, outside: Sequence[Association]
) -> Cards:
    """`outside` are the columns that differ between the groups, and did not form them."""
    every = len(groups.study.map.every_prepared.rows)
    shares = [one.weighted_share or one.size / every for one in groups.judged.groups]
    lines: list[Line] = [partial(_share, groups, shares, every)]
    if outcomes:
        lines.append(outcomes.statistic)
    elif label := next((one for one in outside if not one.is_measure), None):
        lines.append(partial(_commonest_label, label))
    if groups.study.totals.is_asked:
        with suppress(DimredError):  # Its own section is skipped, with the reason.
            lines.append(partial(_total, groups.study.totals.sums))
    each = tuple(_card(groups, group, lines, outcomes) for group in groups.judged.groups)
    found = (_FIRMNESS[group.verdict] for group in groups.judged.groups)
    meanings = {word: meaning.format("a column or two") for word, meaning in found}
    caption = "What marks a group out is given as medians, or as shares of the rows."
    if features := naming_features(groups.prepared):
        caption = f"What marks a group out is the share of its rows that have each {features.noun}."
    caution = ""
    if outcomes and not outcomes.differ:
        caution = f"The differences in {outcomes.by_group.target.name} may be chance."
    largest = each[int(np.argmax(shares))]
    headline = (
        f"The {'larger' if len(each) == 2 else 'largest'} of the {len(each)} groups is "
        f"“{largest.name}”, with {largest.statistics[0].text} of {_the_rows(groups)}."
    )
    overall = tuple(line(None) for line in lines)
    others = every - sum(card.rows for card in each)
    return Cards("group", headline, each, overall, others, meanings, caption, caution)


def is_described(labels: np.ndarray, number: int) -> bool:
    """Whether a group's figures may be handed over, and those of the rest beside them."""
    inside = int(np.count_nonzero(labels == number))
    return may_describe(min(inside, len(labels) - inside))


def _card(
    groups: "Grouping", group: Group, lines: Sequence[Line], outcomes: GroupOutcomes | None
) -> Card:
    from dimred_core.analyses.groups.card_figures import group_color, place_chart

    labels, number, name = groups.judged.labels, group.number, groups.titles[group.number]
    marks: Sequence[Mark] = ()
    remark = "Too few rows to describe."
    if is_described(labels, number):
        marks = Later(lambda: _marks(described(groups.prepared, labels == number, with_rule=False)))
        remark = "No single column sets it apart."
    firmness, meaning = _FIRMNESS[group.verdict]
    statistics = tuple(line(number) for line in lines)
    clause = outcomes.clause(number) if outcomes else ""
    return Card(
        number,
        name,
        group_color(number),
        group.size,
        statistics,
        firmness,
        meaning.format(listing(group.columns, most=3)),
        marks,
        remark,
        f"“{name}” is {statistics[0].text} of {_the_rows(groups)}{clause}.",
        lambda: place_chart(groups.study.map.result.points, labels, number),
    )


def _marks(profile: Profile) -> Iterator[Mark]:
    from dimred_core.figures.axes import shortened

    sources = profile.effects["source"].unique()
    short = {
        x: shortened(name, _LONGEST_NAME)
        for x, name in zip(sources, short_names(sources), strict=True)
    }
    notable = notable_effects(profile)
    # Several columns can say one thing, as "No internet service" does in each of the add-ons.
    notable = notable[~notable[["mean", "rest_mean"]].duplicated()]
    for _, line in notable.head(_MOST_MARKS).iterrows():
        figure, here, elsewhere = contrast_of(line)
        level = f": {shortened(line['level'], _LONGEST_NAME)}" * bool(line["level"])
        yield Mark(
            short[line["source"]] + level + " (average)" * (figure == "mean"), here, elsewhere
        )
    # A group in the middle of a scale has an ordinary median, and is told by how narrow it is.
    for name, quantiles in profile.quantiles.items() if notable.empty else ():
        ours, theirs = quantiles[:, [1, 3]]
        if np.ptp(ours) < _NARROW * np.ptp(theirs):
            ends = (" to ".join(amount(end, 3) for end in side) for side in (ours, theirs))
            yield Mark(f"{short[name]} (middle half)", *ends)


def _the_rows(groups: "Grouping") -> str:
    return "the weighted rows" if groups.prepared.weights else "the rows"


def _share(
    groups: "Grouping", shares: Sequence[float], every: int, number: int | None
) -> Statistic:
    label = "weighted share" if groups.prepared.weights else "share of rows"
    if number is None:
        return Statistic(label, "100%", counted(every, "row"))
    size = groups.judged.groups[number - 1].size
    return Statistic(label, percent(shares[number - 1]), counted(size, "row"))


def _commonest_label(label: Association, number: int | None) -> Statistic:
    shares = label.table.reindex([number]).to_numpy(float)[0]
    return commonest(label.column, tuple(map(str, label.table.columns)), shares)


def _total(sums: Sums, number: int | None) -> Statistic:
    label = f"total {sums.column}"
    if number is None:
        without = f"without {counted(sums.withheld, 'row')}" if sums.withheld else ""
        return Statistic(label, total_text(sums.total), without)
    if number not in sums.table.index:
        return Statistic(label, "")
    total, share = sums.table.loc[number, ["total", "share_of_total"]]
    note = f"{percent(share)} of {sums.whole()}" if np.isfinite(share) else ""
    return Statistic(label, total_text(total), note)

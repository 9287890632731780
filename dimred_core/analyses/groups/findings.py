"""How firm the groups are, in a manager's words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.evidence import VERDICTS, Group, Groups, Recurrence, Verdict
from dimred_core.analyses.groups.islands import smallest_group
from dimred_core.notes import Finding, Note, counted, info, listing, percent

VERDICT_MEANINGS: dict[Verdict, str] = {
    "holds": "There is a gap between it and every other group.",
    "overlaps": "It is a separate population that touches another.",
    "one-column": "It is only the values of discrete columns, and goes when they are left out.",
    "one-word": "Its texts share a word or two, but no topic could be shown behind them.",
    "slice": "It comes back, but no border could be shown: it may be a cut through one population.",
    "fragile": "No border could be shown, and it changes with the sample.",
}
HOW_IT_IS_TESTED = (
    "A group gets the verdict of its weakest border. A gap is looked for in the original columns, "
    "on held-out rows. Groups that touch must be further apart than the same cut would make them "
    "in one population with the same columns and correlations. A group comes back if three "
    "quarters of its rows are together again when the search is repeated on a random 80% of the "
    "rows. The tests are cautious: a group of under about 30 rows, or one under about 4 standard "
    "deviations from the next, is often missed."
)

BRIEF_COLUMNS = ["Group", "Verdict", "Rows", "Apart (SD)", "Comes back"]
"""The part of `verdict_table` that fits beside a map."""

_MOST_NAMED = 4
_WHAT_THEY_DO: dict[Verdict, tuple[str, str]] = {
    "holds": ("holds", "hold"),
    "overlaps": ("overlaps another", "overlap"),
    "one-column": ("is only a value of {}", "are only values of {}"),
    "one-word": ("only shares a word", "only share a word"),
    "slice": ("is a slice", "are slices"),
    "fragile": ("is fragile", "are fragile"),
}
_WHAT_THAT_MEANS: dict[Verdict, str] = {
    "holds": "A group that holds has a gap around it in {}.",
    "overlaps": "Groups that overlap are separate populations, with some rows between them.",
    "slice": "A slice comes back in other samples, but its border is a choice.",
    "fragile": "A fragile group changes with the sample.",
}


def group_names(groups: Groups, names: Sequence[str] = ()) -> dict[int, str]:
    """By number. `names` are the user's, in the groups' order, with "" for the suggested one."""
    given = dict(enumerate(names, start=1))
    titles = {
        one.number: given.get(one.number) or one.name or f"Group {one.number}"
        for one in groups.groups
    }
    uses = Counter(titles.values())
    return {n: title if uses[title] == 1 else f"{title} #{n}" for n, title in titles.items()}


def named_labels(groups: Groups, names: Sequence[str] = ()) -> pd.Categorical:
    """Each row's group and its verdict, to colour by."""
    titles = group_names(groups, names)
    categories = [f"{titles[group.number]} ({group.verdict})" for group in groups.groups]
    return pd.Categorical.from_codes(np.maximum(groups.labels - 1, -1), categories)


def groups_finding(groups: Groups) -> Finding:
    finding = _verdicts_finding(groups)
    if not groups.is_thinned:
        return finding
    caution = (
        f"Only {groups.rows_judged:,} nearly independent rows count as evidence, since an island "
        "on the map may be a single unit or a stretch of time."
    )
    return replace(finding, detail=f"{caution} {finding.detail}".strip())


def _verdicts_finding(groups: Groups) -> Finding:
    count, supported = len(groups.groups), groups.supported
    if not count:
        return _no_groups(groups)
    if groups.basis == "convenience":
        columns = _defining_columns(groups)
        origin = f", which follow the values of {columns}" if columns else ""
        return Finding(
            "only-segments",
            "No separate groups could be shown.",
            f"For something to work with, the rows are cut into {count} segments{origin}. Their "
            "borders are a choice and not a discovery, and you can choose any other number.",
            "nothing",
        )
    has_columns = groups.portraits is None or groups.portraits.noun == "column"
    space = "the original columns" if has_columns else "the data, and not only on the map"
    meanings = [text.format(space) for key, text in _WHAT_THAT_MEANS.items() if groups.having(key)]
    detail = " ".join([*meanings, *_what_is_supported(groups)])
    every = "Both groups" if count == 2 else f"All {count} groups"
    if len(groups.having("holds")) == count:
        reason = f"Each has a gap around it in {space}."
        return Finding(
            "groups-hold", f"{every} hold.", " ".join([reason, *_what_is_supported(groups)])
        )
    if len(groups.having("overlaps")) == count:
        return Finding("groups-overlap", f"The rows form {count} groups, which overlap.", detail)
    if len(supported) == count:
        text = f"The rows form {count} groups: {_tally(groups)}."
        return Finding("groups-hold-or-overlap", text, detail)
    text = f"Of these {count} groups, {_tally(groups)}."
    if supported:
        return Finding("some-groups-hold", text, detail)
    return Finding("no-group-holds", text, detail, "nothing")


def groups_sentence(groups: Groups, user_names: Sequence[str]) -> str:
    """For a summary, where it stands alone."""
    supported, count = groups.supported, len(groups.groups)
    if groups.too_few_rows and not count:
        if groups.is_thinned:
            return "The rows hang together too closely to tell whether they also form groups."
        return "There are too few rows to tell whether they form groups."
    if not supported:
        if groups.basis in ("number", "edits") and count:
            natural = "no real border between them could be shown"
            if groups.supported_count:
                natural = f"the evidence supports {groups.supported_count}"
            return f"The rows are cut into {count} groups, as the analyst asked; {natural}."
        if groups.having("one-word") and groups.basis == "evidence":
            return "No topics could be shown: the texts only gather around single words."
        cut = f" For convenience, the rows are cut into {count} segments"
        if len(groups.having("one-column")) == count:
            cut += f", which follow the values of {_defining_columns(groups)}"
        return "No separate groups could be shown." + f"{cut}." * bool(count)
    names = [user_names[group.number - 1] for group in supported]
    called = f" ({listing(names, _MOST_NAMED + 2)})" if all(names) else ""
    if len(groups.having("holds")) == count:
        return (
            f"The rows form {counted(count, 'real group')}{called}, with gaps that are in the data "
            "and not just in the picture."
        )
    if len(groups.having("overlaps")) == count:
        return f"The rows form {count} real groups{called}, which overlap."
    if len(supported) == count:
        apart = len(groups.having("holds"))
        return (
            f"The rows form {count} real groups{called}: {counted(apart, 'stands', 'stand')} "
            f"clearly apart, and {counted(count - apart, 'touches another', 'overlap')}."
        )
    real = counted(len(supported), "is", "are")
    return (
        f"The rows are divided into {count} groups, of which {real} real; the borders of the "
        "rest are more a choice than a discovery."
    )


def group_finding(group: Group, names: dict[int, str]) -> Finding:
    """One group's verdict. `names` is from `group_names`."""
    title, nearest = f"“{names[group.number]}” ({counted(group.size, 'row')})", names[group.nearest]
    apart = f"It is {group.gap.separation:.1f} standard deviations from “{nearest}”"
    returned = f"It came back in {_out_of(group.resamples)} resamples of the rows."
    support = (
        f"{returned} {percent(group.sure_share).capitalize()} of its rows surely belong to it."
    )
    if group.verdict == "holds":
        emptier = 1 - group.gap.density
        gap = (
            f", and the space between them is {emptier:.0%} emptier than either" if emptier else ""
        )
        return Finding(
            "group-holds",
            f"{title} holds: it is a real group.",
            f"{apart}{gap}. {support}{_pieces(group)}",
        )
    if group.verdict == "overlaps":
        return Finding(
            "group-overlaps",
            f"{title} is a real group that overlaps another.",
            f"{apart}. No gap could be shown, but one population would not split so far. {support}",
        )
    if group.words:
        return Finding(
            "group-one-word",
            f"{title} only gathers around {listing(f'“{word}”' for word in group.words)}.",
            "Its words meet no more often than by chance, so no topic could be shown behind them. "
            "A search would find much the same texts.",
            "nothing",
        )
    if group.is_one_unit:
        text = f"{title} stands apart, but nearly all of its cells have one {group.columns[0]}."
        return Finding("group-one-unit", text, "It may be a batch effect.", "nothing")
    if group.verdict == "one-column":
        them = "that column" if len(group.columns) == 1 else "those columns"
        return Finding(
            "group-one-column",
            f"{title} is only the rows with certain values of {listing(group.columns)}.",
            f"Without {them} no border could be shown. A filter would find nearly the same rows.",
            "nothing",
        )
    if group.copies:
        text = f"{title} is mostly copies of a few rows."
        return Finding("group-of-copies", text, "Copies count as evidence only once.", "nothing")
    if group.verdict == "slice":
        return Finding(
            "group-slice",
            f"{title} is a slice: it can be used, but its border is a choice.",
            f"No border could be shown between it and “{nearest}”. {returned}",
            "nothing",
        )
    return Finding(
        "group-fragile",
        f"{title} is fragile: another sample would give other groups.",
        f"No border could be shown between it and “{nearest}”. {returned}",
        "caution",
    )


def verdict_table(
    groups: Groups, names: Sequence[str] = (), seeds: Sequence[Recurrence] = ()
) -> pd.DataFrame:
    """`seeds` says how each group keeps together on the other seeds' maps."""
    titles = group_names(groups, names)
    lines = [
        {
            "No.": group.number,
            "Group": titles[group.number],
            "Verdict": group.verdict,
            "Rows": group.size,
            **({"Weighted share": percent(group.weighted_share)} if group.weighted_share else {}),
            "Apart (SD)": round(group.gap.separation, 1) if group.gap.separation > 0 else np.nan,
            "Comes back": _out_of(group.resamples),
            **({"Together on other maps": _out_of(seeds[at])} if seeds else {}),
            "Nearest": titles[group.nearest],
            "In words": group_finding(group, titles).text,
        }
        for at, group in enumerate(groups.groups)
    ]
    return pd.DataFrame(lines, columns=None if lines else ["No.", *BRIEF_COLUMNS])


def counts_finding(by_count: pd.DataFrame, supported_count: int) -> Finding:
    """`by_count` is from `stability_by_count`."""
    steady = by_count.index[by_count["steady"] == by_count.index]
    supports = (
        f"The evidence supports {counted(supported_count, 'group')}."
        if supported_count
        else "No number of groups is supported by the evidence."
    )
    if not len(steady):
        text = "At every number tried, some group changes with the sample."
        return Finding("no-steady-number", text, supports, "nothing")
    numbers = listing(steady, most=12).replace(" and ", " or ")
    return Finding("steady-numbers", f"With {numbers} groups, every group comes back.", supports)


def membership_notes(groups: Groups, labels: np.ndarray) -> Iterator[Note]:
    """`labels` are those of every row, mapped or not."""
    rows = len(labels)
    if groups.is_thinned:
        yield info(
            "judged-on-independent-rows",
            f"Rows of one unit, or near in time, are alike. So groups were looked for in "
            f"{groups.rows_judged:,} of the {rows:,} rows that are nearly independent, and then "
            "every row was given its group, if there are any.",
        )
    elif groups.rows_judged < rows:
        yield info(
            "judged-on-sample",
            f"Groups were looked for in a fixed random sample of {groups.rows_judged:,} of the "
            f"{rows:,} rows, and then every row was given its group, if there are any. A group of "
            f"under {counted(smallest_group(rows), 'row')} would not be found.",
        )
    if groups.groups and (loners := int(np.count_nonzero(labels < 0))):
        they = "It is" if loners == 1 else "They are"
        text = f"{counted(loners, 'row belongs', 'rows belong')} to no group. {they} far from all."
        yield info("rows-without-group", text)


def _no_groups(groups: Groups) -> Finding:
    if groups.basis == "edits":
        text = "After your edits, there are no groups left to compare."
        return Finding("edited-away", text, "Undo an edit, or choose a number.", "nothing")
    if groups.too_few_rows and groups.is_thinned:
        text = "There are too few independent rows to tell groups apart."
        return Finding("too-few-independent-rows", text, tone="nothing")
    if groups.too_few_rows:
        text = "There are too few rows to tell groups apart."
        return Finding("too-few-rows", text, tone="nothing")
    return Finding(
        "no-groups",
        "No separate groups could be shown.",
        "No gap was found, and no split beats what one population would give. Choose a number of "
        "groups to cut the rows into segments for convenience.",
        "nothing",
    )


def _what_is_supported(groups: Groups) -> list[str]:
    if groups.basis == "evidence" or len(groups.supported) == groups.supported_count > 0:
        return []
    if groups.supported_count:
        return [f"Left to choose, Dimred finds {counted(groups.supported_count, 'group')}."]
    return ["Left to choose, Dimred can show no separate groups."]


def _tally(groups: Groups) -> str:
    columns = _defining_columns(groups)
    whole = {len(groups.groups): "both" if len(groups.groups) == 2 else "all"}
    return listing(
        f"{whole.get(count, count)} {_WHAT_THEY_DO[verdict][count > 1].format(columns)}"
        for verdict in VERDICTS
        if (count := len(groups.having(verdict)))
    )


def _defining_columns(groups: Groups) -> str:
    names = (name for group in groups.having("one-column") for name in group.columns)
    return listing(dict.fromkeys(names), _MOST_NAMED)


def _out_of(test: Recurrence) -> str:
    return f"{test.returns} of {len(test.overlaps)}"


def _pieces(group: Group) -> str:
    if not group.columns:
        return ""
    return f" A map may draw it in pieces, but only {listing(group.columns)} divides them."

"""Which groups are real, in a manager's words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dimred_core.analyses.groups import Group, Groups, Verdict
from dimred_core.analyses.groups.evidence import VERDICTS, Recurrence
from dimred_core.notes import Finding, counted, listing

VERDICT_MEANINGS: dict[Verdict, str] = {
    "holds": "It comes back, and there is a gap around it.",
    "one-column": "It is only the values of discrete columns, and goes when they are left out.",
    "slice": "It comes back, but is a cut through a continuum.",
    "fragile": "It changes with the seed or the sample.",
}
HOW_IT_IS_TESTED = (
    "A group comes back if three quarters of its rows are together again in most maps from other "
    "seeds, and in most maps of a random 80% of the rows. A gap is looked for in the original "
    "columns, on held-out rows, because a map draws gaps where there are none. The check is "
    "cautious: a real group of under about 30 rows, or one under about 5 standard deviations from "
    "the next, is often missed."
)

BRIEF_COLUMNS = ["Group", "Verdict", "Rows", "Other seeds", "Resamples", "Apart (SD)"]
"""The part of `verdict_table` that fits beside a map."""

_WHAT_THEY_ARE: dict[Verdict, tuple[str, str]] = {
    "one-column": ("is only a value of {}", "are only values of {}"),
    "slice": ("is a cut through a continuum", "are cuts through a continuum"),
    "fragile": ("changes with the seed or the sample", "change with the seed or the sample"),
}


def group_names(groups: Groups, names: Sequence[str] = ()) -> dict[int, str]:
    """By number. `names` are the user's, in the groups' order, with "" for none."""
    given = dict(enumerate(names, start=1))
    titles = {one.number: given.get(one.number) or f"Group {one.number}" for one in groups.groups}
    uses = Counter(titles.values())
    return {n: title if uses[title] == 1 else f"{title} #{n}" for n, title in titles.items()}


def named_labels(groups: Groups, names: Sequence[str] = (), seed: int = 0) -> pd.Categorical:
    """Each row's group and its verdict, to colour the panel at position `seed` by."""
    titles = group_names(groups, names)
    categories = [f"{titles[group.number]} ({group.verdict})" for group in groups.groups]
    return pd.Categorical.from_codes(np.maximum(groups.labels_by_seed[seed] - 1, -1), categories)


def membership(groups: Groups, names: Sequence[str] = ()) -> pd.DataFrame:
    """Each prepared row's group, the user's name for it and its verdict; empty for none."""
    numbers = [group.number for group in groups.groups]
    lines = pd.DataFrame(
        {
            "group": pd.array(numbers, "Int64"),
            "group_name": list(names) or "",
            "verdict": [group.verdict for group in groups.groups],
        },
        index=numbers,
    )
    return lines.reindex(groups.labels).reset_index(drop=True)


def groups_finding(groups: Groups) -> Finding:
    count, holding = len(groups.groups), groups.having("holds")
    if not count and groups.too_few_rows:
        return Finding(
            "too-few-rows", "There are too few rows to tell groups apart.", tone="nothing"
        )
    if not count:
        return Finding(
            "no-groups",
            "No groups: no part of the map stands clearly apart.",
            "Segments can still be drawn for convenience, but their borders would be a choice and "
            "not a discovery.",
            "nothing",
        )
    others = " ".join(_tally(groups, verdict) for verdict in VERDICTS[1:] if groups.having(verdict))
    if not holding:
        none = "neither visible group" if count == 2 else f"none of the {count} visible groups"
        return Finding("no-group-holds", f"No real groups: {none} holds.", others, "nothing")
    share = sum(group.size for group in holding) / len(groups.labels)
    reason = (
        "Each comes back when the map is redrawn, and has a gap around it in the original columns. "
        f"Together they hold {share:.0%} of the rows."
    )
    if len(holding) == count:
        return Finding(
            "groups-hold",
            "Both groups hold." if count == 2 else f"All {count} groups hold.",
            reason,
        )
    return Finding(
        "some-groups-hold",
        f"{len(holding)} of the {count} visible groups hold.",
        f"{reason} {others}",
    )


def group_finding(group: Group, names: dict[int, str]) -> Finding:
    """One group's verdict. `names` is from `group_names`."""
    title = f"{names[group.number]} ({counted(group.size, 'row')})"
    nearest, returned = names[group.nearest], _returns(group)
    if group.verdict == "holds":
        gap = (
            f"Its nearest group is {nearest}, {group.gap.separation:.1f} standard deviations away, "
            f"and the space between them is {1 - group.gap.density:.0%} emptier than either."
        )
        return Finding(
            "group-holds",
            f"{title} holds: it is a real group.",
            f"{returned} {gap}{_pieces(group)}",
        )
    if group.verdict == "one-column":
        them = "that column" if len(group.columns) == 1 else "those columns"
        return Finding(
            "group-one-column",
            f"{title} is only the rows with certain values of {listing(group.columns, 8)}.",
            f"Leave out {them} and no gap remains. A filter would find the same rows.",
            "nothing",
        )
    if group.copies:
        text = f"{title} is not a real group: it is mostly copies of a few rows."
        return Finding(
            "group-of-copies",
            text,
            "A map heaps equal rows on one spot, which looks like an island.",
            "nothing",
        )
    if group.verdict == "slice":
        return Finding(
            "group-slice",
            f"{title} is a slice of a continuum, and its border is arbitrary.",
            f"{returned} But in the original columns no gap can be shown between it and the rest.",
            "nothing",
        )
    text = f"{title} is fragile: do not build on it."
    if group.seeds.steady and group.resamples.steady:
        return Finding(
            "group-leftover",
            text,
            "It is only what is left when other fragile groups are cut off.",
            "caution",
        )
    return Finding(
        "group-fragile", text, f"It changes when the map is redrawn. {returned}", "caution"
    )


def verdict_table(groups: Groups, names: Sequence[str] = ()) -> pd.DataFrame:
    titles = group_names(groups, names)
    lines = [
        (
            group.number,
            titles[group.number],
            group.verdict,
            group.size,
            _out_of(group.seeds),
            _out_of(group.resamples),
            titles[group.nearest],
            round(group.gap.separation, 1),
            group_finding(group, titles).text,
        )
        for group in groups.groups
    ]
    headers = [
        "No.",
        "Group",
        "Verdict",
        "Rows",
        "Other seeds",
        "Resamples",
        "Nearest",
        "Apart (SD)",
    ]
    return pd.DataFrame(lines, columns=[*headers, "In words"])


def _tally(groups: Groups, verdict: Verdict) -> str:
    found = groups.having(verdict)
    columns = dict.fromkeys(name for group in found for name in group.columns)
    phrase = _WHAT_THEY_ARE[verdict][len(found) > 1].format(listing(columns))
    return f"{counted(len(found), 'group')} {phrase}."


def _returns(group: Group) -> str:
    tests = [(group.seeds, "other seeds"), (group.resamples, "resamples of the rows")]
    parts = [f"{_out_of(test)} {name}" for test, name in tests if test.overlaps]
    return f"It came back under {listing(parts)}."


def _out_of(test: Recurrence) -> str:
    return f"{test.returns} of {len(test.overlaps)}" if test.overlaps else "not tried"


def _pieces(group: Group) -> str:
    if group.islands == 1:
        return ""
    cause = (
        f"only {listing(group.columns)} divides" if group.columns else "no gap can be shown between"
    )
    return f" The map draws it as {group.islands} islands, but {cause} them."


def groups_sentence(groups: Groups, user_names: list[str]) -> str:
    holding = groups.having("holds")
    if not holding:
        if groups.too_few_rows:
            return "There are too few rows to tell whether they form groups."
        if not groups.groups:
            return "The rows form one continuous cloud, with no separate groups."
        return f"A map of the rows seems to show {len(groups.groups)} groups, but none is real."
    names = [user_names[group.number - 1] for group in holding]
    called = f" ({listing(names)})" if all(names) else ""
    others = len(groups.groups) - len(holding)
    return (
        f"The rows form {counted(len(holding), 'real group')}{called}, with gaps that are in the "
        "data and not just in the picture"
        + (f"; {counted(others, 'other')} on the map did not pass the tests." if others else ".")
    )

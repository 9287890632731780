"""Whether a picture survives another method, setting or preparation, in words."""

from collections.abc import Mapping, Sequence

import pandas as pd

from dimred_core.analyses.compare.pictures import Comparison, Picture
from dimred_core.analyses.compare.recommendation import BestSetting
from dimred_core.analyses.compare.trials import setting_title
from dimred_core.analyses.groups.matching import SAME_GROUP
from dimred_core.notes import Finding, counted, listing

SCORES_CAPTION = (
    "Higher is better, up to 1. Neighbours kept is the share of each row's nearest rows that stay "
    "so; large distances kept is a rank correlation. Each picture is scored against the table as "
    "it was prepared for that picture."
)
OVERLAPS_CAPTION = (
    "The share of rows that a group has in common with its match in each picture. From "
    f"{SAME_GROUP}, the group has come back."
)
_NO_GROUPS = (
    "No separate groups could be shown, so do not read islands in these pictures as groups."
)


def methods_finding(comparison: Comparison, names: Mapping[int, str]) -> Finding:
    """`names` gives each group's name by its number."""
    if len(comparison.outcomes) == 1:
        return Finding(
            "one-picture", "One picture is no comparison. Add another method.", tone="nothing"
        )
    survival = _survival(comparison, comparison.outcomes, "method", names)
    scored = [(one.trial.title, one.fidelity) for one in comparison.outcomes if one.fidelity]
    if len(scored) < 2:
        return survival
    near, nearest = max(scored, key=lambda pair: pair[1].neighbors_kept)
    far, farthest = max(scored, key=lambda pair: pair[1].distances_kept)
    best = (
        f"{near} keeps the most neighbours ({nearest.neighbors_kept:.0%}), and "
        f"{'also' if far == near else far} keeps large distances best "
        f"({farthest.distances_kept:.2f})."
    )
    return Finding(survival.code, survival.text, f"{survival.detail} {best}".strip(), survival.tone)


def preparation_finding(comparison: Comparison, names: Mapping[int, str]) -> Finding:
    """The first outcome is the user's own preparation."""
    current, *others = comparison.outcomes
    if not others:
        return Finding(
            "no-other-preparation",
            "No other preparation could be fitted to this table.",
            tone="nothing",
        )
    with_gaps = any(
        x.trial.preparation.missing != current.trial.preparation.missing for x in others
    )
    kind = "other scaling and treatment of missing cells" if with_gaps else "other scaling"
    return _survival(comparison, others, kind, names)


def _survival(
    comparison: Comparison, outcomes: Sequence[Picture], kind: str, names: Mapping[int, str]
) -> Finding:
    count = comparison.real_groups
    if not count:
        return Finding("no-groups-to-follow", _NO_GROUPS, tone="nothing")
    losers = [outcome for outcome in outcomes if outcome.groups_lost]
    if not losers:
        which = f"{_all_of(count).capitalize()} {'comes' if count == 1 else 'come'}"
        return Finding("groups-survive", f"{which} back under every {kind} shown.")
    always = set.intersection(*(set(outcome.groups_back) for outcome in outcomes))
    losses = " ".join(
        f"“{one.trial.title}” does not show {_lost(one, names)}." for one in losers[:4]
    )
    more = f" {counted(len(losers) - 4, 'more loses', 'more lose')} some." if losers[4:] else ""
    return Finding(
        "groups-lost",
        f"{len(always) or 'None'} of the {count} real groups "
        f"{'come' if len(always) > 1 else 'comes'} back under every {kind} shown.",
        losses + more,
        "caution",
    )


def _lost(outcome: Picture, names: Mapping[int, str]) -> str:
    quoted = (f"“{names[number]}”" for number in outcome.groups_lost)
    return listing(quoted, 3) if outcome.groups_back else "any of them"


def _all_of(count: int) -> str:
    return {1: "the one real group", 2: "both real groups"}.get(count, f"all {count} real groups")


def sweep_finding(
    comparison: Comparison, best: BestSetting | None, swept: Sequence[str]
) -> Finding:
    if best is None:
        return Finding(
            "too-few-rows", "There are too few distinct rows to score a setting.", tone="nothing"
        )
    title, kept = setting_title(best.outcome.settings, swept), best.fidelity.neighbors_kept
    count, back = comparison.real_groups, len(best.outcome.groups_back)
    reason = f"It keeps {kept:.0%} of each row's neighbours"
    if not best.keeps_most:
        reason += (
            ", nearly as many as the best setting, and keeps large distances better "
            f"({best.fidelity.distances_kept:.2f})."
        )
    elif any(len(other.groups_back) < back for other in comparison.outcomes):
        reason += ", the most of any setting that shows as many groups."
    else:
        reason += ", the most of any setting."
    if not count:
        return Finding(
            "no-groups-to-follow",
            _NO_GROUPS,
            f"For a picture all the same, use {title}. {reason}",
            "nothing",
        )
    shown = _all_of(count) if back == count else f"{back} of the {count} real groups"
    return Finding("setting-advised", f"Use {title}. It shows {shown}.", reason)


def score_table(comparison: Comparison) -> pd.DataFrame:
    """A line for each picture, then one for what chance would give."""
    lines: dict[str, dict[str, object]] = {}
    chance: dict[str, object] = {}
    for outcome in comparison.outcomes:
        line: dict[str, object] = {}
        if outcome.overlaps:
            line["Groups back"] = f"{len(outcome.groups_back)} of {len(outcome.overlaps)}"
            chance["Groups back"] = f"0 of {len(outcome.overlaps)}"
        if scores := outcome.fidelity:
            measures = {
                "Neighbours kept": (scores.neighbors_kept, scores.neighbors_by_chance),
                "Trustworthiness": (scores.trustworthiness, 0.5),
                "Continuity": (scores.continuity, 0.5),
                "Large distances kept": (scores.distances_kept, 0.0),
            }
            line |= {name: pair[0] for name, pair in measures.items()}
            chance = {name: pair[1] for name, pair in measures.items()} | chance
        lines[outcome.trial.title] = line
    table = pd.DataFrame([*lines.values(), chance], [*lines, "By chance"])
    return table.rename_axis("Picture")


def overlap_table(comparison: Comparison, names: Mapping[int, str]) -> pd.DataFrame:
    """Each group's Jaccard overlap with its match in each picture."""
    table = pd.DataFrame({one.trial.title: one.overlaps for one in comparison.outcomes})
    return table.rename(index=dict(names)).rename_axis("Group")

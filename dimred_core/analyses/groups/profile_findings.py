"""What sets some rows apart, and what the groups have to do with other columns."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.markers import MarkerProfile, distinct_names
from dimred_core.analyses.groups.outside import Association
from dimred_core.analyses.groups.profiles import Profile
from dimred_core.analyses.groups.rules import Condition
from dimred_core.data.reading.naming import is_named_as_year
from dimred_core.notes import Finding, amount, listing, percent

NOTHING_OUTSIDE = "No label, outcome or date has categories or amounts to compare by."
NO_PORTRAITS = "Nothing is clearly commoner in one group than in the others."
_NOTABLE = 0.5  # standard deviations
_MOST_NAMED = 3
_USEFUL_RULE = 0.7  # balanced accuracy
_DRIVING = 0.2
_COINCIDING = 0.85  # Cramér's V


def profile_finding(
    profile: Profile, is_discovery: bool = False, subject: str = "these rows"
) -> Finding:
    """Any region of a map differs from the rest, so that alone is not always a discovery."""
    if isinstance(profile, MarkerProfile):
        return _markers_finding(profile, is_discovery, subject)
    notable = notable_effects(profile)
    if notable.empty:
        return Finding(
            "no-profile",
            f"No single column sets {subject} clearly apart from the rest.",
            tone="nothing",
        )
    traits = [_trait(str(name), line) for name, line in notable.head(_MOST_NAMED).iterrows()]
    text = f"Against the rest, {subject} have {listing(traits)}."
    return Finding("profile", text, rule_sentence(profile), "found" if is_discovery else "nothing")


def notable_effects(profile: Profile) -> pd.DataFrame:
    """The lines of `effects` that are worth telling, one for each of the table's columns."""
    if isinstance(profile, MarkerProfile):
        return profile.effects.loc[distinct_names(list(profile.effects.index), profile.noun)]
    # So few rows, picked at random, would differ this much on some column.
    luck = profile.luck * (1 + np.sqrt(2 * np.log(2 * len(profile.effects))))
    notable = profile.effects[profile.effects["effect"].abs() >= max(_NOTABLE, luck)]
    return notable[~notable["source"].duplicated()]


def contrast_of(line: pd.Series) -> tuple[str, str, str]:
    """Of a line of `effects`: "share", "median" or "mean", and that here and elsewhere."""
    if line["flag"]:
        return "share", f"{line['mean']:.0%}", f"{line['rest_mean']:.0%}"
    # Medians are what a typical row has, but on a short scale they can tie.
    figure, ours, theirs = "median", line["median"], line["rest_median"]
    if ours == theirs or (ours > theirs) != (line["effect"] > 0):
        figure, ours, theirs = "mean", line["mean"], line["rest_mean"]
    digits = next((d for d in range(3, 17) if amount(ours, d) != amount(theirs, d)), 3)
    return figure, amount(ours, digits), amount(theirs, digits)


def rule_sentence(profile: Profile) -> str:
    rule = profile.rule
    if rule is None or rule.accuracy < _USEFUL_RULE:
        return "No short rule picks them out reliably."
    text = " and ".join(_condition(x, profile.effects.loc[x.column]) for x in rule.conditions)
    return (
        f"GroupRule of thumb: {text}. On held-out rows it finds {rule.recall:.0%} of them, and "
        f"{rule.precision:.0%} of what it finds belongs (balanced accuracy {rule.accuracy:.0%})."
    )


def profile_table(profile: Profile) -> pd.DataFrame:
    if isinstance(profile, MarkerProfile):
        shares = profile.effects[["mean", "rest_mean"]].rename_axis(profile.noun.capitalize())
        return shares.set_axis(["Share here", "Share elsewhere"], axis=1)
    headers = {
        "effect": "Difference (SD)",
        "median": "Median here",
        "rest_median": "Median elsewhere",
        "mean": "Mean here",
        "rest_mean": "Mean elsewhere",
    }
    return profile.effects[list(headers)].rename(columns=headers).rename_axis("Column")


def drivers_finding(drivers: pd.Series) -> Finding:
    leading = drivers[drivers >= _DRIVING]
    if leading.empty:
        return Finding("no-drivers", "No single column drives the layout.", tone="nothing")
    return Finding(
        "drivers",
        f"The layout follows {listing(leading.index[:_MOST_NAMED])} most closely.",
        f"A row's place on the map tells {leading.iloc[0]:.0%} of the variation in "
        f"{leading.index[0]}. This describes the picture: a map of noise follows some columns too.",
        "nothing",
    )


def associations_finding(found: Sequence[Association], names: dict[int, str]) -> Finding:
    """The groups against columns that had no part in forming them."""
    real = [one for one in found if one.beyond_chance]
    unrelated = listing(one.column for one in found if not one.beyond_chance)
    if not real:
        return Finding(
            "no-association",
            f"The groups differ no more than by chance in {unrelated}.",
            tone="nothing",
        )
    rest = f" They differ no more than by chance in {unrelated}." if unrelated else ""
    columns = listing(one.column for one in real)
    return Finding(
        "association",
        f"The groups differ in {columns}, which the analysis did not use.",
        widest_contrast(real[0], names) + rest,
    )


def widest_contrast(one: Association, names: dict[int, str]) -> str:
    show: Callable[[float], str]
    if one.is_measure:
        line, subject, show = (
            one.table["Median"],
            f"The median of {one.column}",
            "{:.0f}".format if is_named_as_year(one.column) else partial(amount, digits=3),
        )
    else:
        # Of two categories that tie, the last is usually the event: 1, or "yes".
        category = (one.table.max() - one.table.min()).round(9).iloc[::-1].idxmax()
        line, subject = one.table[category], f"The share with {one.column} = {category}"
        show = percent
    return (
        f"{subject} runs from {show(line.min())} in “{names[line.idxmin()]}” to "
        f"{show(line.max())} in “{names[line.idxmax()]}”."
    )


def _markers_finding(profile: MarkerProfile, is_discovery: bool, subject: str) -> Finding:
    best = notable_effects(profile).head(_MOST_NAMED)
    if best.empty:
        text = f"No {profile.noun} is clearly commoner in {subject} than in the rest."
        return Finding("no-markers", text, tone="nothing")
    quoted = "“{}”" if profile.noun == "word" else "{}"
    traits = (
        f"{quoted.format(name)} ({percent(line['mean'])} against {percent(line['rest_mean'])})"
        for name, line in best.iterrows()
    )
    text = f"Against the rest, {subject} more often have {listing(traits)}."
    return Finding("markers", text, tone="found" if is_discovery else "nothing")


def _trait(name: str, line: pd.Series) -> str:
    higher, (figure, ours, theirs) = line["effect"] > 0, contrast_of(line)
    if line["flag"]:
        what = f"{line['source']} “{line['level']}”" if line["level"] else name
        return f"{what} {'more' if higher else 'less'} often ({ours} against {theirs})"
    return f"{'higher' if higher else 'lower'} {name} ({figure} {ours} against {theirs})"


def _condition(condition: Condition, line: Any) -> str:
    if line["level"]:
        return f"{line['source']} is {'' if condition.above else 'not '}{line['level']}"
    if line["flag"]:
        return f"{condition.column} is {'yes' if condition.above else 'no'}"
    side = "at least" if condition.above else "under"
    return f"{condition.column} is {side} {condition.limit:,.15g}"


def association_sentence(strongest: Association, names: dict[int, str]) -> str:
    if not strongest.is_measure and strongest.strength >= _COINCIDING:
        return (
            f"The groups largely coincide with {strongest.column}, which the analysis did not use."
        )
    return widest_contrast(strongest, names)

"""What goes with the target, in words."""

import pandas as pd

from dimred_core.analyses.correlates.contrast import KnownTarget
from dimred_core.analyses.correlates.ranking import Correlate, Ranking
from dimred_core.notes import Finding, listing, upper_first

_MOST_NAMED = 3
_WEAK = 0.1  # Cohen's small effect
_BESIDE_THE_FIRST = 0.33  # of its strength, for a column to be named with it
_FEWEST_TO_TELL = 30


def correlates_finding(ranking: Ranking, target: KnownTarget) -> Finding:
    evidence = int(target.is_evidence.sum())
    is_thinned = evidence < len(target.positions)
    tested = "Each input and label was compared with it on its own"
    tested += f", and tested on {evidence:,} nearly independent rows." if is_thinned else "."
    if not ranking.found and evidence < _FEWEST_TO_TELL:
        rows = "independent rows" if is_thinned else "rows"
        text = f"There are too few {rows} to tell which columns go with {target.name}."
        return Finding("too-few-to-relate", text, tested, "nothing")
    if not ranking.found:
        text = f"No single column could be shown to go with {target.name}."
        return Finding("no-correlates", text, tested, "nothing")
    return Finding(
        "correlates",
        f"{_leading(ranking, target)}.",
        f"{upper_first(example(ranking.found[0], target))}. This is association and not cause: "
        f"changing a column need not change {target.name}. {tested}",
    )


def correlates_sentence(ranking: Ranking, target: KnownTarget) -> str:
    if not ranking.found:
        return ""
    first = example(ranking.found[0], target)
    return f"{_leading(ranking, target)} (association, not cause): {first}."


def example(one: Correlate, target: KnownTarget) -> str:
    high, low = one.highest, one.lowest
    return (
        f"{target.subject(one.about)} is {target.show(high.figure)} where {one.column} is "
        f"{high.name}, and {target.show(low.figure)} where it is {low.name}"
    )


def correlates_table(ranking: Ranking, target: KnownTarget) -> pd.DataFrame:
    lines = [
        [one.column, round(one.strength, 3), target.label(one.about)]
        + [x for end in (one.highest, one.lowest) for x in (end.name, end.figure, end.rows)]
        for one in ranking.found
    ]
    ends = [f"{end}{part}" for end in ("Highest", "Lowest") for part in (" where", "", " rows")]
    return pd.DataFrame(lines, columns=["Column", "Strength", "Figure", *ends])


def _leading(ranking: Ranking, target: KnownTarget) -> str:
    first = ranking.found[0].strength
    names = [x.column for x in ranking.found if x.strength >= _BESIDE_THE_FIRST * first]
    names, weakly = names[:_MOST_NAMED], ", though only weakly," * (first < _WEAK)
    if len(names) == 1:
        return f"The column that goes most with {target.name}{weakly} is {names[0]}"
    return f"The columns that go most with {target.name}{weakly} are {listing(names)}"

"""What a map's scores mean, and what chance would give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dimred_core.analyses.maps.fidelity import Fidelity
from dimred_core.analyses.maps.seeds import SeedRuns
from dimred_core.data.prepare import Prepared
from dimred_core.data.text import twin
from dimred_core.methods.maps import NOT_MEASUREMENTS
from dimred_core.methods.registry import find_method
from dimred_core.notes import Finding, Note, info, percent

if TYPE_CHECKING:
    from dimred_core.figures.label_layout import GroupMark

# "Mostly alike" needs half of the neighbours. Among few rows, chance alone keeps that many.
_MOSTLY_KEPT, _TIMES_CHANCE = 0.5, 2
DRILLED_CAPTION = "It is of some chosen rows only."


@dataclass(frozen=True)
class Score:
    name: str
    value: str
    meaning: str
    chance: str


def map_caption(method: str) -> str:
    if find_method(method).axis:
        return "Each point is a row. Rows that lie close together are alike on these two axes."
    return f"Each point is a row, near the rows most like it. {NOT_MEASUREMENTS}"


def firmness_sign(verdict: str) -> str:
    return {"holds": "●", "overlaps": "◐"}.get(verdict, "○")


def firmness_key(marks: Iterable["GroupMark"]) -> str:
    """What the signs before these groups' names mean."""
    meanings = {"●": "has a gap around it", "◐": "overlaps another", "○": "has no proven border"}
    signs = {mark.sign for mark in marks}
    said = [f"{sign} {meaning}" for sign, meaning in meanings.items() if sign in signs]
    return f"A group marked {'; '.join(said)}."


def fidelity_finding(fidelity: Fidelity) -> Finding:
    kept, chance = fidelity.neighbors_kept, fidelity.neighbors_by_chance
    text = (
        f"The map keeps {kept:.0%} of each row's {fidelity.k} nearest neighbours, "
        f"where chance would keep {percent(chance)}."
    )
    if kept >= _MOSTLY_KEPT and kept >= _TIMES_CHANCE * chance:
        return Finding("neighbors-kept", text, "Rows that lie side by side are mostly alike.")
    return Finding(
        "neighbors-lost",
        text,
        "Rows that lie side by side are often not each other's nearest.",
        "caution",
    )


def scores(fidelity: Fidelity, runs: SeedRuns | None = None) -> list[Score]:
    found = [
        Score(
            "Neighbours kept",
            f"{fidelity.neighbors_kept:.0%}",
            f"Of each row's {fidelity.k} nearest, the share that stay so here.",
            percent(fidelity.neighbors_by_chance),
        ),
        Score(
            "Trustworthiness",
            f"{fidelity.trustworthiness:.2f}",
            "Close here means close in the table. It flatters.",
            "0.50",
        ),
        Score(
            "Continuity",
            f"{fidelity.continuity:.2f}",
            "Close in the table means close here.",
            "0.50",
        ),
        Score(
            "Large distances kept",
            f"{fidelity.distances_kept:.2f}",
            "Rank correlation of distances, here and in the table.",
            "0",
        ),
    ]
    if runs is not None and runs.neighbors_agree is not None:
        found.append(
            Score(
                "Agreement between seeds",
                f"{runs.neighbors_agree:.0%}",
                "Map neighbours that two seeds share.",
                percent(runs.neighbors_by_chance),
            )
        )
    return found


def seeds_caption(runs: SeedRuns) -> str:
    text = "The same map from different random starts, turned to face the same way."
    if runs.layout_agrees is None:
        return text
    return (
        f"{text} Trust only what all of them show. Two seeds have {runs.layout_agrees:.0%} of "
        "their overall arrangement in common."
    )


def fidelity_notes(fidelity: Fidelity) -> tuple[Note, ...]:
    if fidelity.ranked_rows == fidelity.distinct_rows:
        return ()
    which = "Neighbours kept, trustworthiness" if fidelity.kept_from_sample else "Trustworthiness"
    return (
        info(
            "fidelity-from-sample",
            f"{which} and continuity come from a random {fidelity.ranked_rows:,} rows, "
            f"each compared with all {fidelity.distinct_rows:,}.",
        ),
    )


def all_axes_sentence(fidelity: Fidelity, dimensions: int) -> str:
    return (
        f"These scores are of the two axes that are drawn. All {dimensions} together keep "
        f"{fidelity.neighbors_kept:.0%} of neighbours."
    )


def first_look_sentence(mapped: Prepared, every: Prepared) -> str:
    return f"This is a first look at a random {len(mapped.rows):,} of the {len(every.rows):,} rows."


def drill_sentence(titles: Sequence[str]) -> str:
    """`titles` name each selection that was drilled into, the outermost first."""
    return f"Only the rows of {' › '.join(titles)} are scaled, mapped and judged here."


def paths_caption(time: str, unit: str | None) -> str:
    whose = f"the rows of each {unit}" if unit else "the rows"
    return f"The line joins {whose} in the order of {time}."


def twin_caption(prepared: Prepared) -> str:
    if prepared.text:
        return twin.twin_caption(prepared)
    is_sparse = prepared.table.sparse is not None
    kept = (
        "shuffled apart from the other columns" if is_sparse else "and about the same correlations"
    )
    return (
        f"The noise twin has the same values in each column, {kept}, but its rows are dealt at "
        "random. It is what this method draws when there is nothing to find. A column with a gap "
        "of its own, such as a yes-or-no column, splits the twin too."
    )

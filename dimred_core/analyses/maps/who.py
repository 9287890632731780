"""Who some rows of a map are, in as few words as fit beside it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.findings import VERDICT_MEANINGS
from dimred_core.analyses.groups.profile_findings import notable_effects, profile_finding
from dimred_core.analyses.maps.rows import MapRows
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.table import Role
from dimred_core.data.text.columns import readable_column
from dimred_core.figures.coloring import Coloring, Series, default_coloring
from dimred_core.figures.hover import naming_columns
from dimred_core.figures.label_layout import GroupMark
from dimred_core.notes import amount

if TYPE_CHECKING:
    from dimred_core.analyses.groups.analysis import Grouping

_MOST_LISTED, _MOST_TRAITS, _MOST_SHARES, _MOST_INPUTS = 25, 5, 3, 8


@dataclass(frozen=True)
class RowCard:
    row: int  # its number in the table
    text: str  # whole
    cells: tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False)
class Who:
    group: GroupMark | None  # if the rows are exactly one group
    verdict: str  # on that group
    description: str
    traits: pd.Series  # the largest differences from the other rows, in standard deviations
    shares_of: str  # a column, or the groups
    shares: list[tuple[Series, float]]  # its values that most of the rows are in
    cards: list[RowCard]
    cards_lead: bool  # A search for a name or some words wants its matches first.


def who_are(
    grouping: "Grouping",
    rows: MapRows,
    selected: np.ndarray,
    coloring: Coloring | None,
    is_ranked: bool = False,
) -> Who:
    """`selected` are positions among `rows`. If ranked, the first of them matter most."""
    prepared, group = rows.prepared, rows.group_of(selected)
    verdict, description, traits = "", "", pd.Series(dtype=float)
    if group:
        verdict = VERDICT_MEANINGS[grouping.judged.groups[group.number - 1].verdict]
    mapped = np.isin(grouping.prepared.rows, prepared.rows[selected])
    if FEWEST_ROWS <= mapped.sum() < len(mapped):
        profile = grouping.profile(mapped)
        description = profile_finding(profile).text
        traits = notable_effects(profile)["effect"].head(_MOST_TRAITS)
    if not is_ranked:  # The most central rows are the most typical.
        points = rows.points[selected]
        selected = selected[np.abs(points - np.median(points, axis=0)).sum(axis=1).argsort()]
    if coloring is None or (group and coloring is rows.by_group):
        coloring = default_coloring(prepared)
    shares = _shares(coloring, selected) if coloring else []
    is_named = bool(readable_column(prepared) or prepared.named(Role.IDENTIFIER))
    listed = selected[: _MOST_LISTED if is_ranked or is_named or not description else 0]
    cards = row_cards(prepared, listed, with_inputs=not (description and is_named))
    shares_of = coloring.name if coloring else ""
    return Who(
        group, verdict, description, traits, shares_of, shares, cards, is_ranked and is_named
    )


def row_cards(prepared: Prepared, positions: np.ndarray, with_inputs: bool) -> list[RowCard]:
    text, names = readable_column(prepared), naming_columns(prepared)
    if with_inputs and not text:
        names += prepared.named(Role.INPUT)[:_MOST_INPUTS]
    cells = prepared.frame[[*names, *filter(None, [text])]].iloc[positions]
    return [
        RowCard(
            int(row),
            _worded(line[-1]) if text else "",
            tuple((name, _worded(x)) for name, x in zip(names, line, strict=False) if pd.notna(x)),
        )
        for row, line in zip(prepared.rows[positions], cells.itertuples(index=False), strict=True)
    ]


def _shares(coloring: Coloring, selected: np.ndarray) -> list[tuple[Series, float]]:
    is_selected = np.zeros(len(coloring.values), bool)
    is_selected[selected] = True
    shares = [(entry, is_selected[entry[0]].sum() / len(selected)) for entry in coloring.key]
    return sorted((x for x in shares if x[1]), key=lambda x: -x[1])[:_MOST_SHARES]


def _worded(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.0f}" if cell.is_integer() else amount(cell, 4)
    return str(cell).removesuffix(" 00:00:00")

"""Who some rows of a map are, in as few words as fit beside it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.findings import VERDICT_MEANINGS
from dimred_core.analyses.groups.markers import MarkerProfile
from dimred_core.analyses.groups.profile_findings import notable_effects, profile_finding
from dimred_core.analyses.maps.rows import MapRows
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.table import Role
from dimred_core.data.text.columns import readable_column
from dimred_core.figures.coloring import Coloring, default_coloring
from dimred_core.figures.hover import naming_columns
from dimred_core.figures.label_layout import GroupMark
from dimred_core.notes import amount, level_name

if TYPE_CHECKING:
    from dimred_core.analyses.groups.analysis import Grouping

_MOST_LISTED, _MOST_TRAITS, _MOST_SHARES, _MOST_INPUTS = 25, 5, 3, 8


@dataclass(frozen=True)
class RowCard:
    row: int  # its number in the table
    text: str  # whole
    cells: tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False)
class Share:
    entry: dict[str, Any]  # of a key: its name, which is escaped, and its marker
    here: float
    overall: float


@dataclass(frozen=True, eq=False)
class Who:
    count: int
    group: GroupMark | None  # if the rows are exactly one group
    verdict: str  # on that group
    description: str
    traits: pd.Series  # the largest differences from the other rows, in standard deviations
    shares_of: Coloring | None  # a column, or the groups
    shares: list[Share]  # of its values that most of the rows have, weighted if the rows are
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
        if not isinstance(profile, MarkerProfile):  # whose description has its figures
            traits = notable_effects(profile)["effect"].head(_MOST_TRAITS)
    if not is_ranked:  # The most central rows are the most typical.
        points = rows.points[selected]
        selected = selected[np.abs(points - np.median(points, axis=0)).sum(axis=1).argsort()]
    telling = (x for x in (coloring, rows.by_group) if x and not (group and x is rows.by_group))
    coloring = next((one for one in telling if one.has_categories), default_coloring(prepared))
    shares = _shares(prepared, coloring, selected) if coloring else []
    is_named = bool(readable_column(prepared) or prepared.named(Role.IDENTIFIER))
    listed = selected[: _MOST_LISTED if is_ranked or is_named or not description else 0]
    cards = row_cards(prepared, listed, with_inputs=not (description and is_named))
    cards_lead = is_ranked and is_named
    return Who(
        len(selected), group, verdict, description, traits, coloring, shares, cards, cards_lead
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


def _shares(prepared: Prepared, coloring: Coloring, selected: np.ndarray) -> list[Share]:
    everywhere = prepared.weights.given if prepared.weights else np.ones(len(prepared.rows))
    here = np.zeros(len(everywhere))
    here[selected] = everywhere[selected]
    shares = (
        Share(entry, *(weights[rows].sum() / weights.sum() for weights in (here, everywhere)))
        for rows, entry in coloring.key
    )
    return sorted((one for one in shares if one.here), key=lambda one: -one.here)[:_MOST_SHARES]


def _worded(cell: object) -> str:
    if isinstance(cell, float) and not cell.is_integer():
        return "" if np.isnan(cell) else amount(cell, 4)
    return level_name(cell)

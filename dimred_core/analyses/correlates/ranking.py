"""Every column against the target, the strongest first."""

from dataclasses import dataclass

import numpy as np

from dimred_core import work
from dimred_core.analyses.correlates.bands import bands
from dimred_core.analyses.correlates.contrast import FALSE_ALARMS, KnownTarget, contrast
from dimred_core.cache import stage
from dimred_core.data.identity import identifying_columns
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.data.table import Role

MOST_LISTED = 12
_SCREENED_CELLS, _FEWEST_SCREENED = 4_000_000, 2_000
_SMALLEST_BAND = 0.01  # of the rows, for a band to be named as the highest or lowest


@dataclass(frozen=True)
class Band:
    name: str
    rows: int
    figure: float  # the target's share or mean


@dataclass(frozen=True)
class Correlate:
    column: str
    strength: float
    chance: float
    about: int  # the class that the figures are of
    lowest: Band
    highest: Band


@dataclass(frozen=True, eq=False)
class Ranking:
    found: tuple[Correlate, ...]  # the strongest of those that beat chance
    closest: tuple[Correlate, ...]  # the strongest of all
    compared: int  # columns


def candidates(prepared: Prepared, unit: str | None) -> list[str]:
    """Inputs, and the categories that describe rows without naming them."""
    barred = {unit, *identifying_columns(prepared)}
    return [
        name
        for name in prepared.named(Role.INPUT, Role.LABEL)
        if name not in barred and prepared.table.by_name[name].kind != "date"
    ]


@stage
def rank_columns(prepared: Prepared, target: KnownTarget, names: tuple[str, ...]) -> Ranking:
    """A large table's columns are screened on a sample, and the best measured on every row."""
    level, most = FALSE_ALARMS / len(names), max(_SCREENED_CELLS // len(names), _FEWEST_SCREENED)
    chosen = names
    if len(target.positions) > most and len(names) > 2 * MOST_LISTED:
        sample = target.at(sample_rows(len(target.positions), most, 0))
        chosen = tuple(one.column for one in _measured(prepared, sample, names)[: 2 * MOST_LISTED])
    measured = _measured(prepared, target, chosen)
    found = [one for one in measured if one.chance < level]
    return Ranking(tuple(found[:MOST_LISTED]), tuple(measured[:MOST_LISTED]), len(names))


def _measured(prepared: Prepared, target: KnownTarget, names: tuple[str, ...]) -> list[Correlate]:
    categories, found = {one.column for one in prepared.preparer.categories}, []
    for at, name in enumerate(names):
        work.progress(at / len(names), "Comparing columns with the target")
        cells = prepared.frame[name].iloc[target.positions].replace([np.inf, -np.inf], np.nan)
        parts, titles = bands(prepared.table.by_name[name], cells, name in categories)
        one = contrast(target, parts, len(titles))
        if widest := one.widest(round(_SMALLEST_BAND * len(parts))) or one.widest():
            about, *ends = widest
            low, high = (Band(titles[x], int(one.rows[x]), one.figures[x, about]) for x in ends)
            found.append(Correlate(name, one.strength, one.chance, about, low, high))
    return sorted(found, key=lambda one: -round(one.strength, 9))

"""Whether the same components appear within each group or period."""

from dataclasses import dataclass

import numpy as np

from dimred_core import work
from dimred_core.analyses.components.bootstrap import (
    affordable_refits,
    affordable_rows,
    congruence,
    refitted,
    turned_towards,
)
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.strata import strata
from dimred_core.data.table import Role
from dimred_core.data.weighted_rows import WeightedRows
from dimred_core.errors import DimredError
from dimred_core.methods.pca import PcaModel

SAME = 0.9  # Tucker's congruence at which two components are read alike
FEWEST_ROWS = 15
_BEYOND_CHANCE = 3.5  # deviations of the random draws: wide, since there are only 8 to 20 of them


@dataclass(frozen=True, eq=False)
class AcrossGroups:
    column: str
    groups: tuple[str, ...]
    sizes: tuple[int, ...]
    left_out: int  # rows with no value, or in a group too small or too rare to compare
    congruence: np.ndarray  # groups by components, with the components of all rows
    by_chance: np.ndarray  # the least that a random set of as many rows plausibly gives

    @property
    def holds(self) -> np.ndarray:
        return self.congruence >= SAME

    @property
    def differs(self) -> np.ndarray:
        """What neither holds nor differs has too few rows to tell."""
        return ~self.holds & (self.congruence < self.by_chance)


@stage
def comparable_columns(prepared: Prepared) -> list[str]:
    """Columns that are not inputs, and split the rows into groups of a useful size."""
    names = prepared.named(Role.LABEL, Role.DATE, Role.PROTECTED) + prepared.named(Role.TARGET)
    return [name for name in names if len(_members(prepared, name)) > 1]


def _members(prepared: Prepared, column: str) -> dict[str, np.ndarray]:
    levels = strata(prepared.frame[column])
    return {
        str(name): rows
        for code, name in enumerate(levels.categories)
        if len(rows := np.flatnonzero(levels.codes == code)) >= FEWEST_ROWS
    }


@stage
def across_groups(prepared: Prepared, model: PcaModel, column: str) -> AcrossGroups:
    members = _members(prepared, column)
    if len(members) < 2:
        raise DimredError(
            f"{column} does not have two groups of at least {FEWEST_ROWS} rows, so there is "
            "nothing to compare. Choose another column."
        )
    whole = WeightedRows(prepared.values, prepared.weights)
    outcomes = work.fan_out(
        _compare, list(members.values()), whole, model, text="Refitting in each group"
    )
    sizes = tuple(map(len, members.values()))
    found, by_chance = map(np.array, zip(*outcomes, strict=True))
    return AcrossGroups(
        column, tuple(members), sizes, len(prepared.rows) - sum(sizes), found, by_chance
    )


def _compare(rows: np.ndarray, whole: WeightedRows, model: PcaModel) -> tuple[np.ndarray, ...]:
    own, gaps = affordable_rows(whole[rows]), []
    draws = affordable_refits(own.values, fewest=8, most=20)
    for draw in range(draws):
        work.progress(draw / draws, "Refitting in each group")
        anyone = whole.sample(own.observations, seed=draw)
        gaps.append(np.log(np.maximum(1 - _congruence(anyone, model), 1e-12)))
    widest = np.exp(np.mean(gaps, axis=0) + _BEYOND_CHANCE * np.std(gaps, axis=0, ddof=1))
    return _congruence(own, model), 1 - widest - 1e-9


def _congruence(rows: WeightedRows, model: PcaModel) -> np.ndarray:
    refit = refitted(rows, model)
    if refit is None:
        return np.zeros(model.k)
    return congruence(turned_towards(refit.loadings, model), model.loadings)

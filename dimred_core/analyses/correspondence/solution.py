"""The numbers of a correspondence analysis, under the names of its rows and columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.data.identity import names_kinds
from dimred_core.data.input_kinds import InputKind, kind_of
from dimred_core.data.prepare import Prepared
from dimred_core.data.reading.naming import name_words
from dimred_core.data.table import Role
from dimred_core.methods.ca import CaModel, row_sizes
from dimred_core.methods.parallel_analysis import ParallelAnalysis


@dataclass(frozen=True, eq=False)
class Points:
    """The rows, or the columns. Each array has a line for each, and a column for each axis."""

    names: tuple[str, ...]  # empty if the rows have none
    masses: np.ndarray
    coordinates: np.ndarray
    contributions: np.ndarray  # in per cent of each axis
    cos2: np.ndarray  # the share of the point's own inertia that lies along each axis

    def table(self, axes: Sequence[str]) -> pd.DataFrame:
        """For as many axes as are named."""
        parts = {"": self.coordinates, " contribution (%)": self.contributions, " cos2": self.cos2}
        columns = {
            axis + suffix: values[:, at]
            for suffix, values in parts.items()
            for at, axis in enumerate(axes)
        }
        return pd.DataFrame({"mass": self.masses} | columns)


@dataclass(frozen=True, eq=False)
class Solution:
    model: CaModel
    rows: Points
    columns: Points
    rows_are_kinds: bool  # Their names are categories, which may be handed over.


def solution_of(prepared: Prepared, model: CaModel) -> Solution:
    sizes, places = row_sizes(prepared), model.place(prepared.values)
    masses = sizes / sizes.sum()
    squares = model.gain**2 * np.einsum("ij,ij->i", prepared.values, prepared.values)
    header, names = _row_names(prepared)
    rows = Points(
        names,
        masses,
        places,
        100 * masses[:, None] * places**2 / model.inertias[: model.k],
        places**2 / np.where(squares > 1e-20, squares, np.inf)[:, None],
    )
    columns = Points(
        _column_names(prepared),
        model.masses,
        model.column_coordinates,
        model.column_contributions,
        model.column_cos2,
    )
    return Solution(model, rows, columns, bool(names) and names_kinds(header, names))


def inertia_table(model: CaModel, chance: ParallelAnalysis | None) -> pd.DataFrame:
    shares = model.variance_shares()
    table = pd.DataFrame(
        {
            "Axis": np.arange(1, len(shares) + 1),
            "Inertia": model.inertias,
            "Share": shares,
            "Cumulative": np.cumsum(shares),
        }
    )
    if chance is not None:
        table["Chance, at most"] = pd.Series(chance_line(model, chance))
    return table


def chance_line(model: CaModel, chance: ParallelAnalysis) -> np.ndarray:
    """The inertia that each axis must exceed."""
    return chance.threshold * model.inertias.sum() / chance.observed.sum()


def residual_table(prepared: Prepared, solution: Solution) -> pd.DataFrame:
    """Pearson's: how far each count is from what unrelated rows and columns would give."""
    cells = prepared.values * np.sqrt(solution.rows.masses * solution.model.counted)[:, None]
    index = pd.Index(solution.rows.names or prepared.rows, name="row")
    return pd.DataFrame(cells, index, prepared.columns)


def _column_names(prepared: Prepared) -> tuple[str, ...]:
    """The levels "sugar" and "no sugar" say which column they are of. "Yes" and "no" do not."""
    brief = []
    for each in prepared.preparer.categories:
        are_plain = all(each.column.casefold() in name_words(level) for level in each.levels)
        brief += [level if are_plain else f"{each.column}: {level}" for level in each.levels]
    return tuple(brief) if brief and len(set(brief)) == len(brief) else prepared.columns


def _row_names(prepared: Prepared) -> tuple[str, tuple[str, ...]]:
    """Of a cross-table, with their header."""
    if kind_of(prepared) is not InputKind.CROSS_TABLE:
        return "", ()
    named = [prepared.frame[x] for x in prepared.named(Role.LABEL, Role.IDENTIFIER, Role.DATE)]
    if (index := prepared.frame.index).dtype.kind not in "iu":
        named.append(pd.Series(index.to_flat_index(), name=index.name or ""))
    for cells in named:
        if cells.is_unique:
            return str(cells.name), tuple(cells.astype("str").fillna(""))
    return "", ()

"""The means and covariances that a model is fitted to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.names import Names
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared, prepare
from dimred_core.data.strata import MOST_STRATA, strata
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.methods.factors.adequacy import refuse_singular
from dimred_core.methods.factors.correlations import correlations_of
from dimred_core.notes import Note, counted, info, listing, warning

MOST_ITEMS = 250


@dataclass(frozen=True, eq=False)
class Moments:
    rows: int
    covariances: np.ndarray  # over n, as maximum likelihood has it
    means: np.ndarray | None = None  # None if the model has no mean structure

    @cached_property
    def deviations(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariances))

    @cached_property
    def correlations(self) -> np.ndarray:
        return self.covariances / np.outer(self.deviations, self.deviations)

    @cached_property
    def log_determinant(self) -> float:
        """Of the correlations."""
        return float(np.linalg.slogdet(self.correlations).logabsdet)


def for_items(table: Table, preparation: Preparation, items: tuple[str, ...]) -> Preparation:
    """The user's preparation, of just these columns, in their own units and in this order."""
    if len(items) > MOST_ITEMS:
        raise DimredError(f"A model can have at most {MOST_ITEMS} items, not {len(items):,}.")
    if table.sparse is not None or table.matrix == "dissimilarity":
        raise DimredError("A model is tested on a dense table of rows, or a correlation matrix.")
    columns = tuple(map(Names(list(table.by_name)).one, items))
    if others := [name for name in columns if table.by_name[name].kind != "number"]:
        raise DimredError(f"An item must hold numbers. Take {listing(others)} out of the model.")
    if len(set(columns)) < len(columns):
        raise DimredError("The model spells one column in two ways. Use one spelling.")
    no_roles = replace(preparation, exclude=(), protected=(), roles=(), label=None, target=None)
    return replace(no_roles, columns=columns, categorical=(), scaling="none")


def whole_moments(
    prepared: Prepared, items: tuple[str, ...], within: np.ndarray | None
) -> tuple[Moments, tuple[Note, ...]]:
    if not prepared.matrix:
        values, _, notes = _complete_rows(prepared, items, within)
        return replace(_moments(values, items), means=None), notes
    if (rows := prepared.observations) is None:
        raise DimredError("To test a model on a correlation matrix, give its sample size (n).")
    preparation = for_items(prepared.table, prepared.preparation, items)
    chosen = prepare(prepared.table, preparation)
    order = [chosen.columns.index(name) for name in preparation.columns]
    given = correlations_of(chosen, "pearson")
    return Moments(rows, given.matrix[np.ix_(order, order)] * (rows - 1) / rows), given.notes


@stage
def grouping_columns(prepared: Prepared) -> list[str]:
    """The columns that could divide the rows, with those of few values first."""
    if prepared.matrix:
        return []
    names = prepared.named(*(set(Role) - {Role.INPUT, Role.IDENTIFIER}))
    counts = prepared.frame[names].nunique()
    usable = [
        name
        for name in names
        if counts[name] > 1 and (prepared.table.by_name[name].kind != "text" or counts[name] <= 100)
    ]
    return sorted(usable, key=lambda name: counts[name] > MOST_STRATA)


def group_moments(
    prepared: Prepared, items: tuple[str, ...], column: str
) -> tuple[dict[str, Moments], tuple[Note, ...]]:
    """Text groups come in the file's order, as in lavaan; numbers and periods in their own."""
    if prepared.matrix:
        raise DimredError("A matrix has no rows to divide into groups. Leave the group out.")
    values, labels, notes = _complete_rows(prepared, items, None, column)
    groups = strata(labels)
    order = groups.categories if labels.dtype.kind in "fiuM" else groups.dropna().unique()
    prefix = f"{column} " if labels.dtype.kind in "fiub" else ""  # A bare code names nothing.
    members = {f"{prefix}{name}": values[groups == name] for name in order}
    kept = {name: rows for name, rows in members.items() if len(rows) > len(items)}
    if len(kept) < 2:
        raise DimredError(
            f"Comparing needs two groups with more than {len(items)} complete rows each, and "
            f"{column} has {len(kept)}. Choose another column."
        )
    if small := [name for name in members if name not in kept]:
        notes += (
            warning(
                "groups-too-small", f"Too few rows to compare, and left out: {listing(small)}."
            ),
        )
    if unplaced := int(groups.isna().sum()):
        notes += (
            info(
                "rows-without-group",
                f"Left out {counted(unplaced, 'row')} with a missing or rare {column}.",
            ),
        )
    return {
        name: _moments(rows, items, f" in the group {name}") for name, rows in kept.items()
    }, notes


def _complete_rows(
    prepared: Prepared, items: tuple[str, ...], within: np.ndarray | None, group: str | None = None
) -> tuple[np.ndarray, pd.Series, tuple[Note, ...]]:
    """The rows that have every item, their cells in `group`, and a note on the other rows."""
    table, rows = prepared.table, prepared.rows if within is None else within
    preparation = for_items(table, prepared.preparation, items)
    group = group and Names(list(table.by_name)).one(group)
    if group in preparation.columns:
        raise DimredError(f"{group} is an item of the model, so it cannot also be the group.")
    chosen = prepare(
        table, replace(preparation, label=group, sample=None, drop_repeats=False), rows
    )
    if chosen.constant:
        raise DimredError(f"Every row has the same {listing(chosen.constant)}. Leave it out.")
    values = chosen.values[:, [chosen.columns.index(name) for name in preparation.columns]]
    complete = ~np.isnan(values).any(axis=1)
    labels = chosen.frame[group][complete] if group else pd.Series()
    if not (dropped := len(rows) - int(complete.sum())):
        return values, labels, ()
    say = warning if dropped > len(rows) / 2 else info
    text = f"The model uses complete rows, so {dropped:,} of {len(rows):,} with a gap are left out."
    return values[complete], labels, (say("incomplete-rows", text),)


def _moments(values: np.ndarray, items: tuple[str, ...], where: str = "") -> Moments:
    if len(values) <= len(items):
        raise DimredError(
            f"A model of {len(items)} items needs more than {len(items)} complete rows, and there "
            f"are {len(values)}. Use fewer items, or leave out those with many gaps."
        )
    if constant := listing(np.array(items)[np.ptp(values, axis=0) == 0]):
        raise DimredError(f"Every complete row{where} has the same {constant}. Leave it out.")
    means = values.mean(axis=0)
    centered = values - means
    moments = Moments(len(values), centered.T @ centered / len(values), means)
    refuse_singular(moments.correlations, items)
    return moments

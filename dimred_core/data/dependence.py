"""Rows that are not independent: several for each person or site, or a series in time."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.names import Names
from dimred_core.data.prepared import Prepared
from dimred_core.data.reading import keys, naming
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

__all__ = ["Dependence", "RowSettings", "find_dependence", "series_column"]

_DISTINCT_MOMENTS = 0.8  # Where dates repeat more than this allows, rows are events, not a series.
# Rows of one unit, or rows in a row, must correlate this much in a quarter of the columns. Below
# it, the usual chance levels are still about right.
_NOTABLE = 0.2
_MOST_COLUMNS = 200
_CLOCKS = {"t", "time", "step", "tick", "second", "seconds", "minute", "hour", "frame"}


@stored("rows")
@dataclass(frozen=True)
class RowSettings(Settings):
    group_column: str | None = setting(
        None,
        label="Unit",
        help="The person, site or device that several rows share. Folds never split one, and "
        "chance allows for it. Recognised by default; none turns that off.",
    )
    time_column: str | None = setting(
        None,
        label="Order in time",
        help="Folds then run forward, and chance keeps each column's own memory. Recognised by "
        "default; none turns that off.",
    )

    def named_in(self, table: Table) -> tuple[str | None, str | None]:
        """The unit and the time that the user has named, as the table spells them."""
        names = Names(table.by_name)
        return names.unless_none(self.group_column), names.unless_none(self.time_column)


@dataclass(frozen=True, eq=False)
class Dependence:
    """How the prepared rows hang together. With neither column, they are independent."""

    unit: str | None = None
    time: str | None = None
    units: np.ndarray | None = None  # a number for each row, from 0
    order: np.ndarray | None = None  # positions of the rows, earliest first
    likeness: pd.Series | None = None  # by column: how far a unit's, or successive, rows correlate

    def __bool__(self) -> bool:
        return bool(self.unit or self.time)

    @property
    def unit_count(self) -> int:
        return 0 if self.units is None else int(self.units.max()) + 1


@stage
def find_dependence(prepared: Prepared, settings: RowSettings) -> Dependence:
    """A unit is looked for first. Its rows are kept together, which allows for their order too."""
    if prepared.matrix:
        return Dependence()
    unit, time = settings.named_in(prepared.table)
    if settings.group_column is None:
        by_unit = (_by_unit(prepared, name) for name in _possible_units(prepared) if name != time)
        # A donor marks a few of the cells' components, however little that is of them all.
        notable = by_unit if prepared.table.expression else filter(_is_notable, by_unit)
        # Of nested units, such as pupils in schools, the larger keeps both together.
        found = sorted(notable, key=lambda one: one.unit_count)
        unit = found[0].unit if found else None
    if unit:
        found_unit = _by_unit(prepared, unit)
        order = _in_time(prepared, time).order if time else None
        return Dependence(unit, time, found_unit.units, order, found_unit.likeness)
    if time or settings.time_column is not None:
        return _in_time(prepared, time) if time else Dependence()
    in_time = (_in_time(prepared, name) for name in _possible_times(prepared))
    traits = _traits(prepared) if settings.group_column is None else []
    by_trait = (_by_unit(prepared, name) for name in traits)
    return next(filter(_is_notable, chain(in_time, by_trait)), Dependence())


def _traits(prepared: Prepared) -> list[str]:
    """Columns that may stand in for a unit that no other names, the coarsest first."""
    traits = (column.name for column in prepared.table.columns if column.why is Reason.TRAIT)
    names = (name for name in traits if name != prepared.preparation.label)
    cells = prepared.frame
    return sorted((x for x in names if _could_be_units(cells[x])), key=lambda x: cells[x].nunique())


def _could_be_units(cells: pd.Series) -> bool:
    return keys.FEWEST_UNITS <= cells.nunique() <= cells.count() / keys.ROWS_TO_A_UNIT


def _possible_units(prepared: Prepared) -> list[str]:
    """Columns that name a unit. The user's own label is a class, whatever its name."""
    found = []
    for name in prepared.named(Role.IDENTIFIER, Role.LABEL, Role.IGNORED):
        is_named = naming.is_named_as_code(name) or naming.is_named_as_unit(name)
        is_unit = is_named and not naming.is_named_as_kind(name)
        is_unit = is_unit or prepared.table.by_name[name].why is Reason.UNIT
        if is_unit and name != prepared.preparation.label and _could_be_units(prepared.frame[name]):
            found.append(name)
    return found


def _possible_times(prepared: Prepared) -> list[str]:
    def is_clock(name: str) -> bool:
        is_named = naming.is_named_as_time(name) or naming.name_words(name) in (
            [x] for x in _CLOCKS
        )
        return is_named and prepared.table.by_name[name].kind == "number"

    def moments(name: str) -> int:
        return len(prepared.frame[_sorted_by(prepared, name)].dropna().drop_duplicates())

    named = prepared.named(Role.DATE) + list(filter(is_clock, prepared.named(Role.IDENTIFIER)))
    fewest = max(keys.FEWEST_IN_A_SERIES, _DISTINCT_MOMENTS * len(prepared.rows))
    orderly = [name for name in named if prepared.table.by_name[name].kind != "text"]
    orderly = [name for name in orderly if not naming.is_named_as_origin(name)]
    orderly.sort(key=lambda name: (prepared.table.by_name[name].kind != "date", _fineness(name)))
    return [name for name in orderly if moments(name) >= fewest]


def series_column(prepared: Prepared) -> str | None:
    """What tells apart a few series that run side by side, such as those of three stations."""
    return next((x.name for x in prepared.table.columns if x.why is Reason.SERIES), None)


def _sorted_by(prepared: Prepared, time: str) -> list[str]:
    """One series after another, each by its time and then by the finer parts of its date."""
    parts = [x.name for x in prepared.table.columns if x.why is Reason.DATE_PART]
    finer = sorted((x for x in parts if _fineness(x) > _fineness(time)), key=_fineness)
    return list(dict.fromkeys(filter(None, [series_column(prepared), time, *finer])))


def _fineness(name: str) -> int:
    parts = list(keys.DATE_PARTS)
    return parts.index(name.lower()) if name.lower() in parts else -1


def _by_unit(prepared: Prepared, name: str) -> Dependence:
    codes = pd.factorize(prepared.frame[name])[0]
    codes[codes < 0] = codes.max() + 1 + np.arange(np.count_nonzero(codes < 0))  # each on its own
    names, values = _standard_columns(prepared)
    sizes = np.bincount(codes)
    sums = pd.DataFrame(values).groupby(codes).sum().to_numpy()
    # The mean product over every pair of rows that share a unit.
    products = (np.sum(sums**2, axis=0) - np.sum(values**2, axis=0)) / max(sizes @ (sizes - 1), 1)
    likeness = pd.Series(np.clip(products, -1, 1), names)
    return Dependence(unit=name, units=codes, likeness=likeness)


def _in_time(prepared: Prepared, name: str) -> Dependence:
    times = prepared.frame[_sorted_by(prepared, name)].reset_index(drop=True)
    if times[name].dtype.kind not in "fiuM":
        raise DimredError(
            f"{name} holds neither dates nor numbers, so it cannot put the rows in order."
        )
    order = times.sort_values(list(times), kind="stable").index.to_numpy()
    names, values = _standard_columns(prepared)
    likeness = pd.Series((values[order[:-1]] * values[order[1:]]).mean(axis=0), names)
    return Dependence(time=name, order=order, likeness=likeness)


def _standard_columns(prepared: Prepared) -> tuple[pd.Index, np.ndarray]:
    step = -(-len(prepared.columns) // _MOST_COLUMNS)
    values = prepared.values[:, ::step]
    values = values if isinstance(values, np.ndarray) else values.toarray()
    centered = np.nan_to_num(values - np.nanmean(values, axis=0))
    spread = centered.std(axis=0)
    return pd.Index(prepared.columns[::step], name="column"), centered / np.where(spread, spread, 1)


def _is_notable(found: Dependence) -> bool:
    rows = found.order if found.units is None else found.units
    assert found.likeness is not None and rows is not None
    by_chance = 2.5 / np.sqrt(max(len(rows) - found.unit_count, 1))
    return bool(found.likeness.quantile(0.75) > max(_NOTABLE, by_chance))

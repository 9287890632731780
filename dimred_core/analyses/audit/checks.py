"""Everything that may be wrong with the rows and columns that are being analysed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from dimred_core.analyses.audit import redundancy
from dimred_core.analyses.audit.outliers import Outliers, find_outliers
from dimred_core.cache import stage
from dimred_core.data.input_kinds import InputKind, kind_of
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared, input_columns
from dimred_core.data.steps.choices import resolve
from dimred_core.data.steps.column_arrays import moments
from dimred_core.data.steps.rows import copied, repeated
from dimred_core.data.table import Role

_ROWS_TO_CORRELATE = 20_000
_SWAMPS = 0.8  # of all the variance


@dataclass(frozen=True, eq=False)
class Audit:
    preparation: Preparation
    form: str  # "rows", "sparse", "text", or a kind of matrix
    rows: int
    columns: int
    missing_cells: int = 0  # for a matrix, pairs
    codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # by default, as missing
    possible_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    constant: tuple[str, ...] = ()
    repeats: int = 0  # rows with an earlier one's inputs, if far more than chance would give
    copied_rows: int = 0  # of those, the ones that are equal in the other columns too
    sums: tuple[redundancy.Sum, ...] = ()
    copies: tuple[redundancy.Copy, ...] = ()
    loudest: tuple[str, float] | None = None  # a column that would swamp the rest, and its share
    outliers: Outliers = field(default_factory=Outliers)


@stage
def audit(prepared: Prepared) -> Audit:
    preparation, (rows, width) = prepared.preparation, prepared.values.shape
    if prepared.matrix:
        pairs = int(np.isnan(prepared.values).sum()) // 2
        return Audit(preparation, prepared.matrix, rows, width, pairs)
    if prepared.text:
        return Audit(preparation, "text", rows, 1)
    if prepared.table.sparse is not None:
        return Audit(preparation, "sparse", rows, width, constant=prepared.constant)

    columns, names = original_columns(prepared)
    numbers, measured = (
        columns[: len(prepared.preparer.numbers)],
        names[: len(prepared.preparer.numbers)],
    )
    some = numbers[: redundancy.MOST_COLUMNS, :: -(-rows // _ROWS_TO_CORRELATE)]
    some_names = tuple(np.array(measured, object)[: len(some)][kept := ~np.isnan(some).all(axis=1)])
    some = some if kept.all() else some[kept]
    compared = (some, some_names, redundancy.correlations(some))
    inputs = [c for c in prepared.table.columns if prepared.roles[c.name] is Role.INPUT]
    in_force = resolve(prepared.table, preparation).codes
    possible = {c.name: set(c.possible_codes).difference(in_force.get(c.name, ())) for c in inputs}
    found = Audit(
        preparation,
        "rows",
        rows,
        len(names),
        missing_cells=int(np.isnan(columns).sum()),
        codes={c.name: c.missing_codes for c in inputs if c.missing_codes},
        possible_codes={name: tuple(sorted(codes)) for name, codes in possible.items() if codes},
        constant=prepared.constant,
        repeats=(repeats := _surprising_repeats(columns)),
        copied_rows=repeats and int(copied(prepared.table, prepared.roles, prepared.rows).sum()),
        sums=redundancy.exact_sums(*compared),
    )
    if (kind := kind_of(prepared)) in (InputKind.COUNTS, InputKind.CROSS_TABLE):
        return found  # Raw counts rise and fall together with their row's total.
    return replace(
        found,
        copies=redundancy.near_copies(*compared) if len(some_names) > 1 else (),
        loudest=_loudest(numbers, measured) if kind is InputKind.MEASUREMENTS else None,
        outliers=find_outliers(numbers, measured, prepared.rows),
    )


def original_columns(prepared: Prepared) -> tuple[np.ndarray, tuple[str, ...]]:
    """The inputs over the rows used, transposed, unfilled and unscaled, and their names."""
    choices = resolve(prepared.table, prepared.preparation)
    columns, _ = input_columns(prepared.table, choices)
    names = choices.numbers + choices.categories
    if prepared.constant:
        columns = columns[[prepared.roles[name] is Role.INPUT for name in names]]
    if len(prepared.rows) < columns.shape[1]:
        columns = columns.take(prepared.rows, axis=1)
    return columns, prepared.preparer.inputs


def _surprising_repeats(columns: np.ndarray) -> int:
    """A few short scales repeat by chance, as often as their own columns' ties predict."""
    if not (repeats := int(repeated(columns).sum())):
        return 0
    rows = columns.shape[1]
    ties = [np.sum((np.unique(column, return_counts=True)[1] / rows) ** 2) for column in columns]
    by_chance = np.prod(ties) * rows**2 / 2
    return repeats if by_chance < 0.005 or repeats > 10 * by_chance + 10 else 0


def _loudest(columns: np.ndarray, names: tuple[str, ...]) -> tuple[str, float] | None:
    if len(names) < 2:
        return None
    variances = moments(columns)[1] ** 2
    share = variances.max() / variances.sum()
    enough = _SWAMPS if len(names) > 3 else 0.95
    return (names[variances.argmax()], float(share)) if share > enough else None

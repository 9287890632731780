"""The record at the end of a report: enough to know exactly what was done."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from dimred_core.analyses.base import Analysis
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.methods.fitting import library_versions
from dimred_core.methods.registry import find_method
from dimred_core.notes import counted, listing
from dimred_core.report.discretion import Discretion

if TYPE_CHECKING:
    from dimred_core.study import Study

MOST_COLUMNS_LISTED = 150


def record(study: "Study", analyses: Sequence[Analysis], discretion: Discretion) -> dict[str, str]:
    lines = [*_table(study.prepared())]
    if not study.own_table.matrix:
        lines += _preparation(study, analyses, discretion)
    lines += (line for analysis in analyses for line in analysis.record())
    versions = ", ".join(f"{name} {version}" for name, version in library_versions().items())
    return dict([*lines, ("Versions", versions)])


def column_definitions(prepared: Prepared) -> pd.DataFrame:
    """Every column that is not an input, and as many inputs as can be read."""
    roles = prepared.roles
    columns = sorted(prepared.table.columns, key=lambda column: roles[column.name] is Role.INPUT)
    lines = [
        (column.name, roles[column.name].value, column.kind, column.description or column.unit)
        for column in columns[:MOST_COLUMNS_LISTED]
    ]
    return pd.DataFrame(lines, columns=["name", "role", "kind", "definition"])


def _table(prepared: Prepared) -> Iterator[tuple[str, str]]:
    table = prepared.table
    yield "File", table.name + (f", sheet {table.sheet}" if table.sheet else "")
    yield "Digest (SHA-256)", table.digest
    spellings = {"date": "%Y-%m-%d", "number": ".10g"}
    periods = [
        f"{cells.min():{spelling}} to {cells.max():{spelling}} ({name})"
        for name in prepared.named(Role.DATE)
        if (spelling := spellings.get(table.by_name[name].kind))
        and len(cells := prepared.frame[name].dropna())
    ]
    yield "Data period", "; ".join(periods) or "Not stated: no column was read as dates or years."
    reasons = "".join(f"; {count:,} {reason}" for reason, count in prepared.set_aside.items())
    read, used = len(table.frame), len(prepared.rows)
    yield "Rows", f"{read:,} read, {used:,} used, {read - used:,} set aside{reasons}"
    count, encoded = prepared.input_count, len(prepared.columns)
    yield (
        "Columns analysed",
        f"{count:,}" + f", encoded as {encoded:,} numbers" * (encoded != count),
    )


def _preparation(
    study: "Study", analyses: Sequence[Analysis], discretion: Discretion
) -> Iterator[tuple[str, str]]:
    asked = study.prepared().preparation
    yield "Scaling", asked.scaling
    treatments = {
        find_method(one.method).title: one.prepared.preparation.missing
        for one in analyses
        if isinstance(one, MethodAnalysis)
    }
    how = ", ".join(f"{treatment} for {title}" for title, treatment in treatments.items())
    yield "Missing data", f"{counted(study.audit.checked.missing_cells, 'cell')}; {how}"
    shown = discretion.preparation(asked)
    if others := shown.describe(x for x in shown.changed() if x not in ("scaling", "missing")):
        yield "Other preparation", others
    if shown != asked:
        columns = listing(discretion.filter_columns(asked))
        yield "Row filter", f"On {columns}. It is not quoted, since it names identifiers."

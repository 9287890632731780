"""The record at the end of a report: enough to know exactly what was done."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from dimred_core.analyses.maps.findings import scores
from dimred_core.data.table import Role
from dimred_core.methods.fitting import library_versions
from dimred_core.methods.registry import find_method
from dimred_core.notes import Note, counted
from dimred_core.report.findings.record import describe_settings
from dimred_core.report.review.reviewed import Reviewed

MOST_COLUMNS_LISTED = 150


def record(reviewed: Reviewed) -> dict[str, str]:
    versions = ", ".join(f"{name} {version}" for name, version in library_versions().items())
    return {**dict(_data(reviewed)), **dict(_analysis(reviewed)), "Versions": versions}


def column_definitions(reviewed: Reviewed) -> pd.DataFrame:
    """Every column that is not an input, and as many inputs as can be read."""
    roles = reviewed.prepared.roles
    columns = sorted(reviewed.table.columns, key=lambda column: roles[column.name] is Role.INPUT)
    lines = [
        (column.name, roles[column.name].value, column.kind, column.description or column.unit)
        for column in columns[:MOST_COLUMNS_LISTED]
    ]
    return pd.DataFrame(lines, columns=["name", "role", "kind", "definition"])


def decisions(reviewed: Reviewed) -> list[Note]:
    found = reviewed.found
    common = reviewed.prepared.notes
    parts: dict[str, Any] = {find_method(result.method).title: result for result in found.results}
    parts |= {"Groups": found.groups, "Labels": found.labels, "Prediction": found.prediction}
    own = [
        replace(note, text=f"{title}: {note.text}")
        for title, part in parts.items()
        for note in (part.notes if part else ())
        if note not in common
    ]
    return [*common, *own, *found.skipped]


def _data(reviewed: Reviewed) -> Iterator[tuple[str, str]]:
    table, prepared = reviewed.table, reviewed.prepared
    preparation = prepared.preparation
    yield "File", table.name + (f", sheet {table.sheet}" if table.sheet else "")
    yield "Digest (SHA-256)", table.digest
    dates = [name for name in prepared.named(Role.DATE) if table.by_name[name].kind == "date"]
    periods = [
        f"{cells.min():%Y-%m-%d} to {cells.max():%Y-%m-%d} ({name})"
        for name in dates
        if len(cells := prepared.frame[name].dropna())
    ]
    yield "Data period", "; ".join(periods) or "Not stated: the table has no date column."
    reasons = "".join(f"; {count:,} {reason}" for reason, count in prepared.set_aside.items())
    read, used = len(table.frame), len(prepared.rows)
    yield "Rows", f"{read:,} read, {used:,} used, {read - used:,} set aside{reasons}"
    yield "Columns analysed", f"{len(prepared.columns):,}"
    if prepared.matrix:
        return
    yield "Scaling", preparation.scaling
    treatments = {
        find_method(r.method).title: r.preparation.missing for r in reviewed.found.results
    }
    how = ", ".join(f"{treatment} for {title}" for title, treatment in treatments.items())
    yield "Missing data", f"{counted(reviewed.found.audit.missing_cells, 'cell')}; {how}"
    if others := describe_settings(preparation, changed_only=True, without=("scaling", "missing")):
        yield "Other preparation", others


def _analysis(reviewed: Reviewed) -> Iterator[tuple[str, str]]:
    found = reviewed.found
    for result in found.results:
        yield find_method(result.method).title, describe_settings(result.settings)
    if found.advice and found.components:
        kept = found.components.points.shape[1]
        yield "Dimensions kept", f"{found.advice.suggested_k} advised; {kept} computed for charts"
    if found.map and hasattr(found.map.settings, "seed"):
        first = found.map.settings.seed
        yield "Seeds", ", ".join(map(str, range(first, first + found.seeds)))
    if found.fidelity:
        measured = [
            f"{s.name.lower()} {s.value} (chance {s.chance})" for s in scores(found.fidelity)
        ]
        if found.seed_agreement is not None:
            measured.append(f"agreement between seeds {found.seed_agreement:.0%}")
        yield "Map validation", "; ".join(measured)
    if found.confirmation:
        settings = describe_settings(found.confirmation.settings).replace("\n", "; ")
        yield "Confirmatory model", f"{settings}; on {counted(found.confirmation.rows, 'row')}"
    if found.prediction:
        yield "Prediction", describe_settings(found.prediction.settings)

"""What the audit of a table found, each with the change of preparation that deals with it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from dimred_core.analyses.audit.checks import Audit
from dimred_core.analyses.audit.entry_errors import EntryError
from dimred_core.analyses.audit.outliers import Outliers
from dimred_core.analyses.audit.relations import ColumnRelations, Concentration, Gaps
from dimred_core.data.table import Role, Table
from dimred_core.notes import Finding, amount, counted, listing, percent

NO_DECISIONS = "The table was taken exactly as it stands."
_MOST_OF_A_KIND = 3
_ENOUGH_COMPLETE = 0.9  # of the rows. With fewer, how gaps are treated is a choice worth a caution.
_INFLATED = 10  # the variance inflation at which the other columns predict 90% of one
_CONCENTRATED = 0.75  # of a typical distance: a nearest neighbour so far off is hardly near
_READINGS = {
    "error": "Likely entry error",
    "odd": "Unusual mixture",
    "extreme": "Extreme but consistent",
    "ordinary": "Within the usual range",
}


@dataclass(frozen=True)
class Issue:
    finding: Finding  # a caution if it is still open; otherwise it has been dealt with
    action: str = ""
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the `Preparation`


def data_finding(audit: Audit) -> Finding:
    """The one thing to know about the table."""
    if issue := leading_issue(audit):
        return issue.finding
    if audit.form not in ("rows", "sparse"):
        gaps = (
            f"{counted(audit.missing_cells, 'pair')} without a value"
            if audit.missing_cells
            else "no gaps"
        )
        return Finding(
            "matrix",
            f"This is a {audit.form} matrix of {counted(audit.rows, 'item')}, with {gaps}.",
            tone="nothing",
        )
    size = f"{counted(audit.rows, 'row')} and {counted(audit.columns, 'column')}"
    if audit.form == "sparse":
        return Finding(
            "sparse-matrix",
            f"This is a sparse matrix of {size}, and it stays sparse.",
            tone="nothing",
        )
    share = audit.missing_cells / (audit.rows * audit.columns)
    detail = f"{percent(share)} of the cells are missing." if share else "No cell is missing."
    if audit.outliers.odd or audit.outliers.extreme:
        detail += f" {outlier_finding(audit.outliers).text}"
    return Finding(
        "nothing-to-fix", f"The checks found nothing to fix: {size} are ready.", detail, "nothing"
    )


def leading_issue(audit: Audit) -> Issue | None:
    return next((issue for issue in data_issues(audit) if issue.finding.tone == "caution"), None)


def data_issues(audit: Audit) -> list[Issue]:
    """What is open, gravest first, and then what has been dealt with and can be undone."""
    issues = [*_cell_issues(audit), *_column_issues(audit), *_row_issues(audit)]
    return sorted(issues, key=lambda issue: issue.finding.tone != "caution")


def _open(code: str, text: str, detail: str, action: str = "", **changes: Any) -> Issue:
    return Issue(Finding(code, text, detail, "caution"), action, changes)


def _settled(code: str, text: str, action: str = "", **changes: Any) -> Issue:
    return Issue(Finding(code, text, tone="nothing"), action, changes)


def _cell_issues(audit: Audit) -> Iterator[Issue]:
    chosen = audit.preparation
    if errors := audit.outliers.errors:
        cells = (*chosen.blank_cells, *(f"{error.row}:{error.column}" for error in errors))
        text, detail = _entry_error_words(errors)
        action = f"Treat {'it' if len(errors) == 1 else 'them'} as missing"
        yield _open(
            "entry-errors",
            text,
            f"{detail} {_extreme_words(audit.outliers)}".strip(),
            action,
            blank_cells=cells,
        )
    if cells := chosen.blank_cells:
        places = listing(
            f"row {row} of {name}" for row, _, name in (x.partition(":") for x in cells)
        )
        yield _settled(
            "cells-set-aside",
            f"Treated as missing, by your choice: {places}.",
            "Undo",
            blank_cells=(),
        )

    if kept := {name: codes for name, codes in audit.codes.items() if name in chosen.keep_codes}:
        text = f"Likely missing codes are being taken as numbers: {_codes(kept)}."
        detail = "They lie far outside the other values, so they will dominate those columns."
        yield _open("codes-as-numbers", text, detail, "Treat them as missing", keep_codes=())
    if coded := {name: codes for name, codes in audit.codes.items() if name not in kept}:
        yield _settled(
            "missing-codes",
            f"Counted as missing: {_codes(coded)}.",
            "Take as numbers",
            keep_codes=tuple(audit.codes),
        )
    if possible := audit.possible_codes:
        added = (f"{name}={code:.15g}" for name, codes in possible.items() for code in codes)
        detail = "Such a value stands apart from the rest, as codes for “no answer” often do."
        yield _open(
            "possible-codes",
            f"Possible missing codes: {_codes(possible)}.",
            detail,
            "Treat as missing",
            missing_codes=(*chosen.missing_codes, *added),
        )
    if chosen.missing_codes:
        text = f"Missing codes, by your choice: {listing(chosen.missing_codes)}."
        yield _settled("codes-chosen", text, "Undo", missing_codes=())


def _column_issues(audit: Audit) -> Iterator[Issue]:
    chosen = audit.preparation
    if audit.loudest:
        name, share = audit.loudest
        if chosen.scaling == "none" and chosen.transform == "none":
            text = f"Unscaled, {name} holds {percent(share)} of the variance and swamps the rest."
            yield _open(
                "column-swamps",
                text,
                "Every picture will show that one column.",
                "Standardise",
                scaling="standard",
            )
        elif chosen.scaling != "none":
            yield _settled(
                "column-scaled",
                f"Scaling keeps {name} from swamping the rest: "
                f"it has {percent(share)} of the raw variance.",
            )
    for found in audit.sums[:_MOST_OF_A_KIND]:
        form = "an exact combination" if found.form == "combination" else f"the {found.form}"
        detail = (
            "It adds nothing, counts those columns twice, and makes factor analysis impossible."
        )
        text = f"{found.column} is {form} of {listing(found.parts)}."
        yield _open(
            "exact-sum", text, detail, "Leave it out", exclude=(*chosen.exclude, found.column)
        )
    if copies := audit.copies:
        first, names = copies[0], [copy.column for copy in copies]
        text = f"{first.column} nearly copies {first.original} (r = {first.correlation:.3f})."
        detail = f"So do {listing(names[1:])}, each with an earlier column. " if names[1:] else ""
        yield _open(
            "near-copies",
            text,
            f"{detail}What is measured twice counts twice in every distance.",
            f"Leave {'these' if names[1:] else 'it'} out",
            exclude=(*chosen.exclude, *names),
        )
    if audit.constant:
        yield _settled(
            "constant-columns", f"Left out as constant or empty: {listing(audit.constant)}."
        )
    if chosen.exclude:
        yield _settled(
            "columns-left-out",
            f"Left out, by your choice: {listing(chosen.exclude)}.",
            "Undo",
            exclude=(),
        )


def _row_issues(audit: Audit) -> Iterator[Issue]:
    chosen = audit.preparation
    if audit.copied_rows:
        rows = counted(audit.copied_rows, "row repeats", "rows repeat")
        text = f"{rows} an earlier row in every column, identifiers aside."
        detail = "Equal rows share one point on a map. If they were entered twice, drop them."
        yield _open("repeated-rows", text, detail, "Drop the repeats", drop_copies=True)
    if chosen.drop_copies:
        yield _settled("copies-dropped", "Copied rows are dropped.", "Undo", drop_copies=False)
    if chosen.drop_repeats:
        yield _settled("repeats-dropped", "Repeated rows are dropped.", "Undo", drop_repeats=False)
    if chosen.drop_rows:
        rows = f"{'row' if len(chosen.drop_rows) == 1 else 'rows'} {listing(chosen.drop_rows)}"
        yield _settled(
            "rows-set-aside", f"Set aside, by your choice: {rows}.", "Undo", drop_rows=()
        )


def _entry_error_words(errors: tuple[EntryError, ...]) -> tuple[str, str]:
    first = errors[0]
    where = f"{first.column} is {amount(first.value)} in row {first.row}"
    detail = f"Its other values run from {amount(first.usual[0])} to {amount(first.usual[1])}"
    if first.slip:
        detail += (
            f", and {amount(first.value / 10**first.slip)} would fit: a slipped decimal point?"
        )
    detail += "" if first.slip else "."
    if len(errors) == 1:
        return f"One cell looks like an entry error: {where}.", detail
    others = listing(f"row {error.row} of {error.column}" for error in errors[1:])
    text = f"{len(errors):,} cells look like entry errors. For one, {where}."
    return text, f"{detail} See also {others}."


def _extreme_words(outliers: Outliers) -> str:
    if not outliers.extreme:
        return ""
    return (
        f"By contrast, {counted(outliers.extreme, 'row is', 'rows are')} extreme in many related "
        f"columns at once ({listing(outliers.extreme_columns)}), as real cases are."
    )


def outlier_finding(outliers: Outliers) -> Finding:
    if not outliers.checked:
        return Finding(
            "too-few-rows",
            "Judging outliers takes at least 20 rows of measurements.",
            tone="nothing",
        )
    errors = len({error.row for error in outliers.errors})
    kinds = [
        (errors, "with a likely entry error"),
        (outliers.odd, "with an unusual mixture of values"),
        (outliers.extreme, "extreme but consistent"),
    ]
    if not (parts := [f"{counted(count, 'row')} {kind}" for count, kind in kinds if count]):
        return Finding(
            "no-outliers",
            "No row stands apart from the rest.",
            "These are the farthest.",
            "nothing",
        )
    detail = (
        "A consistent row is high or low in many related columns together, so it is probably real."
    )
    return Finding(
        "outliers",
        f"To review: {listing(parts)}.",
        f"{detail} No row is removed unless you ask.",
        "caution",
    )


def outlier_table(outliers: Outliers) -> pd.DataFrame:
    lines = [(x.row, _READINGS[x.kind], x.distance, ", ".join(x.columns)) for x in outliers.ranked]
    return pd.DataFrame(lines, columns=["row", "reading", "robust distance", "columns responsible"])


def column_remarks(
    table: Table, roles: Mapping[str, Role], constant: tuple[str, ...], text: str | None = None
) -> list[str]:
    """For each column: why it has its role, and what the file says about it."""
    remarks = []
    for column in table.columns:
        reason = column.reason if roles[column.name] is column.role else ""
        if column.name in constant:
            reason = "constant or empty"
        elif column.name == text:
            reason = "analysed as text"
        elif column.kind == "text" and roles[column.name] is Role.INPUT:
            reason = "ambiguous numbers" if column.doubt else "analysed as categories"
        remarks.append(". ".join(filter(None, (reason.capitalize(), column.description))))
    return remarks


def gap_finding(gaps: Gaps) -> Finding:
    if gaps.by_column.empty:
        return Finding("no-missing-cells", "No cell is missing.", tone="nothing")
    worst = f"{gaps.by_column.index[0]} has the most gaps ({percent(gaps.by_column.iloc[0])})."
    columns = counted(len(gaps.by_column), "column")
    text = f"{percent(gaps.share)} of the cells are missing, in {columns}."
    costly = gaps.complete_rows < _ENOUGH_COMPLETE * gaps.rows
    return Finding(
        "missing-cells", text, f"{dropping_cost(gaps)} {worst}", "caution" if costly else "nothing"
    )


def dropping_cost(gaps: Gaps) -> str:
    kept = percent(gaps.complete_rows / gaps.rows)
    return f"Dropping keeps {kept} of rows ({gaps.complete_rows:,} of {gaps.rows:,})."


def correlation_finding(found: ColumnRelations) -> Finding:
    strength = found.columns["correlation"].abs()
    if len(strength) < 2 or strength.max() <= found.by_chance:
        return Finding(
            "no-correlations",
            "No two columns correlate more than chance would give.",
            tone="nothing",
        )
    name = strength.idxmax()
    closest, correlation, _ = found.columns.loc[name]
    text = f"The closest pair is {name} and {closest} (r = {correlation:.2f})."
    inflation = found.columns["inflation"].dropna()
    inflated = inflation[inflation > _INFLATED].sort_values(ascending=False).index
    if inflation.empty:
        return Finding(
            "closest-pair", text, "With so few rows, variance inflation cannot be computed."
        )
    if inflated.empty:
        return Finding(
            "closest-pair",
            text,
            f"No column is redundant: variance inflation reaches {inflation.max():.1f}.",
        )
    detail = (
        f"The others predict over {1 - 1 / _INFLATED:.0%} of {listing(inflated)} "
        f"(variance inflation above {_INFLATED})."
    )
    return Finding("inflated-columns", text, detail)


def concentration_finding(found: Concentration) -> Finding:
    text = f"A row's nearest neighbour is {found.nearest:.0%} as far away as a typical row."
    detail = f"With each column shuffled it is {found.nearest_shuffled:.0%}."
    if found.nearest > _CONCENTRATED:
        warning = "Distances have concentrated, so neighbours on a map mean little by themselves."
        return Finding("distances-concentrated", text, f"{warning} {detail}", "caution")
    return Finding(
        "distances-distinct", text, f"Near and far can still be told apart. {detail}", "nothing"
    )


def _codes(by_column: Mapping[str, tuple[float, ...]]) -> str:
    columns: dict[tuple[float, ...], list[str]] = {}
    for name, codes in by_column.items():
        columns.setdefault(codes, []).append(name)
    parts = (f"{listing(map(amount, x))} in {listing(names)}" for x, names in columns.items())
    return "; ".join(parts)

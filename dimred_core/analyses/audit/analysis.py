"""The audit, as an analysis."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import pandas as pd

from dimred_core.analyses.audit import findings as words
from dimred_core.analyses.audit import relations
from dimred_core.analyses.audit.checks import Audit, audit
from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.data.prepare import Prepared
from dimred_core.notes import Finding, Note, counted, listing

T = TypeVar("T")

# Up to this size the work takes less time than handing it to a worker, which may be busy.
_LIGHT_CELLS, _LIGHT_COLUMNS = 2_000_000, 400


class DataAudit(Analysis):
    """What is in the table, and what is wrong with it?"""

    title, page = "What to mend in the data", "Data"

    @property
    @once
    def checked(self) -> Audit:
        return self._measure(audit, "Checking the table")

    @property
    def issues(self) -> list[words.Issue]:
        """Each finding, with the change of preparation that deals with it."""
        return words.data_issues(self.checked)

    @property
    def gaps(self) -> relations.Gaps:
        return relations.describe_gaps(self.prepared)

    @property
    @once
    def correlations(self) -> relations.ColumnRelations:
        return self._measure(relations.correlate, "Correlating columns")

    @property
    @once
    def concentration(self) -> relations.Concentration:
        return self._measure(relations.measure_concentration, "Measuring distances")

    @property
    def verdicts(self) -> tuple[Finding, ...]:
        return tuple(section.finding for section in self.sections())

    def sections(self) -> Iterator[Section]:
        if (issue := words.leading_issue(self.checked)) is None:
            return
        finding, errors = issue.finding, self.checked.outliers.errors
        if errors:  # The audit's own words quote the cell.
            columns = listing(dict.fromkeys(error.column for error in errors))
            verb = "lies" if len(errors) == 1 else "lie"
            finding = Finding(
                "entry-errors",
                f"{counted(len(errors), 'value')} in {columns} {verb} far beyond the rest, and "
                "stayed in the analysis.",
                "The row is otherwise ordinary, so check such a value for an entry error.",
                "caution",
            )
        chart = next(self._charts()) if errors else None
        yield Section(
            "data",
            self.title,
            self.page,
            finding,
            chart,
            weight=10,
            quoting=issue.finding,
            is_caveat=True,
        )

    def _measure(self, function: Callable[[Prepared], T], text: str) -> T:
        rows, width = self.prepared.values.shape
        is_light = rows * width <= _LIGHT_CELLS and width <= _LIGHT_COLUMNS
        return self.run(function, self.prepared, text=text, is_light=is_light)

    def _findings(self) -> Iterator[Finding]:
        is_text = self.checked.form == "text"
        yield (first := self.study.texts.finding if is_text else words.data_finding(self.checked))
        yield from (issue.finding for issue in self.issues if issue.finding != first)

    def _notes(self) -> Iterator[Note]:
        yield from self.prepared.notes
        yield from self.study.kind.not_weighted("The audit")

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        if self.checked.outliers.ranked:
            yield "Outliers", words.outlier_table(self.checked.outliers)

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.audit import figures

        if self.checked.outliers.ranked:
            yield lambda: figures.outlier_chart(self.checked.outliers)
        if self.checked.form in ("rows", "correlation") and len(self.prepared.preparer.numbers) > 1:
            yield lambda: figures.correlation_chart(self.correlations)
        if self.checked.form == "rows":
            yield lambda: figures.concentration_chart(self.concentration)
            if self.checked.missing_cells:
                yield lambda: figures.gap_chart(self.gaps)

    def _summary(self) -> dict[str, Any]:
        checked = self.checked
        return {
            "missing_cells": checked.missing_cells,
            "repeated_rows": checked.repeats,
            "entry_errors": len(checked.outliers.errors),
            "open": [x.finding.code for x in self.issues if x.finding.tone == "caution"],
        }

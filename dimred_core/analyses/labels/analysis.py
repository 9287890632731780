"""The label check, as an analysis."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.analyses.groups.classes import JudgedClass, classes_finding, classes_table
from dimred_core.analyses.labels.check import LabelCheck, check_labels
from dimred_core.analyses.labels.findings import label_finding, suspect_columns
from dimred_core.analyses.maps.fidelity import metric_of
from dimred_core.data.identity import identifying_columns
from dimred_core.data.labelling import original_rows
from dimred_core.data.names import Names
from dimred_core.data.table import Role
from dimred_core.notes import Finding, Note
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored


@stored("labels")
@dataclass(frozen=True)
class LabelSettings(Settings):
    check_label: str | None = setting(
        None,
        label="Label to check",
        help="The column in which to look for wrong labels: by default, the table's label.",
    )


class Labels(Analysis):
    """Which rows have a label that disagrees with their neighbours'?"""

    title, page = "Whether the labels fit", "Groups"
    declares = (LabelSettings,)
    is_nested = False

    @property
    def candidates(self) -> list[str]:
        return self.prepared.named(Role.LABEL) + self.prepared.named(Role.TARGET)

    @property
    def column(self) -> str | None:
        """The column that the user named, or else the table's only label."""
        if named := self._named:
            return Names(self.study.own_table.by_name).one(named)
        identifying = identifying_columns(self.prepared)
        labels = [name for name in self.prepared.named(Role.LABEL) if name not in identifying]
        return labels[0] if len(labels) == 1 else None

    @property
    def obstacle(self) -> str:
        if self.study.own_table.matrix:
            return "Labels are checked against the rows of a table, and a matrix has none."
        return "" if self.column else "To look for wrong labels, name a label column."

    @property
    def is_asked(self) -> bool:
        return bool(self._named) and not self.study.own_table.matrix

    @property
    def is_offered(self) -> bool:
        """Where rows hang together, a row's neighbours are its own unit's, and always agree."""
        return not self.study.kind.dependence

    @property
    def methods(self) -> tuple[str, ...]:
        return self.study.map.methods

    @property
    def quoted_columns(self) -> tuple[str, ...]:
        return (self.check.column,)

    @property
    @once
    def check(self) -> LabelCheck:
        """Of every row, even where the map is of a sample, under the map's distance."""
        self.require()
        metric = metric_of(self.study.map.result)
        return self.run(check_labels, self.prepared, self.column, metric, text="Checking labels")

    @property
    def suspects(self) -> pd.DataFrame:
        """The rows whose label looks wrong, the surest first."""
        positions = self.check.suspects_among(self.prepared)
        return original_rows(self.prepared, positions, suspect_columns(self.check))

    @property
    @once
    def classes(self) -> tuple[JudgedClass, ...]:
        """Each class, judged as a group is. There are none unless the groups are judged."""
        groups = self.study.groups
        return () if groups.obstacle else groups.classes(self.check.column)

    @property
    def classes_finding(self) -> Finding | None:
        if not self.classes:
            return None
        column, groups = self.check.column, self.study.groups
        return classes_finding(column, self.classes, groups.titles, groups.class_sizes(column))

    @property
    def classes_table(self) -> pd.DataFrame:
        return classes_table(self.classes, self.study.groups.titles if self.classes else {})

    def sections(self) -> Iterator[Section]:
        if not (self.check.checked and self.check.related):
            return
        chart, (first, *rest) = next(self._charts()), self.findings
        if self.is_asked or self._has_strays:
            yield Section(self.name, self.title, self.page, first, chart, tuple(rest), weight=60)
        elif classes := self.classes_finding:
            title = "Whether the classes differ"
            question = f"classes of {self.column}"
            yield Section(self.name, title, self.page, classes, chart, weight=60, question=question)

    @property
    def _has_strays(self) -> bool:
        """Where classes run into each other, a row among another's is no sign of a wrong label."""
        is_apart = [one.standing == "apart" for one in self.classes]
        return bool(len(self.check.suspects) and is_apart and all(is_apart))

    def limits(self) -> Iterator[str]:
        if len(self.check.suspects):
            yield f"That a flagged {self.column} is wrong. It only disagrees with similar rows."

    @property
    def _named(self) -> str | None:
        return self.study.settings(LabelSettings).check_label or self.prepared.preparation.label

    def record(self) -> Iterator[tuple[str, str]]:
        yield "Label checked", self.check.column

    def _findings(self) -> Iterator[Finding]:
        yield label_finding(self.check)
        yield from filter(None, [self.classes_finding])

    def _notes(self) -> Iterator[Note]:
        yield from self.check.notes
        yield from self.study.kind.not_allowed_for("The check on labels")
        yield from self.study.kind.not_weighted("The check on labels")

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        if len(self.check.suspects):
            yield "Suspect labels", self.suspects
        if self.classes:
            yield "Classes", self.classes_table

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.labels.figures import overlap_chart

        if self.check.checked:
            yield lambda: overlap_chart(self.check)

    def _summary(self) -> dict[str, Any]:
        classes = {"classes": [asdict(one) for one in self.classes]} if self.classes else {}
        return {"suspect_rows": self.check.suspect_rows, **classes}

"""The kind of table, as an analysis that the others build on."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.analyses.kind import findings as words
from dimred_core.analyses.kind.actions import Action, actions_by_code
from dimred_core.analyses.kind.taken_as import inputs_finding
from dimred_core.analyses.kind.weighting import weighting_finding, weighting_summary
from dimred_core.data.dependence import Dependence, RowSettings, find_dependence
from dimred_core.data.input_kinds import AUTOMATIC, kind_of
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepared import Prepared
from dimred_core.data.steps.choices import category_columns
from dimred_core.data.steps.weighting import not_weighted
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import Finding, Note

if TYPE_CHECKING:
    from dimred_core.figures.style import Chart

# A few categories are labels to colour by. More, and a good share of the columns, are the data.
_FEWEST_CATEGORIES, _COLUMNS_TO_A_CATEGORY = 4, 4


class TableKind(Analysis):
    """What kind of table is this: independent rows, several for each unit, or a series?"""

    title, page = "What kind of table this is", "Data"
    declares = (RowSettings,)

    @property
    def implied_roles(self) -> list[str]:
        """A unit or a time that the user has named is no measurement."""
        table = self.study.own_table
        named = self.study.settings(RowSettings).named_in(table)
        return [
            f"{name}={role}"
            for name, role in zip(named, (Role.LABEL, Role.DATE), strict=True)
            if name and table.by_name[name].role is Role.INPUT
        ]

    @property
    def prepared(self) -> Prepared:
        """Gaps may stay, since they do not hide how the rows hang together."""
        keeps_gaps = self.study.settings(Preparation).missing == "pairwise"
        return self.study.prepared("efa" if keeps_gaps else "pca")

    @property
    @once
    def dependence(self) -> Dependence:
        question = (self.prepared, self.study.settings(RowSettings))
        return self.run(find_dependence, *question, text="Looking at the rows", is_light=True)

    @property
    def unused_categories(self) -> list[str]:
        """Empty unless so many are left out that the user should know."""
        prepared = self._as_analysed
        spoken_for = (prepared.preparation.label, self.dependence.unit)
        names = [
            name
            for name in category_columns(prepared.table)
            if prepared.roles[name] is Role.LABEL and name not in spoken_for
        ]
        enough = max(_FEWEST_CATEGORIES, len(prepared.columns) / _COLUMNS_TO_A_CATEGORY)
        outnumber = len(names) > len(prepared.columns)
        return names if len(names) >= enough or outnumber else []

    @property
    def weighting(self) -> Finding | None:
        """That the rows are weighted, or that weights were found and the user has them off."""
        return weighting_finding(self.prepared)

    @property
    @once
    def inputs(self) -> Finding | None:
        """That they are counts, categories or the axes of a space, or that they may be."""
        return inputs_finding(
            self._as_analysed, self.study.settings(Preparation).scaling == AUTOMATIC
        )

    @property
    def is_asked(self) -> bool:
        """Every interface says so when the table is not taken as it would plainly be."""
        is_other = self.inputs and self.inputs.code != "kind-overruled"
        return bool(self.dependence or self.unused_categories or self.weighting or is_other)

    @property
    def is_offered(self) -> bool:
        return False

    @property
    def actions(self) -> dict[str, Action]:
        """By a finding's code: the change that takes the table the other way, if there is one."""
        known = actions_by_code(self.prepared)
        return {one.code: known[one.code] for one in self.findings if one.code in known}

    def not_allowed_for(self, what: str) -> Iterator[Note]:
        """For an analysis that takes the rows as independent, whatever they are."""
        if self.dependence:
            yield words.not_allowed_for(self.dependence, what)

    def not_weighted(self, what: str) -> Iterator[Note]:
        """For an analysis that counts each row once, whatever its weight."""
        if weights := self.prepared.weights:
            yield not_weighted(weights, what)

    def sections(self) -> Iterator[Section]:
        first, *rest = self.findings
        chart = next(self._charts(), None)
        yield Section(
            self.name, self.title, self.page, first, chart, tuple(rest), weight=100, is_caveat=True
        )

    def record(self) -> Iterator[tuple[str, str]]:
        yield "Rows taken as", words.rows_finding(self.prepared, self.dependence).text
        if self.inputs:
            yield "Inputs taken as", self.inputs.text
        if weighting := self.weighting:
            yield "Weights", weighting.text

    @property
    def _as_analysed(self) -> Prepared:
        """These two methods take a table in their own way, or else say why they cannot."""
        if (method := self.study.map.choices.map_method) in ("ca", "efa"):
            with suppress(DimredError):
                return self.study.prepared(method)
        return self.prepared

    def _findings(self) -> Iterator[Finding]:
        if self.inputs:
            yield self.inputs
        if self.dependence or not (self.unused_categories or self.weighting or self.inputs):
            yield words.rows_finding(self.prepared, self.dependence)
        if weighting := self.weighting:
            yield weighting
        if self.unused_categories:
            yield words.categories_finding(self.unused_categories)

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        if (likeness := self.dependence.likeness) is not None:
            yield "Likeness of rows", likeness.to_frame("correlation")

    def _charts(self) -> Iterator[Drawing]:
        if self.dependence:
            yield self._likeness_chart

    def _likeness_chart(self) -> "Chart":
        from dimred_core.figures.named import MOST_BARS, named_bars
        from dimred_core.figures.style import Chart

        assert self.dependence.likeness is not None
        pairs = "rows of one unit" if self.dependence.unit else "one row and the next"
        bars = self.dependence.likeness.nlargest(MOST_BARS)
        figure = named_bars(bars, f"Correlation between {pairs}", "%{x:.2f}")
        caption = "The columns in which rows are most alike. Independent rows would give about 0."
        return Chart("How far the rows hang together", caption, figure)

    def _summary(self) -> dict[str, Any]:
        found = self.dependence
        return {
            "inputs": kind_of(self._as_analysed).value,
            "group_column": found.unit,
            "units": found.unit_count or None,
            "time_column": found.time,
            **weighting_summary(self.prepared),
            "categories_left_out": self.unused_categories,
        }

"""Correspondence analysis, as an analysis."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from dimred_core.analyses.base import Drawing, Section, once
from dimred_core.analyses.components.how_many import advise
from dimred_core.analyses.correspondence import findings as words
from dimred_core.analyses.correspondence.solution import (
    Solution,
    inertia_table,
    residual_table,
    solution_of,
)
from dimred_core.analyses.fitted import MethodAnalysis, is_small
from dimred_core.data.input_kinds import AUTOMATIC, InputKind, kind_of
from dimred_core.data.labelling import describing, labelled
from dimred_core.data.preparation import Preparation
from dimred_core.methods.ca import CaModel, correspondence_axes
from dimred_core.methods.counts_chance import chance_for_counts
from dimred_core.methods.parallel_analysis import ParallelAnalysis
from dimred_core.notes import Finding

if TYPE_CHECKING:
    from dimred_core.figures.style import Chart

_MOST_DESCRIBED = 3
_REPORT_SIZE = (700, 480)


class Correspondence(MethodAnalysis):
    """Which rows go with which columns, in a table of counts or categories?"""

    title, page = "What goes with what", "Components"
    methods = ("ca",)

    @property
    def obstacle(self) -> str:
        table = self.study.own_table
        if table.matrix or table.sparse is not None:
            return "Correspondence analysis needs a dense table of counts or categories."
        return ""

    @property
    def is_usual(self) -> bool:
        """Whether it takes the place of components: for a cross-table, or only categories."""
        if self.obstacle or self.study.map.choices.map_method == "pca":
            return False
        prepared = self.study.kind.prepared
        if (kind := kind_of(prepared)) is InputKind.CATEGORIES:
            is_automatic = self.study.settings(Preparation).scaling == AUTOMATIC
            return is_automatic and prepared.preparation.missing != "pairwise"
        asked = prepared.preparation
        is_plain = asked.transform == "none" and not asked.winsorize and asked.missing != "pairwise"
        return kind is InputKind.CROSS_TABLE and is_plain

    @property
    def is_an_option(self) -> bool:
        """Whether the table is of counts or categories, which components can take too."""
        kinds = (InputKind.COUNTS, InputKind.CROSS_TABLE, InputKind.CATEGORIES)
        return not self.obstacle and kind_of(self.study.kind.prepared) in kinds

    @property
    def is_offered(self) -> bool:
        return self.is_usual or self.study.map.choices.map_method == "ca"

    @property
    def model(self) -> CaModel:
        return cast(CaModel, self.result.model)

    @property
    def is_crossed(self) -> bool:
        return kind_of(self.prepared) is InputKind.CROSS_TABLE

    @property
    @once
    def solution(self) -> Solution:
        """With the kept axes, and any more that are described."""
        full = self.run(correspondence_axes, self.prepared, text="Fitting", is_light=self._is_small)
        return solution_of(self.prepared, full.first(max(self.model.k, _MOST_DESCRIBED)))

    @property
    @once
    def chance(self) -> ParallelAnalysis | None:
        """What the axes must beat. None if the cells are not counts."""
        how: dict[str, Any] = {"text": "Comparing with chance", "is_light": self._is_small}
        if self.model.variables:
            return self.run(
                advise, self.prepared, self.study.kind.dependence or None, **how
            ).parallel
        return self.run(chance_for_counts, self.prepared, True, **how)

    @property
    def suggested_k(self) -> int | None:
        """How many axes beat chance, which may be 0."""
        return None if self.chance is None else self.chance.count

    @property
    def titles(self) -> list[str]:
        """The user's name for each axis of `solution`, or else its number."""
        names = [*self.names, *[""] * self.solution.model.k][: self.solution.model.k]
        return [name or f"Axis {at + 1}" for at, name in enumerate(names)]

    @property
    def headline(self) -> Finding:
        return words.count_finding(self.solution, self.suggested_k, self.is_crossed)

    @property
    def meanings(self) -> list[Finding]:
        """Of the first axes that beat chance."""
        count = self.model.k if self.suggested_k is None else self.suggested_k
        return words.axis_findings(self.solution, self.titles[: min(count, _MOST_DESCRIBED)])

    @property
    def column_table(self) -> pd.DataFrame:
        """Mass, coordinates, contributions and cos² of each column, or level."""
        table = self.solution.columns.table(self.titles[: self.model.k])
        return table.set_axis(pd.Index(self.prepared.columns, name="column"))

    @property
    def row_table(self) -> pd.DataFrame:
        return labelled(self.prepared, self.solution.rows.table(self.titles[: self.model.k]))

    @property
    def inertia_table(self) -> pd.DataFrame:
        return inertia_table(self.model, self.chance)

    @property
    def has_residuals(self) -> bool:
        return self.is_crossed and bool(self.model.counted)

    def map_chart(
        self, axes: Sequence[int] = (0, 1), size: tuple[int, int] = _REPORT_SIZE
    ) -> "Chart":
        from dimred_core.analyses.correspondence.figures import joint_map

        axes = [at for at in axes if at < self.solution.model.k]
        caption = words.map_caption(self.model, self.suggested_k, axes)
        return joint_map(self.solution, axes, self.titles, caption, size)

    def inertia_chart(self) -> "Chart":
        from dimred_core.analyses.correspondence.figures import inertia_chart

        return inertia_chart(self.model, self.chance, self.suggested_k)

    def residual_chart(self) -> "Chart":
        from dimred_core.analyses.correspondence.figures import residual_chart

        quotes = () if self.solution.rows_are_kinds else tuple(describing(self.prepared))
        return residual_chart(residual_table(self.prepared, self.solution), quotes)

    @property
    def finds_structure(self) -> bool | None:
        return None if self.suggested_k is None else self.suggested_k > 0

    def sections(self) -> Iterator[Section]:
        chart = self.inertia_chart if self.suggested_k == 0 else self.map_chart
        yield Section(
            self.name,
            self.title,
            self.page,
            self.headline,
            chart,
            tuple(self.meanings),
            sentence=words.pattern_sentence(self.solution) if self.suggested_k else "",
            weight=95,
            picture=chart if self.suggested_k else None,
        )

    def limits(self) -> Iterator[str]:
        if self.has_residuals:
            yield (
                "That the counts are of independent cases. If one person is counted in several "
                "cells, the test against chance is surer than it should be."
            )
        yield "How strongly a row goes with a column, from the distance between them on the map."

    def files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from super().files()
        yield "columns.csv", self.column_table.reset_index()
        yield "rows.csv", self.row_table

    @property
    def _is_small(self) -> bool:
        return is_small(self.prepared)

    def _findings(self) -> Iterator[Finding]:
        yield self.headline
        yield from self.meanings

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "Inertia", self.inertia_table
        yield "Column points", self.column_table
        yield "Row points", self.row_table
        if self.has_residuals:
            yield "Pearson residuals", residual_table(self.prepared, self.solution)

    def _charts(self) -> Iterator[Drawing]:
        yield self.map_chart
        yield self.inertia_chart
        if self.has_residuals:
            yield self.residual_chart

    def _summary(self) -> dict[str, Any]:
        return super()._summary() | {"suggested_k": self.suggested_k}

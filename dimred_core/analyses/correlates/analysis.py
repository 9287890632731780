"""What goes with the target, as an analysis."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.analyses.correlates import findings as words
from dimred_core.analyses.correlates.contrast import KnownTarget, known_target
from dimred_core.analyses.correlates.ranking import Ranking, candidates, rank_columns
from dimred_core.analyses.fitted import is_small
from dimred_core.notes import Finding, counted

if TYPE_CHECKING:
    from dimred_core.figures.style import Chart


class Correlates(Analysis):
    """Which columns go with the target most?"""

    title, page = "What goes with the target", "Predict"

    @property
    def obstacle(self) -> str:
        if self.study.own_table.sparse is not None:
            return "The columns of a sparse table are not compared with the target one by one."
        if obstacle := self.study.prediction.obstacle:
            return obstacle
        return "" if self._candidates else "No column can be compared with the target."

    @property
    def quoted_columns(self) -> tuple[str, ...]:
        return (self.target.name,)

    @property
    @once
    def target(self) -> KnownTarget:
        asked, dependence = self.study.prediction, self.study.kind.dependence
        question = (self.prepared, str(asked.target), asked.settings.target_kind, dependence)
        return known_target(*question)

    @property
    @once
    def ranking(self) -> Ranking:
        self.require()
        question, is_light = (self.prepared, self.target, self._candidates), is_small(self.prepared)
        return self.run(rank_columns, *question, text="Comparing columns", is_light=is_light)

    def chart(self) -> "Chart":
        from dimred_core.analyses.correlates.figures import correlates_chart

        return correlates_chart(self.ranking, self.target)

    def sections(self) -> Iterator[Section]:
        chart = self.chart if self.ranking.found else None
        unknown = len(self.prepared.rows) - len(self.target.positions)
        without = f"The figures for {self.target.name} leave out {counted(unknown, 'row')}."
        yield Section(
            self.name,
            f"What goes with {self.target.name}",
            self.page,
            self.findings[0],
            chart,
            sentence=words.correlates_sentence(self.ranking, self.target),
            weight=83,
            picture=chart,
            left_out=(without,) if unknown else (),
        )

    @property
    @once
    def _candidates(self) -> tuple[str, ...]:
        return tuple(candidates(self.prepared, self.study.kind.dependence.unit))

    def _findings(self) -> Iterator[Finding]:
        yield words.correlates_finding(self.ranking, self.target)

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "Correlates", words.correlates_table(self.ranking, self.target)

    def _charts(self) -> Iterator[Drawing]:
        if self.ranking.closest:
            yield self.chart

    def _summary(self) -> dict[str, Any]:
        found = [
            asdict(one) | {"about": self.target.label(one.about)} for one in self.ranking.found
        ]
        return {"target": self.target.name, "compared": self.ranking.compared, "columns": found}

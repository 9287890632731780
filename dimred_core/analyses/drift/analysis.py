"""New rows, placed and checked. This needs a fitted model, and not the table that it came from."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from dimred_core.analyses.base import Drawing, Labeler, Outcome, Runner, Task
from dimred_core.analyses.drift import findings as words
from dimred_core.analyses.drift.baseline import Baseline
from dimred_core.analyses.drift.new_rows import drift_summary, place_new_rows
from dimred_core.analyses.drift.tables import describing_columns, placed_table
from dimred_core.data.table import Table
from dimred_core.methods.result import Result
from dimred_core.notes import Finding, Note


class Placement(Outcome):
    """Where do new rows fall, and have they shifted?"""

    title = "Where the new rows fall"

    def __init__(
        self,
        table: Table,
        result: Result,
        baseline: Baseline | None,
        labelers: Sequence[Labeler],
        names: Sequence[str],
        runner: Runner,
    ) -> None:
        super().__init__()
        self.table, self.result, self.names = table, result, names
        question = (result, baseline, table, tuple(labelers))
        found = runner(Task(place_new_rows, question, "Placing the rows"))
        self.placed, self.drift = found.placed, found.drift

    @property
    def rows(self) -> pd.DataFrame:
        """What `dimred apply` writes, under the new rows' own index."""
        described = self.table.frame[describing_columns(self.result, self.table)]
        return placed_table(described, self.placed).set_axis(self.table.frame.index)

    @property
    def named_rows(self) -> pd.DataFrame:
        """The same, with the user's names for the axes that have one."""
        rows = self.rows
        given = {f"dim{at}": name for at, name in enumerate(self.names, start=1) if name}
        return rows.rename(columns={dim: name for dim, name in given.items() if name not in rows})

    def _findings(self) -> Iterator[Finding]:
        yield words.drift_finding(self.drift)

    def _notes(self) -> Iterator[Note]:
        yield from self.placed.notes

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "New rows", self.named_rows
        if self.drift:
            yield "Column shifts", words.column_table(self.drift)
            yield "Drift checks", words.check_table(self.drift)

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.drift import figures

        yield lambda: figures.new_rows_chart(self.result, self.placed, self.names)
        if drift := self.drift:
            yield lambda: figures.shift_chart(drift)

    def _summary(self) -> dict[str, Any]:
        return drift_summary(self.drift)

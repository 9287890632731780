"""An amount by group, as an analysis."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Section, once
from dimred_core.analyses.totals.sums import OTHERS, Sums, sum_by_group, summable_columns
from dimred_core.data.names import Names
from dimred_core.errors import DimredError
from dimred_core.notes import Finding, amount, counted, percent
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored


@stored("totals")
@dataclass(frozen=True)
class TotalChoices(Settings):
    amount: str | None = setting(
        None,
        label="Total by group",
        help="A column such as revenue, to add up in each group. It changes no other result.",
    )


def total_text(total: float) -> str:
    return amount(total, 4)


class Totals(Analysis):
    """How does an amount divide among the groups?"""

    title, page = "How an amount divides among the groups", "Report"
    declares = (TotalChoices,)

    @property
    def obstacle(self) -> str:
        return self.study.groups.obstacle if self._typed else "Name an amount to total by group."

    @property
    def is_asked(self) -> bool:
        return not self.obstacle

    @property
    def is_included(self) -> bool:
        """Even where it cannot be done, so that the review says why."""
        return bool(self._typed) or self.is_added

    @property
    def _typed(self) -> str:
        return self.study.settings(TotalChoices).amount or ""

    @property
    def column(self) -> str:
        self.require()
        name = Names(self.study.own_table.by_name).one(self._typed)
        if name not in summable_columns(self.prepared):
            raise DimredError(f"{name} holds no amounts. Name a column of numbers that add up.")
        return name

    @property
    @once
    def sums(self) -> Sums:
        column, groups = self.column, self.study.groups
        labels = groups.membership["group"].to_numpy(int, na_value=-1)
        sums = sum_by_group(self.study.map.every_prepared, column, labels)
        if not (sums.table.index != OTHERS).any():
            raise DimredError(f"There is no group with enough values of {column} to total.")
        return sums

    @property
    def _numbered(self) -> list[str]:
        titles = self.study.groups.titles
        return [f"{x}. {titles[x]}" if x != OTHERS else "Other rows" for x in self.sums.table.index]

    def record(self) -> Iterator[tuple[str, str]]:
        yield "Totalled by group", self.sums.column

    def sections(self) -> Iterator[Section]:
        title = f"How {self.sums.column} divides among the groups"
        # Slices that nobody asked for are no finding, and nor are their totals.
        weight = 54 if self.study.groups.judged.basis == "convenience" else 84
        return (replace(one, title=title, weight=weight) for one in super().sections())

    def _findings(self) -> Iterator[Finding]:
        sums, column = self.sums, self.sums.column
        number = sums.table["total"].drop(index=OTHERS, errors="ignore").idxmax()
        top, name = sums.table.loc[number], self.study.groups.titles[number]
        part = f"the largest total of {column}, {total_text(top['total'])}"
        if np.isfinite(top["share_of_total"]):
            part = f"{percent(top['share_of_total'])} of {sums.whole(column)}"
        weighted = "weighted " * bool(self.prepared.weights)
        over = "shown" if sums.withheld else "over the rows analysed"
        detail = f"The {weighted}total {over} is {total_text(sums.total)}."
        if sums.missing:
            detail += f" It has nothing for {counted(sums.missing, 'row')} with no {column}."
        if sums.withheld:
            detail += f" It leaves out {counted(sums.withheld, 'row')}, too few to show apart."
        share = percent(top["share_of_rows"])
        text = f"“{name}” has {part}, from {share} of the {weighted}rows."
        yield Finding("totals", text, detail)

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "Totals", self.sums.table.set_axis(pd.Index(self._numbered, name="group"))

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.totals.figures import totals_chart

        yield lambda: totals_chart(self.sums, self._numbered)

    def _summary(self) -> dict[str, Any]:
        lines = self.sums.table.to_dict("index").items()
        groups = [{"number": number or None, **line} for number, line in lines]
        return {"amount": self.sums.column, "total": self.sums.total, "groups": groups}

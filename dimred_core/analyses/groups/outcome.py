"""The target in each group, over every row."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dimred_core.analyses.cards import Statistic
from dimred_core.analyses.correlates.contrast import FALSE_ALARMS, Contrast, contrast
from dimred_core.data.identity import identifying_columns
from dimred_core.errors import DimredError
from dimred_core.notes import Finding, percent, upper_first

if TYPE_CHECKING:
    from dimred_core.analyses.groups.analysis import Grouping
    from dimred_core.figures.style import Chart


@dataclass(frozen=True, eq=False)
class GroupOutcomes:
    by_group: Contrast  # its parts are the groups, in order
    names: tuple[str, ...]
    widest: tuple[int, int, int]

    @property
    def differ(self) -> bool:
        return self.by_group.chance < FALSE_ALARMS

    @property
    def finding(self) -> Finding:
        target, (column, low, high) = self.by_group.target, self.widest
        if not self.differ:
            text = f"The groups could not be shown to differ in {target.name}."
            detail = "The differences on their cards may be chance."
            return Finding("groups-alike-in-target", text, detail, "nothing")
        line = self.by_group.figures[:, column]
        return Finding(
            "groups-differ-in-target",
            f"{upper_first(target.subject(column))} runs from {target.show(line[low])} in "
            f"“{self.names[low]}” to {target.show(line[high])} in “{self.names[high]}”.",
            f"Over all rows it is {target.show(self.by_group.overall[column])}. The groups were "
            f"formed without {target.name}, and differ in it by more than chance.",
        )

    def statistic(self, number: int | None) -> Statistic:
        """Of one group, or of all rows."""
        found, target = self.by_group, self.by_group.target
        line = found.overall if number is None else found.figures[number - 1]
        if len(target.classes) > 2:
            return commonest(target.name, target.classes, line)
        figure = line[self.widest[0]]
        return Statistic(
            target.label(self.widest[0]), "" if np.isnan(figure) else target.show(figure)
        )

    def clause(self, number: int) -> str:
        """For the end of a group's headline."""
        own, target = self.statistic(number), self.by_group.target
        if not (self.differ and own.text):
            return ""
        if len(target.classes) > 2:
            return f"; {own.text} of them have {target.name} = {own.note}"
        overall = self.statistic(None).text
        if target.classes:
            return f"; {own.text} of them have {own.label}, against {overall} overall"
        return f"; {target.subject(self.widest[0])} is {own.text}, against {overall} overall"

    def chart(self) -> "Chart":
        from dimred_core.analyses.groups.card_figures import outcomes_chart

        return outcomes_chart(self)


def group_outcomes(groups: "Grouping") -> GroupOutcomes | None:
    """None without a target that may be printed, and two groups large enough to give it for."""
    study = groups.study
    if study.prediction.obstacle or study.prediction.target in identifying_columns(groups.prepared):
        return None
    try:
        target = study.correlates.target
    except DimredError:  # Prediction is refused too, and says why.
        return None
    numbers = np.zeros(len(study.own_table.frame), int)
    numbers[study.map.every_prepared.rows] = groups.membership["group"].fillna(0)
    parts = numbers[study.prepared().rows[target.positions]] - 1
    found = contrast(target, parts, len(groups.titles))
    widest = found.widest()
    return widest and GroupOutcomes(found, tuple(groups.titles.values()), widest)


def commonest(column: str, classes: tuple[str, ...], shares: np.ndarray) -> Statistic:
    label = f"commonest {column}"
    if np.isnan(shares).any():
        return Statistic(label, "")
    return Statistic(label, percent(shares.max()), f"“{classes[shares.argmax()]}”")

"""The rows of a map as it is shown: where each lies, and in which group."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from dimred_core.analyses.maps.findings import firmness_sign
from dimred_core.data.dependence import Dependence
from dimred_core.data.prepare import Prepared
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.label_layout import GroupMark
from dimred_core.figures.style import category_marker
from dimred_core.methods.result import Result, as_drawn

if TYPE_CHECKING:
    from dimred_core.analyses.groups.analysis import Grouping


@dataclass(frozen=True, eq=False)
class MapRows:
    prepared: Prepared
    points: np.ndarray  # two columns
    groups: np.ndarray  # each row's number, or -1
    marks: tuple[GroupMark, ...] = ()
    fitted: np.ndarray | None = None  # positions of the rows that made the map, if not all did

    @classmethod
    def plain(cls, prepared: Prepared, result: Result) -> Self:
        return cls(prepared, as_drawn(result.points), np.full(len(prepared.rows), -1))

    @cached_property
    def by_group(self) -> Coloring | None:
        names = [f"{mark.title} ({mark.remark})" for mark in self.marks]
        values = pd.Categorical.from_codes(np.maximum(self.groups - 1, -1), names)
        return Coloring("Group", values, absent="No group") if names else None

    def grouped(self, grouping: "Grouping") -> Self:
        judged, titles = grouping.judged, grouping.titles
        marks = tuple(
            GroupMark(
                number=group.number,
                name=titles[group.number],
                color=category_marker(group.number - 1)["color"],
                sign=firmness_sign(group.verdict),
                remark=group.verdict,
                is_firm=group in judged.supported,
            )
            for group in judged.groups
        )
        return replace(self, groups=judged.labels, marks=marks)

    def with_the_rest(self, every: Prepared, points: np.ndarray, groups: np.ndarray) -> Self:
        """A first look, with each row that it left out placed among the others."""
        is_shared = np.isin(self.prepared.rows, every.rows)
        fitted, points = np.searchsorted(every.rows, self.prepared.rows[is_shared]), points.copy()
        points[fitted] = self.points[is_shared]
        return replace(self, prepared=every, points=points, groups=groups, fitted=fitted)

    def spread(self, some: Prepared, values: np.ndarray) -> np.ndarray:
        """A value for each of these rows, from those of `some`. NaN for the others."""
        return pd.Series(values, some.rows).reindex(self.prepared.rows).to_numpy()

    def group_of(self, selected: np.ndarray) -> GroupMark | None:
        """The group that is exactly these rows."""
        number = int(self.groups[selected[0]])
        is_whole = np.count_nonzero(self.groups == number) == len(selected)
        is_one = number > 0 and is_whole and (self.groups[selected] == number).all()
        return self.marks[number - 1] if is_one else None

    def paths(self, timed: Prepared, dependence: Dependence) -> list[np.ndarray]:
        """Positions in order of time, by unit if there is one. `dependence` is of `timed`."""
        if dependence.order is None or dependence.time is None:
            return []
        is_dated = timed.frame[dependence.time].notna().to_numpy()
        order = dependence.order[
            (is_dated & np.isin(timed.rows, self.prepared.rows))[dependence.order]
        ]
        positions = np.searchsorted(self.prepared.rows, timed.rows[order])
        if dependence.units is None:
            return [positions] if len(positions) else []
        return [
            part.to_numpy() for _, part in pd.Series(positions).groupby(dependence.units[order])
        ]

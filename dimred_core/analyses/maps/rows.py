"""The rows of a map as it is shown: where each lies, and in which group."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from dimred_core.analyses.maps.findings import firmness_sign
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
        names = [f"{mark.number}. {mark.name} ({mark.remark})" for mark in self.marks]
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

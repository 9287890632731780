"""What the Map page has worked out so far, for its parts to draw."""

from dataclasses import dataclass
from functools import cached_property

from dimred_core.analyses.groups import Groups
from dimred_core.analyses.groups.figures import group_coloring
from dimred_core.analyses.maps.fidelity import Fidelity
from dimred_core.analyses.maps.seeds import SeedRuns
from dimred_core.analyses.names import group_signatures
from dimred_core.data.prepare import Prepared
from dimred_core.figures.coloring import Coloring, column_coloring
from dimred_core.methods.result import Result
from pages._ui import state

BY_GROUP, BY_FIDELITY = "Groups found", "How faithfully placed"


@dataclass
class View:
    prepared: Prepared
    result: Result
    color: str
    fidelity: Fidelity | None = None
    runs: SeedRuns | None = None
    groups: Groups | None = None

    @cached_property
    def group_names(self) -> list[str]:
        assert self.groups
        return state.names("groups", group_signatures(self.prepared, self.groups.labels))

    def coloring(self, panel: int = 0) -> Coloring | None:
        if self.color == BY_GROUP:
            if not (self.groups and self.groups.groups):
                return None
            return group_coloring(self.groups, self.group_names, panel)
        if self.color == BY_FIDELITY:
            by_row = self.fidelity.by_row if self.fidelity else None
            return None if by_row is None else Coloring("Share of neighbours kept", by_row)
        return column_coloring(self.prepared, self.color)

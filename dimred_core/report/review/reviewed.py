"""A review together with the table and project that it is about."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dimred_core.analyses.names import axis_signatures, group_signatures, names_for
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Table
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.result import Result
from dimred_core.project.project import Project
from dimred_core.report.review.workflow import Review


@dataclass(frozen=True, eq=False)
class Reviewed:
    table: Table
    project: Project
    found: Review

    @cached_property
    def prepared(self) -> Prepared:
        return prepare_for("pca", self.table, self.project.recipe.preparation)

    def prepared_for(self, result: Result) -> Prepared:
        return prepare_for(result.method, self.table, result.preparation)

    def axis_names(self, result: Result) -> list[str]:
        """The user's name for each component or factor, or ""."""
        return names_for(self.project.names, result.method, axis_signatures(result))

    @cached_property
    def group_signatures(self) -> pd.DataFrame:
        assert self.found.map and self.found.groups
        return group_signatures(self.prepared_for(self.found.map), self.found.groups.labels)

    @cached_property
    def group_names(self) -> list[str]:
        return names_for(self.project.names, "groups", self.group_signatures)

"""What every part of the page draws from."""

from dataclasses import dataclass

import pandas as pd

from dimred_core.analyses.groups import Groups
from dimred_core.analyses.groups.findings import group_names
from dimred_core.data.prepare import Prepared
from dimred_core.methods.result import Result


@dataclass(frozen=True, eq=False)
class View:
    prepared: Prepared
    result: Result
    groups: Groups
    signatures: pd.DataFrame  # what the user's names are tied to
    names: list[str]  # the user's, or ""

    @property
    def titles(self) -> dict[int, str]:
        return group_names(self.groups, self.names)

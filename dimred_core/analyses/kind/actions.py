"""The one change of settings that answers each finding about the kind of table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dimred_core.analyses.kind.weighting import possible_weight
from dimred_core.data.dependence import RowSettings
from dimred_core.data.names import NONE
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepared import Prepared
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.single_cells import GENES
from dimred_core.parameters import Settings

_INDEPENDENT = {"group_column": NONE, "time_column": NONE}
_STANDARD = {"scaling": "standard"}
_AS_COMPONENTS = _STANDARD | {"categorical": "all"}


@dataclass(frozen=True)
class Action:
    label: str
    settings: type[Settings]
    changes: Mapping[str, Any]


def actions_by_code(prepared: Prepared) -> dict[str, Action]:
    return {
        "rows-of-units": Action("Treat rows as independent", RowSettings, _INDEPENDENT),
        "rows-in-time": Action("Treat rows as independent", RowSettings, _INDEPENDENT),
        "weighted": Action("Do not weight", Preparation, {"weight": NONE}),
        "may-be-weight": Action("Weight by it", Preparation, {"weight": possible_weight(prepared)}),
        "weights-off": Action("Use the weights", Preparation, {"weight": None}),
        "cross-table": Action("Treat as measurements", Preparation, _STANDARD),
        "counts": Action("Treat as measurements", Preparation, _STANDARD),
        "may-be-counts": Action("Treat as counts", Preparation, {"scaling": "counts"}),
        "categories": Action("Use components instead", Preparation, _AS_COMPONENTS),
        "components": Action("Standardise them", Preparation, _STANDARD),
        "embedding": Action("Standardise them", Preparation, _STANDARD),
        "stored-cells": Action("Start from the genes", Reading, {"sheet": GENES}),
        "kind-overruled": Action("Let Dimred choose", Preparation, {"scaling": "auto"}),
        "categories-left-out": Action("Analyse them too", Preparation, {"categorical": "all"}),
    }

"""Cells from several donors. A type of cell runs across them, so every cell is evidence for it."""

from dataclasses import replace

import numpy as np

from dimred_core.analyses.groups.evidence import SUPPORTED, Group
from dimred_core.data.prepared import Prepared

_NEARLY_ALL = 0.9


def as_one_donor(group: Group, prepared: Prepared, rows: np.ndarray) -> Group:
    """One unit's rows are no group, however far apart they lie."""
    if not prepared.unit or group.verdict not in SUPPORTED:
        return group
    donors = prepared.frame[prepared.unit].iloc[rows].value_counts()
    if not donors.max() >= _NEARLY_ALL * len(rows):
        return group
    return replace(group, verdict="one-column", columns=(prepared.unit,), is_one_unit=True)

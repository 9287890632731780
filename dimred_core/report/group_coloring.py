"""Rows coloured by group and verdict. Kept from the findings, which must not import Plotly."""

from collections.abc import Sequence

from dimred_core.figures.coloring import Coloring
from dimred_core.report.findings.groups import named_labels
from dimred_core.validation.groups import Groups


def group_coloring(groups: Groups, names: Sequence[str] = (), seed: int = 0) -> Coloring | None:
    """None if the map has no groups."""
    if not groups.groups:
        return None
    return Coloring("Group", named_labels(groups, names, seed), absent="No group")

"""Charts of how many components there are, what they mean and how far they hold."""

from dimred_core.analyses.components.figures.checks import (
    across_chart,
    kept_by_column_chart,
    row_error_chart,
)
from dimred_core.analyses.components.figures.count import criteria_chart, scree_chart
from dimred_core.analyses.components.figures.loadings import (
    circle_chart,
    shaded_table,
    top_columns_chart,
)
from dimred_core.analyses.components.figures.scores import biplot_chart, score_chart

__all__ = [
    "across_chart",
    "biplot_chart",
    "circle_chart",
    "criteria_chart",
    "kept_by_column_chart",
    "row_error_chart",
    "score_chart",
    "scree_chart",
    "shaded_table",
    "top_columns_chart",
]

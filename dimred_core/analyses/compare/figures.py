"""Several pictures of the same rows, side by side."""

from collections.abc import Collection, Sequence

import numpy as np

from dimred_core.analyses.compare.pictures import Picture
from dimred_core.data.prepare import Prepared
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.scatter import Panel, map_chart
from dimred_core.figures.style import Chart


def comparison_chart(
    outcomes: Sequence[Picture],
    prepared: Prepared | None = None,
    coloring: Coloring | None = None,
    selected: np.ndarray | None = None,
    recommended: Picture | None = None,
    hidden: Collection[str] = (),
) -> Chart:
    count = len(outcomes)
    across = count if count <= 4 else 3 if count in (5, 6, 9) else 4
    panels = [Panel(one.points, _title(one, one is recommended), coloring) for one in outcomes]
    return map_chart(
        panels,
        "The same rows, side by side",
        "Lasso rows in any panel to find them in the others. Gaps and "
        "sizes cannot be compared between panels.",
        prepared=prepared,
        selected=selected,
        hidden=hidden,
        height=410 if count <= 2 else 330 if count <= 4 else 270,
        across=across,
    )


def _title(outcome: Picture, is_recommended: bool) -> str:
    title = outcome.trial.title
    if outcome.variance is not None:
        title += f" ({outcome.variance:.0%} of variance)"
    return f"★ {title}" if is_recommended else title

"""Rows on the components: the score plot and the biplot."""

import numpy as np

from dimred_core.analyses.components.figures.loadings import axis_title, longest_first, tip_labels
from dimred_core.analyses.components.meaning import Meaning
from dimred_core.data.prepare import Prepared
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.scatter import Panel, map_chart
from dimred_core.figures.style import CONTRAST, Chart

_BIPLOT_ARROWS = 12


def score_chart(
    prepared: Prepared,
    scores: np.ndarray,
    meaning: Meaning,
    pair: tuple[int, ...] = (0, 1),
    coloring: Coloring | None = None,
    selected: np.ndarray | None = None,
) -> Chart:
    return map_chart(
        [Panel(scores[:, list(pair)], coloring=coloring)],
        "Scores",
        "Each point is a row. Rows that lie close together are alike on these components.",
        prepared=prepared,
        axes=[axis_title(meaning, at) for at in pair],
        selected=selected,
        height=380,
    )


def biplot_chart(
    scores: np.ndarray,
    meaning: Meaning,
    pair: tuple[int, int] = (0, 1),
    coloring: Coloring | None = None,
) -> Chart:
    points, tips = scores[:, list(pair)], meaning.weights.iloc[:, list(pair)]
    reach = float(np.quantile(np.linalg.norm(points, axis=1), 0.995))
    tips = tips * reach / np.linalg.norm(tips, axis=1).max()
    caption = (
        "Rows, with the weights of the strongest column in each direction. A row far along an "
        "arrow tends to be high in that column."
    )
    axes = [axis_title(meaning, at) for at in pair]
    chart = map_chart([Panel(points, coloring=coloring)], "Biplot", caption, axes=axes, height=420)
    labels = tip_labels(longest_first(tips), 1.3 * reach)[:_BIPLOT_ARROWS]
    # Plotly paints WebGL points over plain lines, so the arrows are annotations, which lie on top.
    start = {"ax": 0, "ay": 0, "axref": "x", "ayref": "y", "text": ""}
    look = {"arrowhead": 2, "arrowwidth": 1.4, "arrowcolor": CONTRAST}
    arrows = [{"x": label["x"], "y": label["y"]} | start | look for label in labels]
    chart.figure.update_traces(marker={"opacity": 0.35}).update_layout(annotations=arrows + labels)
    return chart

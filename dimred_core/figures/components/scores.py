"""Rows on the components: the score plot, the biplot and the 3D view."""

import numpy as np
import plotly.graph_objects as go

from dimred_core.data.prepare import Prepared
from dimred_core.figures.components.loadings import arrows, axis_title
from dimred_core.figures.scatter import Coloring, Panel, map_chart
from dimred_core.figures.scatter import _series as colored_series
from dimred_core.figures.style import CONTRAST, Chart, new_figure, plain
from dimred_core.methods.base import sample_rows
from dimred_core.validation.components.meaning import Meaning

_BIPLOT_ARROWS = 12
_MOST_IN_3D = 10_000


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
        "Rows with the weights of the strongest columns, on one common scale. A row far along an "
        "arrow tends to be high in that column."
    )
    axes = [axis_title(meaning, at) for at in pair]
    chart = map_chart([Panel(points, coloring=coloring)], "Biplot", caption, axes=axes, height=420)
    (lines,), labels = arrows(tips, 1.3 * reach, _BIPLOT_ARROWS, CONTRAST)
    # Plotly paints WebGL points over plain lines, so the arrows are annotations, which lie on top.
    start = {"ax": 0, "ay": 0, "axref": "x", "ayref": "y", "text": ""}
    look = {"arrowhead": 2, "arrowwidth": 1.4, "arrowcolor": CONTRAST}
    ends = zip(lines.x[1::3], lines.y[1::3], strict=True)
    chart.figure.update_traces(marker={"opacity": 0.35})
    chart.figure.update_layout(
        annotations=[*({"x": x, "y": y} | start | look for x, y in ends), *labels]
    )
    return chart


def three_d_chart(scores: np.ndarray, meaning: Meaning, coloring: Coloring | None = None) -> Chart:
    rows = sample_rows(len(scores), _MOST_IN_3D, seed=0)
    traces = []
    for part, trace in colored_series(coloring, rows, has_scale=True):
        trace["marker"] |= {"size": 2.2 if len(rows) > 500 else 4, "symbol": "circle"}
        place = dict(zip("xyz", scores[part, :3].T.astype(np.float32), strict=True))
        traces.append(go.Scatter3d(trace | place, mode="markers", showlegend="name" in trace))
    scene = {
        f"{letter}axis": {"title": {"text": plain(axis_title(meaning, at))}, "nticks": 5}
        for at, letter in enumerate("xyz")
    }
    caption = "Drag to turn the first three components."
    if len(rows) < len(scores):
        caption += f" A random {len(rows):,} of the {len(scores):,} rows are drawn."
    view = {"aspectmode": "cube", "camera": {"eye": {"x": 1.5, "y": 1.5, "z": 0.7}}}
    figure = new_figure(traces, height=520, scene=scene | view)
    return Chart("Scores in 3D", caption, figure.update_traces(hoverinfo="name"))

"""The rows that lie farthest from the rest."""

import plotly.graph_objects as go

from dimred_core.data.audit.outliers import Outliers
from dimred_core.figures.style import CONTRAST, MUTED, Chart, new_figure

_MOST_BARS = 30


def outlier_chart(outliers: Outliers) -> Chart:
    ranked = sorted(outliers.ranked, key=lambda row: -row.distance)[:_MOST_BARS]
    bars = []
    for name, is_error, color in (("Likely entry error", True, CONTRAST), ("Other", False, MUTED)):
        own = {at: r.distance for at, r in enumerate(ranked, 1) if (r.kind == "error") == is_error}
        bars.append(go.Bar(x=list(own), y=list(own.values()), name=name, marker_color=color))
    figure = new_figure(bars, x="Rank", y="Robust distance", height=260, barmode="overlay")
    caption = "Each bar is a row. Its height is how far that row lies from the bulk of the table."
    return Chart(f"The {len(ranked)} most remote rows", caption, figure)

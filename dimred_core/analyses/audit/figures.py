"""Charts of the table itself: gaps, correlations and distances."""

import plotly.graph_objects as go

from dimred_core.analyses.audit.outliers import Outliers
from dimred_core.analyses.audit.relations import ColumnRelations, Concentration, Gaps
from dimred_core.figures.axes import named_axis
from dimred_core.figures.style import ACCENT, CONTRAST, DIVERGING, MUTED, Chart, new_figure, plain
from dimred_core.notes import counted

_MOST_OUTLIERS = 30


def gap_chart(gaps: Gaps) -> Chart:
    names = list(gaps.by_column.index[: gaps.patterns.shape[1]])
    counts = [counted(count, "row") for count in gaps.pattern_rows]
    cells = go.Heatmap(
        z=gaps.patterns.astype(int),
        zmin=0,
        zmax=1,
        colorscale=((0, "rgba(138,148,160,0.18)"), (1, CONTRAST)),
        showscale=False,
        xgap=2,
        ygap=2,
        text=[[plain(name) for name in names]] * len(counts),
        hovertemplate="%{text}<extra></extra>",
    )
    figure = _grid(cells, names, counts, height=130 + 20 * len(counts)).update_xaxes(tickangle=-35)
    caption = (
        "Each line is a common pattern, with its missing cells in orange. Columns that "
        "go missing together point to a skipped page or a failed merge."
    )
    return Chart("Patterns of missing cells", caption, figure)


def correlation_chart(found: ColumnRelations) -> Chart:
    names = list(found.drawn.index)
    cells = go.Heatmap(
        z=found.drawn.to_numpy().round(3),
        zmin=-1,
        zmax=1,
        colorscale=DIVERGING,
        colorbar={"thickness": 12, "title": {"text": "r"}, "outlinewidth": 0},
        text=[[f"{plain(down)} and {plain(across)}" for across in names] for down in names],
        hovertemplate="%{text}: %{z:.2f}<extra></extra>",
        texttemplate="%{z:.2f}" if len(names) <= 12 else None,
    )
    figure = _grid(cells, names, names, height=max(380, 150 + 13 * len(names)))
    caption = "Like columns are side by side, so each block is a set that moves together."
    if found.rows:
        caption += f" From {found.rows:,} rows."
    if len(names) < len(found.columns):
        caption += f" These are the {len(names)} most correlated of {len(found.columns):,} columns."
    return Chart("Correlations, clustered", caption, figure)


def concentration_chart(found: Concentration) -> Chart:
    bars = [
        go.Bar(x=found.centers, y=shares, name=name, marker_color=color, opacity=0.75)
        for shares, name, color in (
            (found.pair_shares, "To any other row", MUTED),
            (found.nearest_shares, "To the nearest neighbour", ACCENT),
        )
    ]
    x = "Distance (1 is the median between two rows)"
    figure = new_figure(bars, x=x, y="Share", height=300, barmode="overlay", bargap=0.05)
    caption = (
        f"Among {found.rows:,} rows. The closer the two humps, the less it means to be a neighbour."
    )
    return Chart("How far apart rows are", caption, figure.update_yaxes(tickformat=".0%"))


def _grid(cells: go.Heatmap, across: list[str], down: list[str], height: int) -> go.Figure:
    small = {"tickfont": {"size": 11}}
    x, y = named_axis(across, 24) | small, named_axis(down, 24, downwards=True) | small
    return new_figure([cells], height=height, xaxis=x, yaxis=y)


def outlier_chart(outliers: Outliers) -> Chart:
    ranked = sorted(outliers.ranked, key=lambda row: -row.distance)[:_MOST_OUTLIERS]
    bars = []
    for name, is_error, color in (("Likely entry error", True, CONTRAST), ("Other", False, MUTED)):
        own = {at: r.distance for at, r in enumerate(ranked, 1) if (r.kind == "error") == is_error}
        bars.append(go.Bar(x=list(own), y=list(own.values()), name=name, marker_color=color))
    figure = new_figure(bars, x="Rank", y="Robust distance", height=260, barmode="overlay")
    caption = "Each bar is a row. Its height is how far that row lies from the bulk of the table."
    return Chart(f"The {len(ranked)} most remote rows", caption, figure)

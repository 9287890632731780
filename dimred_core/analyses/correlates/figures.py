"""The target where each leading column makes it highest, and lowest."""

import plotly.graph_objects as go

from dimred_core.analyses.correlates.contrast import KnownTarget
from dimred_core.analyses.correlates.ranking import Ranking
from dimred_core.data.short_names import short_names
from dimred_core.figures.axes import shortened
from dimred_core.figures.style import ACCENT, MUTED, Chart, new_figure, plain
from dimred_core.notes import upper_first

_MOST_DRAWN = 6


def correlates_chart(ranking: Ranking, target: KnownTarget) -> Chart:
    found, is_of_many = (ranking.found or ranking.closest)[:_MOST_DRAWN], len(target.classes) > 2
    bands = [band for one in found for band in (one.highest, one.lowest)]
    labels = [
        plain(f"{shortened(name, 30)}: {shortened(band.name, 28)}")
        for one, name in zip(found, short_names(one.column for one in found), strict=True)
        for band in (one.highest, one.lowest)
    ]
    figures = [
        plain(target.show(band.figure) + is_of_many * f" {shortened(target.classes[one.about])}")
        if target.classes
        else target.show(band.figure)
        for one in found
        for band in (one.highest, one.lowest)
    ]
    places = [at + 0.5 * (at // 2) for at in range(len(bands))]
    bars = go.Bar(
        x=[band.figure for band in bands],
        y=places,
        orientation="h",
        marker_color=[ACCENT if ranking.found else MUTED, MUTED] * len(found),
        text=figures,
        textposition="outside",
        cliponaxis=False,
        customdata=[band.rows for band in bands],
        hovertemplate="%{text} in %{customdata:,} rows<extra></extra>",
    )
    axis = f"the share of rows with that {target.name}" if is_of_many else None
    axis = upper_first((axis or target.subject(found[0].about)).removeprefix("the "))
    figure = new_figure([bars], x=axis, height=60 + 46 * len(found), bargap=0.12)
    figure.update_layout(margin={"t": 4, "r": 110 if is_of_many else 40})
    figure.update_yaxes(tickvals=places, ticktext=labels, autorange="reversed", showgrid=False)
    figure.update_xaxes(tickformat=".0%" if target.classes else ",~r")
    caption = (
        f"For each column, the rows where {target.name} is highest and those where it is lowest. "
        "The strongest link is at the top. Association is not cause, and columns that go together "
        "repeat each other's story."
    )
    if not ranking.found:
        caption = "The widest differences that any column gives. Chance would give as much."
    return Chart(f"What goes with {target.name}", caption, figure, (target.name,))

"""Each group's part of an amount, beside its part of the rows."""

from collections.abc import Sequence

import plotly.graph_objects as go

from dimred_core.analyses.groups.card_figures import group_bars
from dimred_core.analyses.totals.sums import Sums
from dimred_core.figures.style import ACCENT, MUTED, Chart


def totals_chart(sums: Sums, names: Sequence[str]) -> Chart:
    table, title = sums.table, f"Total {sums.column} by group"
    if table["share_of_total"].isna().all():
        bars = go.Bar(x=table["total"], orientation="h", hoverinfo="x")
        caption = "Some totals are not positive, so none is given as a share."
        return Chart(title, caption, group_bars(names, [bars], f"Total {sums.column}"))
    whole = "the total shown" if sums.withheld else "the total"
    series = (("share_of_total", whole, ACCENT), ("share_of_rows", "the rows", MUTED))
    pairs = [
        go.Bar(
            x=table[key],
            orientation="h",
            name=f"Share of {name}",
            marker_color=color,
            hovertemplate="%{x:.1%}",
        )
        for key, name, color in series
    ]
    figure = group_bars(names, pairs, "").update_xaxes(tickformat=".0%")
    caption = f"Where blue is longer than grey, a group has more {sums.column} than its size gives."
    return Chart(title, caption, figure)

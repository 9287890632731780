"""How labels mix."""

from dimred_core.analyses.labels.check import LabelCheck
from dimred_core.figures.named import (
    MOST_LINES,
    SHARES,
    shaded_grid,
)
from dimred_core.figures.style import Chart


def overlap_chart(check: LabelCheck) -> Chart:
    largest = check.categories["rows"].nlargest(MOST_LINES).index
    kept = check.overlap.index[check.overlap.index.isin(largest)]
    table = check.overlap.loc[kept, kept]
    figure = shaded_grid(table.where(table >= 0.005), "%{z:.0%}", colorscale=SHARES, zmin=0, zmax=1)
    caption = "Each line shows the labels of a category's neighbours. Off the diagonal is overlap."
    if len(kept) < len(check.overlap):
        caption += f" The {len(kept)} largest of {len(check.overlap):,} categories are shown."
    return Chart("Which categories overlap", caption, figure, quotes=(check.column,))

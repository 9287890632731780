"""Charts of the texts' words."""

import pandas as pd

from dimred_core.figures.named import named_bars
from dimred_core.figures.style import ACCENT, Chart


def commonest_chart(shares: pd.Series) -> Chart:
    figure = named_bars(shares, "Share of the texts", "%{x:.0%}")
    figure.update_traces(marker_color=ACCENT).update_xaxes(tickformat=".0%")
    return Chart("The commonest words", "Words such as “the” and “of” are left out.", figure)

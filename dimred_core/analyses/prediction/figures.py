"""Charts of cross-validated prediction."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from dimred_core.analyses.prediction import Prediction, Proxies
from dimred_core.analyses.prediction.clues import VARIANCE_RULE
from dimred_core.analyses.prediction.evidence import METRIC_NAMES
from dimred_core.figures.axes import line_for_each
from dimred_core.figures.style import ACCENT, CONTRAST, MUTED, PALETTE, Chart, new_figure, plain
from dimred_core.methods.registry import find_method

_MOST_COLUMNS = 15
_MOST_COMPONENTS = 60
_ALL_COLUMNS = PALETTE[1]
_K_TICKS = (1, 2, 3, 5, 8, 12, 20, 30, 50, 100, 200, 400, 800)


def score_by_k_chart(prediction: Prediction) -> Chart:
    sizes, metric = list(prediction.by_k), METRIC_NAMES[prediction.metric]
    folds = np.array(list(prediction.folds_by_k.values()))
    noun = find_method(prediction.method).axis or "Dimension"
    ends = [sizes[0] / 1.12, sizes[-1] * 1.12]
    everything = np.array([prediction.folds_all_columns] * 2)
    hover = f"%{{y:.3f}} {metric}"
    figure = new_figure(
        [
            _band(ends, everything, _ALL_COLUMNS),
            _band(sizes, folds, ACCENT),
            go.Scatter(
                x=sizes,
                y=folds.mean(axis=1),
                name=f"{noun}s",
                mode="lines+markers",
                line={"color": ACCENT},
                hovertemplate=f"k = %{{x}}: {hover}<extra></extra>",
            ),
            _level(ends, prediction.all_columns, "All columns", _ALL_COLUMNS, "dash"),
            _level(ends, prediction.chance, "Chance", MUTED, "dot"),
        ],
        x=f"{noun}s kept (k)",
        y=f"{metric} on held-out rows",
        height=340,
    )
    ticks = sizes if len(sizes) <= 10 else _K_TICKS
    figure.update_xaxes(type="log", range=np.log10(ends).tolist(), tickvals=ticks)
    if prediction.verdict == "nothing":
        # On a tight scale, noise would look like a curve worth reading.
        low = min(folds.min(), everything.min(), prediction.chance - 0.1)
        figure.update_yaxes(range=[max(low, -1), 1])
    elif marked := prediction.best_k if prediction.verdict == "helps" else prediction.enough_k:
        ring = {"size": 16, "symbol": "circle-open", "color": CONTRAST, "line": {"width": 2}}
        name = "Best" if prediction.verdict == "helps" else "Enough"
        figure.add_scatter(
            x=[marked],
            y=[prediction.by_k[marked]],
            name=f"{name}: {marked}",
            mode="markers",
            marker=ring,
            hoverinfo="skip",
        )
    caption = (
        "Higher is better. Lines are the mean over the folds, and bands run from the worst fold to "
        "the best. Filling, scaling and reducing were fitted inside each fold."
    )
    return Chart(f"Predicting {prediction.target}", caption, figure)


def coefficient_chart(prediction: Prediction) -> Chart:
    assert prediction.coefficients is not None
    table = prediction.coefficients.table.head(_MOST_COLUMNS)
    series = (
        ("all_columns", "All columns", _ALL_COLUMNS, "square", -0.17),
        ("reduced", f"Reduced to {prediction.coefficients.k}", ACCENT, "circle", 0.17),
    )
    traces = [
        go.Scatter(
            x=table[key],
            y=np.arange(len(table)) + offset,
            name=name,
            mode="markers",
            marker={"color": color, "symbol": symbol, "size": 7},
            error_x={
                "array": table[f"{key}_high"] - table[key],
                "arrayminus": table[key] - table[f"{key}_low"],
                "width": 0,
            },
            hovertemplate="%{x:.3g}",
        )
        for key, name, color, symbol, offset in series
    ]
    unit = "log-odds" if prediction.classes else prediction.target
    figure = line_for_each(table.index, traces, x=f"Change in {unit} for one standard deviation")
    caption = "The weightiest columns. Each line runs from the lowest fold to the highest."
    if len(prediction.classes) == 2:
        caption += f" To the right is {prediction.target} = {prediction.classes[1]}."
    elif prediction.classes:
        caption += " A column is shown for the class that it says most about."
    return Chart("The model's weights", caption, figure)


def discarded_chart(prediction: Prediction) -> Chart:
    discarded = prediction.discarded
    assert discarded is not None
    count = max([min(_MOST_COMPONENTS, len(discarded.signal)), *discarded.found])
    numbers, hover = np.arange(1, count + 1), "Component %{x}: %{y:.1%}"
    figure = new_figure(
        [
            go.Bar(
                x=numbers,
                y=discarded.signal[:count],
                name=plain(f"Share of {prediction.target} explained"),
                marker={"color": [CONTRAST if k in discarded.found else ACCENT for k in numbers]},
                hovertemplate=hover,
            ),
            go.Scatter(
                x=numbers,
                y=discarded.variance[:count],
                name="Share of the columns' variance",
                mode="lines+markers",
                line={"color": MUTED},
                hovertemplate=hover,
            ),
        ],
        x="Component",
        height=320,
    )
    figure.update_yaxes(tickformat=".0%", rangemode="tozero")
    if discarded.rule_keeps < count:
        figure.add_vline(discarded.rule_keeps + 0.5, line={"color": MUTED, "dash": "dot"})
    caption = (
        f"Keeping {VARIANCE_RULE:.0%} of the variance drops all that lies right of the dotted "
        "line. A tall bar there is signal that would be thrown away."
    )
    return Chart("Variance is not usefulness", caption, figure)


def proxy_chart(proxies: Proxies) -> Chart:
    names = list(proxies.through)[:_MOST_COLUMNS]
    bars = go.Bar(
        x=[proxies.through[name] for name in names],
        orientation="h",
        marker={"color": ACCENT},
        hovertemplate="%{x:.0%}<extra></extra>",
    )
    figure = line_for_each(names, [bars], x="Share of what is recovered")
    caption = "Leaving out the top column is seldom enough, since those like it take its place."
    return Chart(
        f"Columns that carry {proxies.attribute}", caption, figure.update_xaxes(tickformat=".0%")
    )


def _band(x: list[Any], folds: np.ndarray, color: str) -> go.Scatter:
    return go.Scatter(
        x=x + x[::-1],
        y=np.r_[folds.min(axis=1), folds.max(axis=1)[::-1]],
        mode="lines",
        fill="toself",
        fillcolor=color,
        opacity=0.15,
        line={"color": color, "width": 0 if len(x) > 1 else 12},
        showlegend=False,
        hoverinfo="skip",
    )


def _level(x: list[float], y: float, name: str, color: str, dash: str) -> go.Scatter:
    line = {"color": color, "dash": dash}
    return go.Scatter(x=x, y=[y, y], name=name, mode="lines", line=line, hovertemplate="%{y:.3f}")

"""The scree plot, and the curves behind the other criteria."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from dimred_core.analyses.components.bootstrap import STABLE
from dimred_core.analyses.components.how_many import Advice, HowMany
from dimred_core.analyses.components.how_many.evidence import VARIANCE_MARKS
from dimred_core.figures.panels import on_panel, panel_axes, panel_heading
from dimred_core.figures.style import ACCENT, CONTRAST, MUTED, PALETTE, Chart, new_figure
from dimred_core.methods.spectrum import count_for_share

_FEWEST_BARS = 24
_DOTTED = {"color": MUTED, "dash": "dot", "width": 1}

_TESTED_ON = {
    "changes": "The columns' changes",
    "trend": "The columns' changes",
    "within": "The columns within each unit",
    "counts": "Rows weighted by their totals",
}


def scree_chart(advice: Advice, k: int | None = None) -> Chart:
    """`k` is the count kept, by default the advised one."""
    k = advice.suggested_k if k is None else k
    bars = advice.shares[: max(_FEWEST_BARS, k + 5, advice.suggested_k + 5)]
    numbers, colors = np.arange(1, len(bars) + 1), [ACCENT] * k + [MUTED] * len(bars)
    scree = go.Bar(
        x=numbers,
        y=bars,
        marker={"color": colors[: len(bars)]},
        customdata=advice.eigenvalues[: len(bars)],
        hovertemplate="Component %{x}: %{y:.1%}<br>Eigenvalue %{customdata:.4g}<extra></extra>",
        showlegend=False,
    )
    chance, compared = _chance_traces(advice, len(bars))
    share, first = {"tickformat": ".1~%", "rangemode": "tozero"}, _count_axis(len(bars))
    part = (
        f" (first {len(bars)} of {len(advice.shares):,})" if len(bars) < len(advice.shares) else ""
    )
    figure = new_figure(
        [scree, *chance, *_running_total(advice, k)],
        height=290,
        bargap=0.25,
        **_variance_marks(advice),
        **panel_axes(
            0,
            first | {"title": {"text": f"Component{part}"}},
            share | {"title": {"text": "Share of variance"}},
            (0, 0.58),
        ),
        **panel_axes(
            1,
            _count_axis(len(advice.shares)) | {"title": {"text": "Components kept"}},
            {"title": {"text": "Cumulative"}, "tickformat": ".0%", "range": [0, 1.04]},
            (0.68, 1),
        ),
    )
    caption = f"Blue bars are the components in use. {compared}Dotted lines mark 80, 90 and 95%."
    return Chart("Scree plot", caption, figure)


def _count_axis(count: int) -> dict[str, Any]:
    return {"showgrid": False} | ({"dtick": 1} if count <= 13 else {})


def _chance_traces(advice: Advice, count: int) -> tuple[list[go.Scatter], str]:
    """Parallel analysis in shares of variance, and the sentence that explains it."""
    if advice.parallel is None:
        return [], ""
    total = advice.parallel.observed.sum()
    observed, bar = advice.parallel.observed[:count] / total, advice.parallel.threshold[:count]
    common = {"x": np.arange(1, len(bar) + 1), "hovertemplate": "%{y:.1%}"}
    line = {"color": CONTRAST, "dash": "dash", "width": 2}
    traces = [go.Scatter(common, y=bar / total, name="Chance", mode="lines", line=line)]
    in_time = advice.basis in ("changes", "trend", "within")
    chance = "unrelated" if in_time or advice.basis in ("units", "counts") else "shuffled"
    meaning = f"under the dashed line is no more than {chance} columns give. "
    if not in_time and np.allclose(observed, advice.shares[: len(observed)], rtol=0.03, atol=1e-4):
        return traces, f"A bar {meaning}"
    marker = {"color": PALETTE[1], "symbol": "diamond", "size": 8}
    name = _TESTED_ON.get(advice.basis, "Columns on an equal footing")
    traces.append(go.Scatter(common, y=observed, name=name, mode="markers", marker=marker))
    return traces, f"A diamond {meaning}"


def _running_total(advice: Advice, k: int) -> list[go.Scatter]:
    totals = np.concatenate([[0], np.cumsum(advice.shares)])
    hover = "%{x} components: %{y:.1%}<extra></extra>"
    common = on_panel(1) | {"showlegend": False, "hovertemplate": hover}
    return [
        go.Scatter(common, y=totals, mode="lines", line={"color": ACCENT}),
        go.Scatter(common, x=[k], y=[advice.held_by(k)], marker={"color": ACCENT, "size": 10}),
    ]


def _variance_marks(advice: Advice) -> dict[str, Any]:
    """A line at each mark. Their counts go in the corner, which the curve never crosses."""
    line = {"type": "line", "xref": "x2 domain", "yref": "y2", "x0": 0, "x1": 1, "line": _DOTTED}
    corner = {"xref": "x2 domain", "yref": "y2 domain", "x": 1, "y": 0.02, "showarrow": False}
    counts = (
        f"{at:.0%} takes {count_for_share(advice.eigenvalues, at):,}" for at in VARIANCE_MARKS
    )
    return {
        "shapes": [line | {"y0": at, "y1": at} for at in VARIANCE_MARKS],
        "annotations": [corner | {"text": "<br>".join(counts), "align": "left"}],
    }


def criteria_chart(evidence: HowMany) -> Chart:
    curves = {
        "partials": ("Velicer's MAP", evidence.partials, 0),
        "held_out": ("Error on held-out cells", evidence.held_out, 0),
        "stability": ("Bootstrap stability", evidence.stability, 1),
    }
    found = [criterion for criterion in evidence.criteria if criterion.name in curves]
    traces, headings = [], []
    layout: dict[str, Any] = {}
    for at, criterion in enumerate(found):
        title, curve, start = curves[criterion.name]
        assert curve is not None
        common = on_panel(at) | {
            "showlegend": False,
            "hovertemplate": "%{x}: %{y:.4g}<extra></extra>",
        }
        traces.append(go.Scatter(common, x0=start, y=curve, mode="lines+markers"))
        traces[-1].update(line={"color": ACCENT}, marker={"size": 4})
        if criterion.count >= start:
            point = {"x": [criterion.count], "y": [curve[criterion.count - start]]}
            traces.append(go.Scatter(common | point, marker={"color": CONTRAST, "size": 11}))
        # Errors soar as the components near the number of columns, and would flatten the dip.
        low, high = (
            curve.min(),
            min(curve.max(), 1.3 * curve[: max(criterion.count + 2, len(curve) // 3)].max()),
        )
        pad = 0.06 * (high - low) + 1e-6
        y = {"range": [0, 1.05] if start else [low - pad, high + pad]}
        x = _count_axis(len(curve)) | {"title": {"text": "Components"}}
        layout |= panel_axes(at, x, y, (at / len(found) + 0.04, (at + 1) / len(found) - 0.02))
        headings.append(panel_heading(at, title))
    caption = "The large point is each test's choice: the lowest point of an error"
    if evidence.stability is not None:
        caption += f", and the last count whose stability is at least {STABLE}"
    figure = new_figure(traces, height=250, annotations=headings, **layout)
    return Chart("What each test sees", f"{caption}.", figure)

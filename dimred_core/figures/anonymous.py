"""A figure rebuilt from only what it needs to be seen, so that no row can be read back from it."""

import secrets
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

OF_A_ROW = "row"  # the name of an annotation that points at one

_STEPS_ACROSS = 256  # A point moves by about a pixel.
_COLOR_BINS = 8

_LOOK = ("type", "mode", "xaxis", "yaxis", "line", "textfont", "cliponaxis", "opacity")
_KEY = ("name", "legendgroup", "legendrank", "showlegend")
_NAMES = ("customdata", "hovertext", "hovertemplate", "texttemplate", "textposition")
_LAYOUTS = ("arrangements", "labels")
_MARKER = ("size", "opacity", "symbol", "colorscale", "showscale", "colorbar")

Trace = dict[str, Any]


def anonymous_figure(
    figure: dict[str, Any], *, names_rows: bool, names_categories: bool, exact: bool
) -> dict[str, Any] | None:
    """Points that are rows are shuffled and, unless `exact`, rounded and coloured in bins.

    None for a chart of categories whose names may not be given.
    """
    traces, layout = figure["data"], figure["layout"]
    of_rows = [trace for trace in traces if _is_rows(trace)]
    if not of_rows:
        has_names = any("ticktext" in axis for axis in layout.values() if isinstance(axis, dict))
        return figure if names_categories or not has_names else None
    # Names beside points come with lines that lead to them.
    is_drawn = [names_rows or trace.get("mode") == "markers" for trace in traces]
    steps = None if exact else _steps(of_rows)
    rebuilt = [
        _rebuilt(trace, steps, names_rows, names_categories) if _is_rows(trace) else trace
        for trace, drawn in zip(traces, is_drawn, strict=True)
        if drawn or not (_is_rows(trace) or _is_leader(trace))
    ]
    # Other layouts of the rows' names are left behind.
    meta = {key: x for key, x in layout.get("meta", {}).items() if key in _LAYOUTS}
    notes = [x for x in layout.get("annotations", []) if names_rows or x.get("name") != OF_A_ROW]
    layout = layout | {"meta": meta, "annotations": notes}
    return {"data": rebuilt, "layout": layout if names_categories else _without_groups(layout)}


def _without_groups(layout: dict[str, Any]) -> dict[str, Any]:
    """Without the names on the map, and the density, which is coloured by category."""
    kept = [one for one in layout.get("annotations", []) if not one.get("name", "").isdecimal()]
    meta = {key: x for key, x in layout.get("meta", {}).items() if key != "labels"}
    return layout | {"annotations": kept, "meta": meta, "images": []}


def _is_rows(trace: Trace) -> bool:
    is_cloud = trace.get("type") in ("scattergl", "scatter3d") and trace.get("mode") == "markers"
    return is_cloud or trace.get("meta") == "rows"


def _is_leader(trace: Trace) -> bool:
    return trace.get("mode") == "lines" and trace.get("hoverinfo") == "skip"


def _rebuilt(
    trace: Trace, steps: dict[str, float] | None, names_rows: bool, names_categories: bool
) -> Trace:
    count = len(trace_values(trace.get("x", [])))
    # Not seeded, or the shuffle could be undone.
    order = np.random.default_rng(secrets.randbits(128)).permutation(count)
    order = np.arange(count) if trace.get("mode") == "lines" else order

    def reordered(value: Any) -> Any:
        return _encoded(trace_values(value)[order]) if isinstance(value, list | dict) else value

    new = {key: trace[key] for key in (*_LOOK, *_KEY * names_categories) if key in trace}
    new |= {"meta": "rows", "hoverinfo": "name" if "name" in new else "skip"}
    new.setdefault("showlegend", names_categories and "name" in new)
    for axis in set("xyz") & trace.keys():
        places = trace_values(trace[axis]).astype(float)[order]
        step = steps and steps[_axis(trace, axis)]
        new[axis] = _encoded(np.round(places / step) * step if step else places)
    if names_rows:
        new |= {key: reordered(trace[key]) for key in _NAMES if key in trace}
        new["hoverinfo"] = trace.get("hoverinfo", "all")
    marker = trace.get("marker", {})
    new["marker"] = {key: marker[key] for key in _MARKER if key in marker}
    if isinstance(color := marker.get("color", ""), str):
        new["marker"] |= {"color": color} if color else {}
    elif names_categories:
        new["marker"] |= _scale(trace_values(color).astype(float)[order], marker, steps is None)
    return new


def _scale(values: np.ndarray, marker: Trace, exact: bool) -> Trace:
    low, high = marker.get("cmin", 0.0), marker.get("cmax", 1.0)
    if not exact:
        width = round_step((high - low) / _COLOR_BINS)
        low, high = np.floor(low / width) * width, np.ceil(high / width) * width
        values = np.clip(np.floor(values / width) * width, low, high - width) + width / 2
    return {"color": _encoded(values), "cmin": float(low), "cmax": float(high)}


def _steps(traces: list[Trace]) -> dict[str, float]:
    """The grid of each axis, from all that is drawn on it."""
    drawn: dict[str, list[np.ndarray]] = {}
    for trace in traces:
        for axis in set("xyz") & trace.keys():
            drawn.setdefault(_axis(trace, axis), []).append(trace_values(trace[axis]).astype(float))
    spans = {axis: np.concatenate(parts) for axis, parts in drawn.items()}
    return {
        axis: round_step(np.ptp(x[~np.isnan(x)]) / _STEPS_ACROSS if np.isfinite(x).any() else 0)
        for axis, x in spans.items()
    }


def _axis(trace: Trace, letter: str) -> str:
    return trace.get(f"{letter}axis", letter)


def round_step(about: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    if not about > 0:
        return 1.0
    steps = 10.0 ** np.floor(np.log10(about)) * np.array([1, 2, 5, 10])
    return float(steps[np.abs(np.log(steps / about)).argmin()])


def trace_values(stored: Any) -> np.ndarray:
    """An array in a figure's JSON, which Plotly writes either as a list or in base 64."""
    if isinstance(stored, dict):
        shape = [int(size) for size in str(stored.get("shape", -1)).split(",")]
        return np.frombuffer(b64decode(stored["bdata"]), stored["dtype"]).reshape(shape)
    return np.array(stored, object)


def _encoded(values: np.ndarray) -> Any:
    if values.dtype == object:
        return values.tolist()
    if values.dtype.kind == "f" and 1e-30 < np.nanmax(np.abs(values), initial=0) < 1e30:
        values = values.astype(np.float32)
    return {"dtype": values.dtype.str[1:], "bdata": b64encode(values.tobytes()).decode()}

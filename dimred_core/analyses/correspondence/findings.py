"""A correspondence analysis in words."""

from collections.abc import Sequence

import numpy as np

from dimred_core.analyses.correspondence.solution import Points, Solution
from dimred_core.methods.ca import CaModel
from dimred_core.methods.counts_chance import LEVEL
from dimred_core.notes import Finding, counted, listing, percent

_MOST_NAMED = 3
_SMALLEST_P = 0.001
_FEW_EXPECTED, _MOSTLY_ENOUGH = 5, 0.8  # Cochran's rule for the chi-square distribution


def count_finding(solution: Solution, count: int | None, is_crossed: bool) -> Finding:
    """`count` is how many axes beat chance, or None if that cannot be tested."""
    model = solution.model
    if count is None:
        return Finding(
            "axes-untested",
            f"{_held(model, 2).capitalize()}.",
            "The cells are not whole counts, so there is no test against chance.",
            "caution",
        )
    test = _chi_square(solution) if is_crossed else ""
    if count == 0:
        subject = "rows and columns" if not model.variables else _columns(model)
        text = f"No axis beats chance, so the map may be noise: the {subject} show no clear link."
        if test and model.p_value < LEVEL:
            text = "No single axis beats chance, so the directions of the map mean little."
        return Finding("no-axes", text, test, "nothing")
    beat = f"{counted(count, 'axis', 'axes')} {'beats' if count == 1 else 'beat'} chance"
    if model.variables:
        share = percent(model.variance_shares()[:count].sum())
        return Finding(
            "axes",
            f"The {_columns(model)} are related: {beat}.",
            f"{'It holds' if count == 1 else 'They hold'} {share} of the inertia. That share is "
            "always low for categories, since each level brings inertia of its own.",
        )
    text = f"Rows and columns are related: {beat}, and {_held(model, min(count, 2))}."
    return Finding("axes", text, test)


def axis_findings(solution: Solution, titles: Sequence[str]) -> list[Finding]:
    """What lies at either end of each of the first axes."""
    findings = []
    for at, title in enumerate(titles):
        share = percent(solution.model.variance_shares()[at])
        findings.append(Finding("axis-meaning", f"{title} ({share}) {_sets(solution, at)}."))
    return findings


def pattern_sentence(solution: Solution) -> str:
    """For a summary, where the first axis beats chance."""
    subject = f"The {_columns(solution.model)}" if solution.model.variables else "Rows and columns"
    return f"{subject} are related. The strongest pattern {_sets(solution, 0)}."


def map_caption(model: CaModel, count: int | None, axes: Sequence[int]) -> str:
    text = (
        "Levels that lie close together tend to occur in the same rows."
        if model.variables
        else "Rows that lie close together have like shares. A row goes with the columns that lie "
        "in its direction from the centre."
    )
    if count is not None and (idle := [at + 1 for at in axes if at >= count]):
        subject = f"Axis {idle[0]} does" if len(idle) == 1 else "These axes do"
        text += f" {subject} not beat chance."
    return text


def _held(model: CaModel, count: int) -> str:
    count = min(count, len(model.inertias))
    first = "the first holds" if count == 1 else "the first two hold"
    return f"{first} {percent(model.variance_shares()[:count].sum())} of the inertia"


def _columns(model: CaModel) -> str:
    return counted(model.variables, "category column")


def _chi_square(solution: Solution) -> str:
    model = solution.model
    value = f"{model.chi_square:,.{0 if model.chi_square >= 100 else 1}f}"
    text = f"Chi-square is {value} on {counted(model.freedom, 'degree')} of freedom"
    expected = model.counted * np.outer(solution.rows.masses, model.masses)
    if np.mean(expected >= _FEW_EXPECTED) < _MOSTLY_ENOUGH:
        return f"{text}. Too many cells expect under {_FEW_EXPECTED} for its p to be trusted."
    p = f"< {_SMALLEST_P}" if model.p_value < _SMALLEST_P else f"= {model.p_value:.3f}"
    return f"{text} (p {p})."


def _sets(solution: Solution, axis: int) -> str:
    high, low = (_end(solution, axis, sign) for sign in (1, -1))
    return f"sets {high} against {low}" if high and low else f"sets {high or low} apart"


def _end(solution: Solution, axis: int, sign: int) -> str:
    columns = _leading(solution.columns, axis, sign)
    rows = _leading(solution.rows, axis, sign) if solution.rows_are_kinds else ""
    if rows and set(solution.rows.names) & set(solution.columns.names):
        rows = f"rows: {rows}"
    return f"{columns} ({rows})" if columns and rows else columns or rows


def _leading(points: Points, axis: int, sign: int) -> str:
    """Those on one side that give the axis more than an even share, or else the most."""
    given = points.contributions[:, axis] * (sign * points.coordinates[:, axis] > 0)
    enough = min(100 / len(given), given.max())
    order = np.argsort(-given.round(9), kind="stable")[:_MOST_NAMED]
    form = "“{}”" if any(" " in name for name in points.names) else "{}"
    return listing(form.format(points.names[at]) for at in order if given[at] >= enough > 0)

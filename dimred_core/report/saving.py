"""Put a project's fitted models in it, ready to be saved."""

from contextlib import suppress
from dataclasses import replace

from dimred_core.cache import stage
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.figures.style import without_row_details
from dimred_core.methods.fitting import prepare_for
from dimred_core.project.project import Fitted, Project
from dimred_core.project.withholding import without_rows
from dimred_core.report.checks import fit_and_check
from dimred_core.report.review.workflow import Review


@stage
def fitted_models(table: Table, found: Review) -> tuple[Fitted, ...]:
    """Each of a review's results, with what new rows and a replay are compared against."""
    fitted = {}
    for result in found.results:
        seeds = found.seeds if result is found.map else 1
        with suppress(DimredError):
            prepared = prepare_for(result.method, table, result.preparation)
            checked = fit_and_check(prepared, result.method, result.requested, seeds)
            fitted[result.method] = checked.fitted
    return tuple(fitted.values())


def with_models(project: Project, fitted: tuple[Fitted, ...], first: str) -> Project:
    """`first` is the method that places new rows unless another is asked for."""
    ordered = sorted(fitted, key=lambda one: one.result.method != first)
    return replace(project, fitted=tuple(ordered))


def without_data(project: Project) -> Project:
    """No file, no copy of its rows inside a model, and no names of rows inside a pinned chart."""
    fitted = tuple(map(without_rows, project.fitted))
    pins = tuple(
        replace(pin, figure=without_row_details(pin.figure)) for pin in project.write_up.pins
    )
    write_up = replace(project.write_up, pins=pins)
    return replace(project, source=None, fitted=fitted, write_up=write_up)

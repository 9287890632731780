"""Charts that the analyst has pinned: what made each, and what of that may be handed over."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from dimred_core.cache import digest
from dimred_core.data.identity import identifying_columns
from dimred_core.data.preparation import Preparation
from dimred_core.methods.registry import all_methods
from dimred_core.notes import counted
from dimred_core.project.project import Pin
from dimred_core.report.discretion import Discretion

if TYPE_CHECKING:
    from dimred_core.figures.style import Chart
    from dimred_core.study import Study


def new_pin(chart: "Chart", figure: str, study: "Study | None") -> Pin:
    """`figure` is the chart's JSON. A project without its data has no study."""
    key = f"pin-{digest(figure)[:12]}"
    pin = Pin(chart.title, chart.caption, figure, "the project's saved model", key, chart.quotes)
    if study is None:
        return pin
    prepared = study.kind.prepared
    filtered_on = tuple(Discretion(prepared).filter_columns(prepared.preparation))
    printed = {*filtered_on, *(chart.quotes or ())}
    return replace(
        pin,
        made_with="; ".join(_choices(study)),
        row_filter=prepared.preparation.where or "",
        filtered_on=filtered_on,
        identifying=tuple(name for name in identifying_columns(prepared) if name in printed),
    )


def provenance(pin: Pin, discretion: Discretion) -> str:
    return f"Pinned by the analyst, with {_made_with(pin, discretion.of_pin(pin))}."


def anonymous_pin(pin: Pin, discretion: Discretion) -> Pin | None:
    """For a project without its data. None if it is nothing without identifiers."""
    own = discretion.of_pin(pin)
    if not (figure := own.figure(pin.figure, pin.quotes)):
        return None
    bare = replace(pin, figure=json.dumps(figure), quotes=(), identifying=())
    if own.allows(pin.filtered_on):
        return bare
    return replace(bare, made_with=_made_with(pin, own), row_filter="", filtered_on=())


def _made_with(pin: Pin, own: Discretion) -> str:
    if not pin.row_filter:
        return pin.made_with
    return f"{pin.made_with}; {own.filter_words(pin.row_filter, pin.filtered_on)}"


def _choices(study: "Study") -> Iterator[str]:
    """Those in force, which may have changed by the time that the report is read."""
    table, recipe, prepared = study.own_table, study.recipe, study.kind.prepared
    sheet = f", sheet {table.sheet}" if table.sheet else ""
    yield f"{counted(len(prepared.rows), 'row')} of {table.name}{sheet}"
    yield f"{prepared.preparation.scaling} scaling"
    if missing := recipe[Preparation].missing:
        yield f"missing cells by {missing}"
    for method in all_methods():
        if changed := recipe[method.settings].describe(recipe.chosen(method.settings)):
            yield f"{method.name} with {changed}"

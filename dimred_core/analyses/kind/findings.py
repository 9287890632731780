"""What the table was taken to be, in words."""

import pandas as pd

from dimred_core.data.dependence import Dependence, series_column
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.data.text.columns import free_text_columns
from dimred_core.notes import Finding, Note, counted, listing, warning

_PACES = {"hourly": 1 / 24, "daily": 1, "weekly": 7, "monthly": 30.4, "quarterly": 91.3,
          "yearly": 365.25}  # fmt: skip


def rows_finding(prepared: Prepared, dependence: Dependence) -> Finding:
    rows, columns = len(prepared.rows), counted(prepared.input_count, "column")
    if prepared.matrix:
        text = f"Taken as a {prepared.matrix} matrix of {counted(rows, 'item')}."
        return Finding("matrix", text, tone="nothing")
    if unit := dependence.unit:
        units = f"from {dependence.unit_count:,} values of {unit}"
        if prepared.roles[unit] is Role.INPUT:
            units = f"in {dependence.unit_count:,} sets that each have one {unit}"
        return Finding(
            "rows-of-units",
            f"Taken as {counted(rows, 'row')} {units}, not as independent cases.",
            "Components, groups and predictions are tested with that in mind.",
            "nothing",
        )
    if dependence.time:
        pace = _pace(prepared.frame[dependence.time])
        series = f"{pace} series of {counted(rows, 'row')}"
        if by := series_column(prepared):
            series = f"{pace} series for each {by}, {counted(rows, 'row')} in all"
        return Finding(
            "rows-in-time",
            f"Taken as {series}, in the order of {dependence.time}.",
            "Chance allows for each column's own memory, and models are tested on later rows.",
            "nothing",
        )
    text = f"Taken as {counted(rows, 'independent row')} of {columns}."
    if prepared.text:
        text = f"Taken as {counted(rows, 'text')}, from the column “{prepared.text}”."
    return Finding("independent-rows", text, tone="nothing")


def categories_finding(names: list[str]) -> Finding:
    return Finding(
        "categories-left-out",
        f"{len(names)} category columns are left out of the analysis.",
        f"They are {listing(names, most=12)}. To analyse them too, set categorical to all.",
        "caution",
    )


def not_allowed_for(dependence: Dependence, what: str) -> Note:
    alike = f"share a {dependence.unit}" if dependence.unit else f"are near in {dependence.time}"
    text = f"{what} takes the rows as independent, but those that {alike} are alike."
    return warning("dependence-ignored", f"{text} It is surer than it should be.")


def _pace(times: pd.Series) -> str:
    if times.dtype.kind == "M":
        days = times.drop_duplicates().sort_values().diff().median() / pd.Timedelta(days=1)
        for pace, usual in _PACES.items():
            if abs(days / usual - 1) < 0.1:
                return f"{'an' if pace == 'hourly' else 'a'} {pace}"
    return "a"


def unused_text(prepared: Prepared) -> str | None:
    """A column of free text that is not the input."""
    free = free_text_columns(prepared.table)
    return next((name for name in free if prepared.roles[name] is Role.LABEL), None)


def unused_text_finding(column: str) -> Finding:
    text = f"“{column}” holds free text, which can be mapped in place of the other columns."
    return Finding("text-beside", text, tone="nothing")

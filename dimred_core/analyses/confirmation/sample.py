"""The rows that a model is fitted to, whole or in groups."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation import series
from dimred_core.analyses.confirmation.design import Design, design_notes
from dimred_core.cache import stage
from dimred_core.data.names import Names
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared, prepare, repeats_by_number
from dimred_core.data.steps.choices import weight_column
from dimred_core.data.strata import MOST_STRATA, strata
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.methods.factors.questionnaire import find_questionnaire
from dimred_core.notes import Note, counted, info, listing, warning

_MOST_TEXT_VALUES = 100  # A column with more is free text, not groups.


@dataclass(frozen=True, eq=False)
class Answers:
    """The rows that the model uses. NaN is a gap."""

    items: tuple[str, ...]
    groups: dict[str, np.ndarray]  # rows by items; one group, called "", for the whole table
    designs: dict[str, Design]  # of each group
    offered: int  # the rows that there were to use
    filling: str | None  # how the user had gaps filled, if any were
    notes: tuple[Note, ...]

    @property
    def rows(self) -> int:
        return sum(map(len, self.groups.values()))

    @property
    def sizes(self) -> dict[str, int]:
        """The cases in each group, which are its rows unless those come with counts."""
        return {name: design.observations for name, design in self.designs.items()}

    @property
    def design(self) -> Design:
        """The first group's, which names the same columns as the others'."""
        return next(iter(self.designs.values()))

    @property
    def incomplete(self) -> int:
        return sum(int(np.isnan(values).any(axis=1).sum()) for values in self.groups.values())


def for_items(
    table: Table, preparation: Preparation, items: tuple[str, ...], keep_gaps: bool = False
) -> Preparation:
    """The user's preparation, of just these columns, in their own units and in this order.

    Gaps are left unless the user has them filled, so that the model can count the rows it loses.
    """
    if table.sparse is not None or table.matrix == "dissimilarity":
        raise DimredError("A model is tested on a dense table of rows, or a correlation matrix.")
    columns = tuple(map(Names(list(table.by_name)).one, items))
    if others := [name for name in columns if table.by_name[name].kind != "number"]:
        raise DimredError(f"An item must hold numbers. Take {listing(others)} out of the model.")
    if len(set(columns)) < len(columns):
        raise DimredError("The model spells one column in two ways. Use one spelling.")
    preparation = repeats_by_number(table, preparation)
    if keep_gaps or preparation.missing in (None, "drop"):
        preparation = replace(preparation, missing="pairwise")
    preparation = replace(preparation, weight=weight_column(table, preparation) or "none")
    if preparation.weight in columns:
        raise DimredError(f"{preparation.weight} is the weight, so it cannot also be an item.")
    no_roles = replace(preparation, exclude=(), protected=(), roles=(), label=None, target=None)
    return replace(no_roles, columns=columns, categorical=(), scaling="none")


@stage
def grouping_columns(prepared: Prepared, items: tuple[str, ...] = ()) -> list[str]:
    """The columns that could divide the rows, with those of few values first.

    An input counts if it is a code of few values, such as a gender of 1 and 2, and not an item.
    """
    if prepared.matrix:
        return []
    table, inputs = prepared.table, prepared.named(Role.INPUT)
    found, names = find_questionnaire(prepared), Names(list(table.by_name))
    taken = {*map(names.find, items), *(found.items if found else ())}
    others = prepared.named(*(set(Role) - {Role.INPUT, Role.IDENTIFIER}))
    counts = prepared.frame[[name for name in (*others, *inputs) if name not in taken]].nunique()

    def most(name: str) -> float:
        if name in inputs:
            return MOST_STRATA
        return _MOST_TEXT_VALUES if table.by_name[name].kind == "text" else np.inf

    usable = [name for name in counts.index if 1 < counts[name] <= most(name)]
    return sorted(
        usable, key=lambda name: (counts[name] > MOST_STRATA, counts[name] * (name in inputs))
    )


def whole_answers(
    prepared: Prepared, items: tuple[str, ...], within: np.ndarray | None, keep_gaps: bool
) -> Answers:
    return _with_design(_usable_rows(prepared, items, within, keep_gaps)[0])


def grouped_answers(
    prepared: Prepared, items: tuple[str, ...], column: str, keep_gaps: bool
) -> Answers:
    """Text groups come in the file's order, as in lavaan; numbers and periods in their own."""
    if prepared.matrix:
        raise DimredError("A matrix has no rows to divide into groups. Leave the group out.")
    whole, labels = _usable_rows(prepared, items, None, keep_gaps, column)
    groups, notes = strata(labels), whole.notes
    order = groups.categories if labels.dtype.kind in "fiuM" else groups.dropna().unique()
    prefix = f"{column} " if labels.dtype.kind in "fiub" else ""  # A bare code names nothing.
    members = {f"{prefix}{name}": np.flatnonzero(groups == name) for name in order}
    kept = {name: rows for name, rows in members.items() if len(rows) > len(items)}
    if len(kept) < 2:
        raise DimredError(
            f"Comparing needs two groups with more than {len(items)} usable rows each, and "
            f"{column} has {len(kept)}. Choose another column."
        )
    if small := [name for name in members if name not in kept]:
        text = f"Too few rows to compare, and left out: {listing(small)}."
        notes += (warning("groups-too-small", text),)
    if unplaced := int(groups.isna().sum()):
        text = f"Left out {counted(unplaced, 'row')} with a missing or rare {column}."
        notes += (info("rows-without-group", text),)
    values = {name: whole.groups[""][rows] for name, rows in kept.items()}
    designs = {name: whole.design[rows] for name, rows in kept.items()}
    return _with_design(replace(whole, groups=values, designs=designs, notes=notes))


def _with_design(answers: Answers) -> Answers:
    mean = sum(design.total for design in answers.designs.values()) / answers.rows
    designs = {name: design.normalized(mean) for name, design in answers.designs.items()}
    return replace(
        answers, designs=designs, notes=(*answers.notes, *design_notes(designs.values()))
    )


def _usable_rows(
    prepared: Prepared,
    items: tuple[str, ...],
    within: np.ndarray | None,
    keep_gaps: bool,
    group: str | None = None,
) -> tuple[Answers, pd.Series]:
    """The rows that have every item, or any if `keep_gaps`, and their cells in `group`."""
    table, rows = prepared.table, prepared.rows if within is None else within
    preparation = for_items(table, prepared.preparation, items, keep_gaps)
    group = group and Names(list(table.by_name)).one(group)
    if group in preparation.columns:
        raise DimredError(f"{group} is an item of the model, so it cannot also be the group.")
    chosen = prepare(table, replace(preparation, label=group, sample=None), rows)
    if chosen.constant:
        raise DimredError(f"Every row has the same {listing(chosen.constant)}. Leave it out.")
    values = chosen.values[:, [chosen.columns.index(name) for name in preparation.columns]]
    design, gaps, notes = Design.of(chosen, prepared.unit), np.isnan(values), tuple[Note, ...]()
    if prepared.time and not prepared.unit:
        values, design, notes = _in_time(chosen, prepared.time, values, design, bool(group))
    rules_out = np.all if keep_gaps else np.any
    usable = ~rules_out(np.isnan(values), axis=1)
    if dropped := len(rows) - np.count_nonzero(~rules_out(gaps, axis=1)):
        counts = f"{dropped:,} of {len(rows):,}"
        text = f"The model uses complete rows, so {counts} with a gap are left out."
        if keep_gaps:
            text = f"Rows that answer none of the items are left out: {counts}."
        notes += ((warning if dropped > len(rows) / 2 else info)("incomplete-rows", text),)
    labels = chosen.frame[group][usable] if group else pd.Series()
    was_filled = not gaps.any() and chosen.frame[list(preparation.columns)].isna().any(axis=None)
    filling = preparation.missing if was_filled else None
    designs = {"": design[usable]}
    return Answers(items, {"": values[usable]}, designs, len(rows), filling, notes), labels


def _in_time(
    chosen: Prepared, time: str, values: np.ndarray, design: Design, is_grouped: bool
) -> tuple[np.ndarray, Design, tuple[Note, ...]]:
    """Changes would lose groups' means and the steps of ratings, so those keep their levels."""
    order = series.in_order(chosen, time)
    design = replace(design, unit=time, units=series.stretches(order), is_series=True)
    if not series.drifts_apart(values[order]):
        return values, design, ()
    why = "The items drift so slowly that they correlate by accident"
    if is_grouped or any(column.is_item for column in chosen.preparer.numbers):
        return values, design, (warning("slow-series", f"{why}, so a sound model may fail."),)
    text = f"{why}, so the model is of their changes from one {time} to the next."
    note = info("model-of-changes", f"{text} For their levels, set factor_rows to independent.")
    return series.changes(chosen, values, order), replace(design, of_changes=True), (note,)

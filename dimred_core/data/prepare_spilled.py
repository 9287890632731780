"""Preparing a table on disk. Each column is fitted alone, by the steps that are used in memory."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared, Preparer, fit_steps, trained_column, varying
from dimred_core.data.sampling import sample_rows
from dimred_core.data.spill import Spill
from dimred_core.data.steps import decisions
from dimred_core.data.steps.choices import Choices, refuse_unusable_inputs, resolve
from dimred_core.data.steps.column_arrays import extremes
from dimred_core.data.steps.rows import RowSelection, cleaned
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import Note, listing
from dimred_core.work import progress

_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 2_000_000


@dataclass(frozen=True, eq=False)
class Spilled:
    spill: Spill
    kept: np.ndarray  # whether each row is used
    sample: Prepared  # a fixed sample of those rows; its preparer and notes are those of all

    def values(self, number: int) -> np.ndarray:
        """One chunk's prepared rows."""
        preparer = self.sample.preparer
        return preparer.apply(self.spill.chunk(number, self.kept, preparer.inputs))[0]


def refuse_whole_table_steps(preparation: Preparation) -> None:
    asked = [x for x in ("categorical", "drop_repeats", "blank_cells") if getattr(preparation, x)]
    if preparation.missing in ("knn", "iterative", "pairwise"):
        asked.append(f"missing={preparation.missing}")
    if asked:
        raise DimredError(
            f"A file that is read in chunks cannot use {listing(asked)}. Leave that out, or use a "
            "part of the file that fits in memory."
        )


def prepare_spilled(spill: Spill, preparation: Preparation) -> Spilled:
    table, choices = spill.table, resolve(spill.table, preparation)
    refuse_unusable_inputs(table, choices)
    refuse_whole_table_steps(replace(preparation, categorical=choices.categories))
    if not choices.numbers:
        raise DimredError(decisions.nothing_to_analyse(table, choices))
    selection = RowSelection(len(spill))
    selection.apply_users_choices(table, choices)
    gap_notes = _select_rows(spill, choices, selection)
    selection.narrow(preparation.sample, None)

    fitted, ranges = {}, []
    for at, name in enumerate(choices.numbers):
        progress(at / len(choices.numbers), "Preparing columns")
        column = _cells(spill, choices, name)[None, selection.kept]
        ranges.append(ends := extremes(column))
        if ends[0] < ends[1]:
            fitted[name] = fit_steps(column, np.isnan(column), preparation)
    varies = varying(choices.numbers, *np.hstack(ranges))
    names = [name for name, kept in zip(choices.numbers, varies, strict=True) if kept]
    constant = tuple(name for name, kept in zip(choices.numbers, varies, strict=True) if not kept)
    shaping, filling, scaling = map(_side_by_side, zip(*(fitted[x] for x in names), strict=True))
    preparer = Preparer(
        tuple(trained_column(table.by_name[name], choices) for name in names),
        shaping,
        filling,
        scaling,
        layout=tuple(table.by_name),
    )
    notes = decisions.all_notes(
        table, choices, constant, preparer, [*gap_notes, *selection.notes()]
    )
    sample = _sample(spill, selection, choices, preparer)
    roles = {**choices.roles, **dict.fromkeys(constant, Role.IGNORED)}
    sample = replace(
        sample, roles=roles, notes=notes, set_aside=selection.set_aside, constant=constant
    )
    return Spilled(spill, selection.kept, sample)


def _cells(spill: Spill, choices: Choices, name: str) -> np.ndarray:
    return cleaned(spill.table, choices, name).to_numpy()


def _select_rows(spill: Spill, choices: Choices, selection: RowSelection) -> list[Note]:
    some, every = np.zeros(len(spill), bool), np.ones(len(spill), bool)
    gaps = {}
    for name in choices.numbers if selection.kept.any() else ():
        column = _cells(spill, choices, name)
        low, high = extremes(column[None, selection.kept])
        if low < high:
            missing = np.isnan(column)
            some |= missing
            every &= missing
            gaps[name] = int(np.count_nonzero(missing & selection.kept))
    if not gaps:
        return []
    return decisions.set_aside_for_gaps(selection, gaps, some, every, choices.preparation.missing)


def _side_by_side(steps: tuple[Any, ...]) -> Any:
    """One step for all columns, from that step for each."""
    arrays = [f.name for f in fields(steps[0]) if getattr(steps[0], f.name) is not None]
    return type(steps[0])(**{x: np.concatenate([getattr(s, x) for s in steps]) for x in arrays})


def _sample(
    spill: Spill, selection: RowSelection, choices: Choices, preparer: Preparer
) -> Prepared:
    rows = selection.rows
    size = min(len(rows), _SAMPLE_ROWS, max(1_000, _SAMPLE_CELLS // len(preparer.inputs)))
    drawn = np.zeros(len(spill), bool)
    drawn[rows[sample_rows(len(rows), size, 0)]] = True
    frames = [spill.chunk(at, drawn, spill.table.by_name).frame for at in range(spill.chunk_count)]
    table = replace(spill.table, frame=pd.concat(frames), digest=digest(spill.table.digest, drawn))
    values = preparer.apply(table)[0]
    values.setflags(write=False)
    return Prepared(
        table,
        choices.preparation,
        choices.roles,
        preparer,
        np.arange(size),
        preparer.columns,
        values,
        (),
    )

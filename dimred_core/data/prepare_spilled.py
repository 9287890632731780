"""Preparing a table on disk. Each column is fitted alone, by the steps that are used in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import (
    Prepared,
    Preparer,
    accounted_for,
    chosen,
    fit_steps,
    set_aside_gaps,
    trained_column,
    varying,
)
from dimred_core.data.prepared import chosen_weights
from dimred_core.data.sampling import sample_rows
from dimred_core.data.spill import Spill
from dimred_core.data.steps.choices import Choices
from dimred_core.data.steps.column_arrays import extremes
from dimred_core.data.steps.rows import cleaned
from dimred_core.data.table import Table
from dimred_core.data.text.columns import NO_TEXT
from dimred_core.data.weights import cases_of
from dimred_core.errors import DimredError
from dimred_core.notes import listing
from dimred_core.work import progress

_SAMPLE_ROWS, _SAMPLE_CELLS = 20_000, 2_000_000


@dataclass(frozen=True, eq=False)
class Spilled:
    spill: Spill
    kept: np.ndarray  # whether each row is used
    sample: Prepared  # a fixed sample of those rows; its preparer and notes are those of all
    cases: np.ndarray | None  # for each row used, if they are weighted

    def values(self, number: int) -> np.ndarray:
        """One chunk's prepared rows."""
        return self.sample.preparer.apply(self.inputs(number))[0]

    def inputs(self, number: int) -> Table:
        return self.spill.chunk(number, self.kept, self.sample.preparer.inputs)


def refuse_whole_table_steps(preparation: Preparation) -> None:
    in_memory = ("categorical", "drop_repeats", "drop_copies", "blank_cells")
    asked = [name for name in in_memory if getattr(preparation, name)]
    if preparation.missing in ("knn", "iterative", "pairwise"):
        asked.append(f"missing={preparation.missing}")
    if preparation.text_model or preparation.text not in (None, NO_TEXT):
        asked.append("text")
    if preparation.scaling == "counts":
        asked.append("counts")
    if asked:
        raise DimredError(
            f"A file that is read in chunks cannot use {listing(asked)}. Leave that out, or use a "
            "part of the file that fits in memory."
        )


def prepare_spilled(spill: Spill, preparation: Preparation) -> Spilled:
    table = spill.table
    choices, selection = chosen(table, replace(preparation, text=NO_TEXT))
    preparation = replace(choices.preparation, text=preparation.text)
    choices = replace(choices, preparation=preparation)
    refuse_whole_table_steps(replace(preparation, categorical=choices.categories))
    blocks = (([name], column, np.isnan(column)) for name, column in _each_column(spill, choices))
    gap_notes = set_aside_gaps(blocks, selection, preparation.missing)
    selection.narrow(preparation.sample, None)

    fitted, ranges = {}, []
    cases = cases_of(chosen_weights(table, choices, selection.rows))
    for at, (name, whole) in enumerate(_each_column(spill, choices)):
        progress(at / len(choices.numbers), "Preparing columns")
        column = whole[:, selection.kept]
        ranges.append(ends := extremes(column))
        if ends[0] < ends[1]:
            fitted[name] = fit_steps(column, np.isnan(column), preparation, cases)
    varies = varying(choices.numbers, *np.hstack(ranges))
    names = [name for name, kept in zip(choices.numbers, varies, strict=True) if kept]
    shaping, filling, scaling = map(_side_by_side, zip(*(fitted[x] for x in names), strict=True))
    preparer = Preparer(
        tuple(trained_column(table.by_name[name], choices) for name in names),
        shaping,
        filling,
        scaling,
        layout=tuple(table.by_name),
    )
    sample = _sample(spill, selection.rows, len(names))
    values, _ = preparer.apply(sample)
    of_all = accounted_for(table, choices, selection, gap_notes, preparer, values)
    of_sample = replace(of_all, table=sample, rows=np.arange(len(values)))
    return Spilled(spill, selection.kept, of_sample, cases)


def _each_column(spill: Spill, choices: Choices) -> Iterator[tuple[str, np.ndarray]]:
    for name in choices.numbers:
        yield name, cleaned(spill.table, choices, name).to_numpy()[None]


def _side_by_side(steps: tuple[Any, ...]) -> Any:
    """One step for all columns, from that step for each."""
    arrays = [f.name for f in fields(steps[0]) if getattr(steps[0], f.name) is not None]
    return type(steps[0])(**{x: np.concatenate([getattr(s, x) for s in steps]) for x in arrays})


def _sample(spill: Spill, rows: np.ndarray, width: int) -> Table:
    size = min(len(rows), _SAMPLE_ROWS, max(1_000, _SAMPLE_CELLS // width))
    drawn = np.zeros(len(spill), bool)
    drawn[rows[sample_rows(len(rows), size, 0)]] = True
    frames = [spill.chunk(at, drawn, spill.table.by_name).frame for at in range(spill.chunk_count)]
    return replace(spill.table, frame=pd.concat(frames), digest=digest(spill.table.digest, drawn))

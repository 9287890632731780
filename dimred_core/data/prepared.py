"""The matrix that methods work on, with an account of how it was made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.preparation import Preparation
from dimred_core.data.preparer import Preparer
from dimred_core.data.steps.choices import Choices, resolve, weight_column
from dimred_core.data.steps.rows import cleaned
from dimred_core.data.steps.weighting import weights_of
from dimred_core.data.table import MatrixKind, Role, Table
from dimred_core.data.weights import Weights
from dimred_core.notes import Note
from dimred_core.snapshots import Memo


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table
    preparation: Preparation  # with column names as the table spells them
    roles: Mapping[str, Role]  # of every column of the frame, after the user's choices
    preparer: Preparer
    rows: np.ndarray  # positions in the table of the rows used, ascending
    columns: tuple[str, ...]  # of `values`
    values: Any  # float64, read-only; CSR if the table is sparse; NaN only under "pairwise"
    notes: tuple[Note, ...]  # the table's notes, then preparation's
    matrix: MatrixKind | None = None  # `values` is then that square matrix, unscaled
    set_aside: Mapping[str, int] = field(default_factory=dict)  # rows, counted by reason
    constant: tuple[str, ...] = ()  # inputs left out because they do not vary
    text: str | None = None  # the column of free text that `values` were made from
    independent: np.ndarray | None = None  # where not all rows are: positions of some that are
    unit: str | None = None  # the columns by which rows hang together, for a method to allow for
    time: str | None = None
    _memo: Memo = field(default_factory=Memo, init=False, repr=False)

    @cached_property
    def cache_key(self) -> str:
        parts = (self.table, self.preparation, self.rows, self.independent, self.unit, self.time)
        return self._memo.get("key", lambda: digest(*parts))

    @property
    def input_count(self) -> int:
        """The columns analysed, as the user counts them: a category is one, whatever its levels."""
        return len(self.columns if self.matrix else self.preparer.inputs)

    @property
    def observations(self) -> int | None:
        """How many rows a correlation matrix was computed from, if the user said."""
        return self.table.observations

    @cached_property
    def weights(self) -> Weights | None:
        """Of the rows used, unless each counts once."""
        if weight_column(self.table, self.preparation) is None:
            return None
        return chosen_weights(self.table, resolve(self.table, self.preparation), self.rows)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Every column for the rows used, in original units, with missing cells as NaN.

        A column that only describes rows shows its words ("Female") in place of its codes.
        """
        return self._memo.get("frame", self._original_frame)

    def _original_frame(self) -> pd.DataFrame:
        choices = resolve(self.table, self.preparation)
        frame = self.table.frame.copy(deep=False)
        for column in self.table.columns:
            if column.name in choices.codes or column.name in choices.blanks:
                frame[column.name] = cleaned(self.table, choices, column.name)
            if column.words and self.roles[column.name] in (Role.LABEL, Role.PROTECTED):
                words = column.word_by_number
                if frame[column.name].dropna().isin(words).all():
                    frame[column.name] = frame[column.name].map(words).astype("str")
        return frame if len(self.rows) == len(frame) else frame.iloc[self.rows]

    @property
    def gaps(self) -> np.ndarray:
        """Which cells of `values` were missing in the table. For dense rows only."""
        return self.frame[list(self.preparer.sources)].isna().to_numpy()

    def named(self, *roles: Role) -> list[str]:
        """The columns that have one of these roles, in the table's order."""
        return [name for name, role in self.roles.items() if role in roles]


def chosen_weights(table: Table, choices: Choices, rows: np.ndarray) -> Weights | None:
    if choices.weight is None:
        return None
    return weights_of(
        cleaned(table, choices, choices.weight), choices.preparation.weight_kind, rows
    )

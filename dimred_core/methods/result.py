"""A fitted method's outcome: frozen, and able to explain itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Preparer
from dimred_core.methods.base import Model
from dimred_core.notes import Note
from dimred_core.parameters import Settings
from dimred_core.snapshots import detached
from dimred_core.stored import stored


@stored("result")
@dataclass(frozen=True, eq=False, repr=False)
class Result:
    method: str
    requested: Settings
    settings: Settings  # as really used
    preparation: Preparation
    preparer: Preparer
    model: Model
    points: np.ndarray  # the coordinates; read-only, like every array here and in the model
    rows: np.ndarray  # positions in the table of the rows used
    index: pd.Index  # the same rows under the input's index
    rows_read: int
    columns: tuple[str, ...]
    notes: tuple[Note, ...]
    data_digest: str
    versions: Mapping[str, str]
    cache_key: str
    revision: int = 1  # of the method

    def __post_init__(self) -> None:
        # Stages know a result by its key, so a model from a file must not be changed either.
        vars(self).update(detached(vars(self)))

    def __repr__(self) -> str:
        rows, dimensions = self.points.shape
        return f"<{self.method} result: {rows:,} rows in {dimensions} dimensions, {self.settings}>"

    @property
    def coordinates(self) -> pd.DataFrame:
        return coordinate_frame(self.points, self.index)

    def transform(self, new_rows: Any) -> pd.DataFrame:
        """Place rows (anything that `load` takes) without refitting. Columns match by name.

        A row with no value in any input gets no place.
        """
        table = load(new_rows, all_genes=True)
        values, notes = self.preparer.apply(table)
        is_empty = self.preparer.gap_shares(table, notes) == 1
        points = np.where(is_empty[:, None], np.nan, self.model.place(values))
        return coordinate_frame(points, table.frame.index)


def coordinate_frame(points: np.ndarray, index: pd.Index) -> pd.DataFrame:
    names = [f"dim{axis + 1}" for axis in range(points.shape[1])]
    return pd.DataFrame(points, index=detached(index), columns=names, copy=True)


def as_drawn(points: np.ndarray) -> np.ndarray:
    """The first two dimensions. A lone one lies along a level line."""
    return points[:, :2] if points.shape[1] > 1 else np.pad(points, ((0, 0), (0, 1)))

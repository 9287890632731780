"""What is lost when rows are rebuilt from the kept components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core import work
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.large_tables import row_blocks
from dimred_core.methods.pca import PcaModel

_WORST_ROWS = 100


@dataclass(frozen=True, eq=False)
class Reconstruction:
    k: int
    by_column: pd.DataFrame  # errors and deviations in original units, least kept first
    by_row: np.ndarray  # root mean square error over a row's cells, in prepared units
    worst: pd.DataFrame  # the rows rebuilt worst, each with the cell that is most off


@stage
def reconstruction(prepared: Prepared, model: PcaModel) -> Reconstruction:
    restore, count = prepared.preparer.restore, len(prepared.rows)
    by_row, origin = np.empty(count), restore(model.mean[None])
    cases = prepared.weights.cases if prepared.weights else np.ones(count)
    size = cases.sum()
    lost, errors, sums, squares = np.zeros((4, len(prepared.columns)))
    for rows in row_blocks(prepared.values):
        work.progress(rows.start / count, "Rebuilding the rows")
        values = prepared.values[rows]
        rebuilt, original = model.reconstruct(model.place(values)), restore(values)
        missed = (values - rebuilt) ** 2
        by_row[rows] = np.sqrt(missed.mean(axis=1))
        lost += cases[rows] @ missed
        errors += cases[rows] @ (original - restore(rebuilt)) ** 2
        sums += cases[rows] @ (original - origin)
        squares += cases[rows] @ (original - origin) ** 2
    variances = np.where(model.deviations, model.deviations**2, np.inf)
    by_column = pd.DataFrame(
        {
            "Share kept": (1 - lost / (size - 1) / variances).clip(0, 1),
            "Typical error": np.sqrt(errors / (size - 1)),
            "Standard deviation": np.sqrt((squares - sums**2 / size).clip(0) / (size - 1)),
        },
        pd.Index(prepared.columns, name="column"),
    )
    worst = _worst_cells(prepared, model, by_row)
    return Reconstruction(model.k, by_column.sort_values("Share kept"), by_row, worst)


def _worst_cells(prepared: Prepared, model: PcaModel, by_row: np.ndarray) -> pd.DataFrame:
    rows = np.argsort(-by_row, kind="stable")[:_WORST_ROWS]
    values = prepared.values[rows]
    rebuilt = model.reconstruct(model.place(values))
    cells = np.arange(len(rows)), np.abs(values - rebuilt).argmax(axis=1)
    return pd.DataFrame(
        {
            "row": prepared.rows[rows],
            "Error": by_row[rows],
            "Column most off": np.array(prepared.columns)[cells[1]],
            "Value": prepared.preparer.restore(values)[cells],
            "Rebuilt": prepared.preparer.restore(rebuilt)[cells],
        }
    )

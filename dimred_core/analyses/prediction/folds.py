"""Splits in which no test row has a copy, a relative or its own future among the training rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.analyses.prediction.settings import PredictionSettings
from dimred_core.analyses.prediction.target import Target, column_cells, known_cells
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info

_FEWEST_TO_TRAIN = 4


@dataclass(frozen=True, eq=False)
class Fold:
    train: np.ndarray  # positions in the table, ascending
    test: np.ndarray


def placeable_rows(
    prepared: Prepared, rows: np.ndarray, settings: PredictionSettings
) -> tuple[np.ndarray, tuple[Note, ...]]:
    """The rows that have the time and the group that the folds go by."""
    notes = []
    for name in filter(None, (settings.time_column, settings.group_column)):
        known, left_out = known_cells(column_cells(prepared, name, rows), name)
        notes += left_out
        rows = rows[known]
    return rows, tuple(notes)


def make_folds(
    prepared: Prepared, outcome: Target, records: np.ndarray, settings: PredictionSettings
) -> tuple[list[Fold], tuple[Note, ...]]:
    """`records` has a number for each row of the outcome, which copies share."""
    notes: list[Note] = []
    units = np.arange(len(records))
    repeats = len(records) - (records.max() + 1)
    if repeats and _are_copies(records):
        units = records
        notes.append(
            info(
                "copies-kept-together",
                f"Kept {counted(int(repeats), 'repeated row')} with their copies.",
            )
        )
    if settings.group_column:
        units = _joined(units, column_cells(prepared, settings.group_column, outcome.rows))

    if settings.time_column:
        period = _periods(
            column_cells(prepared, settings.time_column, outcome.rows), settings.folds
        )
        splits = [
            (period < now, (period == now) & ~np.isin(units, units[period < now]))
            for now in np.unique(period)[1:]
        ]
    else:
        dealt = _dealt(units, outcome, settings)
        splits = [(dealt != fold, dealt == fold) for fold in np.unique(dealt)]

    usable = [split for split in splits if _can_score(outcome, *split)]
    if len(usable) < 2:
        raise DimredError(
            f"These rows cannot be split into folds that each show {outcome.name} varying. "
            "Choose a time or group column with more different values, or add rows."
        )
    if len(usable) < settings.folds:
        notes.append(
            info("fewer-folds", f"The rows allow only {len(usable)} of the {settings.folds} folds.")
        )
    return [Fold(outcome.rows[train], outcome.rows[test]) for train, test in usable], tuple(notes)


def separate_cases(
    prepared: Prepared, outcome: Target, records: np.ndarray, settings: PredictionSettings
) -> np.ndarray:
    """Positions of one row for each piece of evidence: a copy of a row adds none.

    Nor does a second row of a group, if the target belongs to the group as a whole.
    """
    targets = pd.factorize(outcome.values)[0]

    def distinct(units: np.ndarray) -> np.ndarray:
        return np.unique(units * (targets.max() + 1) + targets, return_index=True)[1]

    if settings.group_column:
        groups = pd.factorize(column_cells(prepared, settings.group_column, outcome.rows))[0]
        if len(cases := distinct(groups)) == groups.max() + 1:
            return cases
    return distinct(records) if _are_copies(records) else np.arange(len(records))


def _are_copies(records: np.ndarray) -> bool:
    """With only a few different rows, equal ones are chance, and new data would repeat them too."""
    return bool(records.max() + 1 >= max(10, len(records) / 20))


def _joined(units: np.ndarray, cells: pd.Series) -> np.ndarray:
    """Each row's group. Copies of a row all follow the first into its group."""
    groups = pd.factorize(cells)[0]
    return pd.factorize(groups[np.unique(units, return_index=True)[1]][units])[0]


def _periods(times: pd.Series, folds: int) -> np.ndarray:
    """One more period than folds, of about equal size. A moment is never divided."""
    if times.dtype.kind not in "fiuM":
        raise DimredError(
            f"{times.name} holds neither dates nor numbers, so it cannot put the rows in order."
        )
    middle = times.rank().to_numpy() - 0.5
    return (middle * (folds + 1) // len(times)).astype(int)


def _dealt(units: np.ndarray, outcome: Target, settings: PredictionSettings) -> np.ndarray:
    """Deal units like cards, sorted by outcome and size, so that the folds come out alike."""
    sizes, folds = np.bincount(units), settings.folds
    if outcome.classes:
        counts = np.bincount(outcome.values)
        folds = min(folds, max(2, np.sort(counts)[-2]))
        levels = np.argsort(np.argsort(-counts))[outcome.values]  # the rarest is the highest
    else:
        edges = np.quantile(outcome.values, np.linspace(0, 1, 11 if len(sizes) > 100 else 3))
        levels = np.searchsorted(edges[1:-1], outcome.values)
    strata = np.zeros(len(sizes), int)
    np.maximum.at(strata, units, levels)
    chance = np.random.default_rng(settings.fold_seed).random(len(sizes))
    order = np.lexsort([chance, -np.floor(np.log2(sizes)), strata])
    return (np.argsort(order) % folds)[units]


def _can_score(outcome: Target, train: np.ndarray, test: np.ndarray) -> bool:
    learnt, asked = outcome.values[train], outcome.values[test]
    if len(learnt) < _FEWEST_TO_TRAIN or np.ptp(learnt) == 0:
        return False
    if outcome.classes:
        return len(np.intersect1d(learnt, asked)) >= 2
    return bool(np.any(asked != learnt.mean()))

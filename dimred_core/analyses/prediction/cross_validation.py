"""Set up the folds, run them, and gather their scores."""

from dataclasses import dataclass, replace

import numpy as np

from dimred_core import work
from dimred_core.analyses.prediction.evidence import Scores
from dimred_core.analyses.prediction.folds import make_folds, placeable_rows, separate_cases
from dimred_core.analyses.prediction.one_fold import ALL_COLUMNS, FoldScores, Plan, score_fold
from dimred_core.analyses.prediction.settings import PredictionSettings
from dimred_core.analyses.prediction.target import (
    NO_ROWS,
    Target,
    read_target,
    sampled,
)
from dimred_core.data.copies import record_numbers
from dimred_core.data.names import Names
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.choices import resolve
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for
from dimred_core.notes import Note
from dimred_core.parameters import Settings

_MOST_ROWS, _MOST_ROWS_REFITTED = 20_000, 5_000
_MOST_CELLS, _ROWS_ALWAYS_ALLOWED = 2_000_000, 2_000
# An R² within `_LUCKY_ROWS` over the number of rows may be luck. The bounds keep a trifle from
# counting in a long table, and let a near-perfect score count in a short one.
_LUCKY_ROWS, _LEAST_LUCK, _MOST_LUCK = 10, 0.002, 0.7
# In deviations of an AUC by chance. The first applies while it leaves room under a perfect score.
_LUCKY_DEVIATIONS, _FEWEST_DEVIATIONS, _ROOM_ABOVE_CHANCE = 3.8, 2.9, 0.49


@dataclass(frozen=True, eq=False)
class Setup:
    """The rows to learn from, as a table of their own, so that no fold pays for the others."""

    prepared: Prepared  # fitted to all of them, so used only to describe and never to score
    outcome: Target
    settings: PredictionSettings  # with names as the table spells them
    records: np.ndarray  # a number for each row, which its copies share
    cases: np.ndarray  # positions of the rows that count as separate evidence
    notes: tuple[Note, ...]


def set_up(
    table: Table, preparation: Preparation, settings: PredictionSettings, method: str, target: str
) -> Setup:
    if table.matrix:
        raise DimredError(NO_ROWS)
    whole = prepare_for(method, table, preparation)
    settings = _spelled_out(settings, whole)
    rows, notes = placeable_rows(whole, whole.rows, settings)
    most = _MOST_ROWS if method == "pca" and settings.predictor == "linear" else _MOST_ROWS_REFITTED
    if table.sparse is None:
        most = min(most, max(_ROWS_ALWAYS_ALLOWED, _MOST_CELLS // len(whole.columns)))
    outcome = read_target(whole, target, rows, settings.target_kind)
    outcome = sampled(outcome, most, settings.fold_seed)

    # The columns that the folds go by are not inputs.
    by = tuple(filter(None, (settings.time_column, settings.group_column)))
    preparation = _for_rows(whole, outcome.rows)
    preparation = replace(preparation, exclude=preparation.exclude + by)
    prepared = prepare_for(method, table.take(outcome.rows), preparation)
    outcome = replace(outcome, rows=np.arange(len(outcome.rows))).at(prepared.rows)
    records = record_numbers(prepared.values)
    cases = separate_cases(prepared, outcome, records, settings)
    return Setup(prepared, outcome, settings, records, cases, notes + outcome.notes)


def _spelled_out(settings: PredictionSettings, prepared: Prepared) -> PredictionSettings:
    names = Names(prepared.table.by_name)
    plus = names.many(settings.plus_columns)
    if barred := [name for name in prepared.named(Role.TARGET, Role.PROTECTED) if name in plus]:
        raise DimredError(
            f"The model cannot be given {barred[0]}, which is {prepared.roles[barred[0]]}. "
            "Take it out of plus_columns."
        )
    if plus and prepared.table.sparse is not None:
        raise DimredError("Columns cannot be added to a sparse matrix. Leave plus_columns empty.")
    time, group = (x and names.one(x) for x in (settings.time_column, settings.group_column))
    return replace(settings, plus_columns=plus, time_column=time, group_column=group)


def _for_rows(whole: Prepared, rows: np.ndarray) -> Preparation:
    """The same preparation for a table of just these rows, which have been chosen already."""
    blanks = resolve(whole.table, whole.preparation).blanks
    cells = tuple(
        f"{row}:{name}" for name in blanks for row in np.flatnonzero(np.isin(rows, blanks[name]))
    )
    return replace(
        whole.preparation,
        sample=None,
        where=None,
        drop_repeats=False,
        drop_rows=(),
        only_rows=None,
        blank_cells=cells,
    )


def run_folds(
    setup: Setup, method: str, method_settings: Settings, sizes: tuple[int, ...]
) -> tuple[Scores, list[FoldScores], tuple[Note, ...]]:
    prepared, outcome, settings = setup.prepared, setup.outcome, setup.settings
    folds, notes = make_folds(prepared, outcome, setup.records, settings)
    plan = Plan(
        prepared.table, prepared.preparation, settings, method, method_settings, outcome, sizes
    )
    results = work.fan_out(score_fold, folds, plan, text="Testing models on held-out rows")

    def across(k: int) -> np.ndarray:
        return np.array([fold.scores[nearest_size(fold, k)] for fold in results])

    reached = sorted({k for fold in results for k in fold.scores} & set(range(1, sizes[-1] + 1)))
    tested = outcome.at(np.unique(np.concatenate([fold.test for fold in folds])))
    scores = Scores(
        "auc" if outcome.classes else "r2",
        {k: across(k) for k in reached},
        across(ALL_COLUMNS),
        _luck(tested, independent=len(setup.cases) / len(outcome.rows)),
    )
    return scores, results, setup.notes + notes


def nearest_size(fold: FoldScores, k: int) -> int:
    """`k`, or all that this fold's rows could give if that is fewer."""
    return k if k in fold.scores else max(size for size in fold.scores if size < k or size == 1)


def _luck(tested: Target, independent: float) -> float:
    """About three deviations of a cross-validated score when the target is unrelated."""
    rows = len(tested.rows) * independent
    if not tested.classes:
        return min(max(_LUCKY_ROWS / rows, _LEAST_LUCK), _MOST_LUCK)
    members = np.unique(tested.values, return_counts=True)[1] * independent
    variances = (rows + 1) / (12 * members * (rows - members))
    spread = np.sqrt(variances.mean() / (len(members) - 1))
    # AUC stops at 1, which thins its tail. Among a dozen rows, even that can be luck.
    return float(
        min(_LUCKY_DEVIATIONS * spread, max(_ROOM_ABOVE_CHANCE, _FEWEST_DEVIATIONS * spread))
    )

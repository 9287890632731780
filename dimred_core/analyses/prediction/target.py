"""The target as numbers, and the rows on which it can be learnt."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.reading.naming import name_words
from dimred_core.data.reading.words import is_answer
from dimred_core.data.steps.choices import resolve
from dimred_core.data.steps.rows import cleaned
from dimred_core.data.table import Column, Role, Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing

NO_ROWS = "A matrix has no rows to predict. Open a table with a target column."
NO_TARGET = "There is nothing to predict yet. Choose a target column."

FEWEST_ROWS = 10
MOST_CLASSES = 100
_FEWEST_IN_CLASS = 3
_MOST_CODES = 10
_FEWEST_STEPS = 6  # that are in use, of a scale up to 10
_SAMPLED_FROM_EACH_CLASS = 200
_SCORE_WORDS = {"score", "rating", "stars", "satisfaction", "nps", "csat", "quality", "points"}
_CLASS_WORDS = {"class", "label", "type", "category", "cluster", "segment", "group", "digit",
                "code", "id", "region", "species", "topic"}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    rows: np.ndarray  # positions in the table, ascending
    values: np.ndarray  # amounts, or positions in `classes`
    classes: tuple[str, ...]  # none for an amount
    notes: tuple[Note, ...] = ()

    def at(self, rows: np.ndarray) -> "Target":
        return replace(self, rows=rows, values=self.values[np.searchsorted(self.rows, rows)])

    @property
    def matrix(self) -> np.ndarray:
        """One column for an amount or for the second of two classes; else one for each class."""
        if len(self.classes) <= 2:
            return self.values[:, None].astype(float)
        return np.eye(len(self.classes))[self.values]


def target_of(table: Table, preparation: Preparation) -> str | None:
    """The column whose role is target, after the user's choices."""
    roles = resolve(table, preparation).roles
    return next((name for name, role in roles.items() if role is Role.TARGET), None)


def column_cells(prepared: Prepared, name: str, rows: np.ndarray) -> pd.Series:
    """A column at some positions in the table, with missing codes made missing."""
    if doubt := prepared.table.by_name[name].doubt:
        raise DimredError(doubt)
    cells = cleaned(prepared.table, resolve(prepared.table, prepared.preparation), name)
    return cells.iloc[rows].replace([np.inf, -np.inf], np.nan)


def known_cells(cells: pd.Series, name: str) -> tuple[np.ndarray, list[Note]]:
    """Marks the rows that have a value, with a note if any are left out."""
    known = cells.notna().to_numpy()
    absent = counted(int((~known).sum()), "row")
    return known, [] if known.all() else [
        info("rows-without-target", f"Left out {absent} with no {name}.")
    ]


def read_target(prepared: Prepared, name: str, rows: np.ndarray, kind: str) -> Target:
    """The target at those of `rows` that have one, leaving out classes too rare to test."""
    cells = column_cells(prepared, name, rows)
    if cells.dtype.kind in "mM":
        raise DimredError(f"{name} holds dates. Choose a target that holds classes or amounts.")
    known, notes = known_cells(cells, name)
    cells, rows = cells[known], rows[known]
    if len(rows) < FEWEST_ROWS:
        raise DimredError(
            f"Testing a model needs at least {FEWEST_ROWS} rows with a value for {name}, "
            f"and there are {len(rows)}."
        )
    levels, numeric = cells.nunique(), cells.dtype.kind in "fiub"
    if levels < 2:
        raise DimredError(f"{name} is the same in every row, so there is nothing to predict.")
    if kind == "number" and not numeric:
        raise DimredError(f"{name} holds text, so it cannot be an amount. Treat it as classes.")
    if kind == "auto" and numeric and levels > 2:
        kind = "number"
        if levels <= min(_MOST_CODES, len(rows) / 10) and (cells % 1 == 0).all():
            if _is_score(prepared.table.by_name[name], cells):
                text = (
                    f"{name} is read as an amount. If it holds classes, set target_kind to classes."
                )
                notes.append(info("target-as-amount", text))
            else:
                kind, advice = "classes", "If they are amounts, set target_kind to number."
                text = f"The {levels} values of {name} are read as classes. {advice}"
                notes.append(info("target-as-classes", text))
    if kind == "number":
        return Target(name, rows, cells.to_numpy(float), (), tuple(notes))
    return _classes(name, rows, cells, prepared.table.by_name[name].word_by_number, notes)


def _is_score(column: Column, cells: pd.Series) -> bool:
    """Whether a few whole numbers are the steps of a scale, by their labels, name or range."""
    if column.words:
        return sum(is_answer(word) for word, _ in column.words) > 1
    words = set(name_words(column.name))
    if words & _CLASS_WORDS or words & _SCORE_WORDS:
        return not words & _CLASS_WORDS
    # Classes are counted from 0, as digits are, and seldom number exactly ten.
    return bool(cells.min() >= 0 and cells.max() == 10 and cells.nunique() >= _FEWEST_STEPS)


def _classes(
    name: str, rows: np.ndarray, cells: pd.Series, words: dict[float, str], notes: list[Note]
) -> Target:
    codes, labels = pd.factorize(cells, sort=True)
    common = np.bincount(codes) >= _FEWEST_IN_CLASS
    kept = common[codes]
    if common.sum() > MOST_CLASSES or kept.mean() < 0.5:
        raise DimredError(
            f"{name} has {len(labels):,} different values, too many to learn as classes. "
            f"Choose an amount, or a column with at most {MOST_CLASSES} classes that repeat."
        )
    if common.sum() < 2:
        raise DimredError(
            f"Only one class of {name} has {_FEWEST_IN_CLASS} rows or more, which is too few to "
            "test a model on. Add rows of the other classes."
        )
    names = np.array([words.get(x, str(x).removesuffix(".0")) for x in labels], object)
    if not common.all():
        notes.append(
            info(
                "rare-classes",
                f"Left out {counted(int((~kept).sum()), 'row')} of classes with fewer than "
                f"{_FEWEST_IN_CLASS} rows: {listing(names[~common])}.",
            )
        )
    values = (np.cumsum(common) - 1)[codes[kept]]
    return Target(name, rows[kept], values, tuple(names[common]), tuple(notes))


def sampled(outcome: Target, most: int, seed: int) -> Target:
    """At most `most` rows. Rare classes are served first, which does not bias AUC."""
    if len(outcome.rows) <= most:
        return outcome
    order = np.random.default_rng(seed).permutation(len(outcome.rows))
    if outcome.classes:
        codes = pd.Series(outcome.values[order])
        quota = min(_SAMPLED_FROM_EACH_CLASS, most // len(outcome.classes))
        order = order[np.argsort(codes.groupby(codes).cumcount() >= quota, stable=True)]
    note = info(
        "scores-from-sample",
        f"Scores come from a random sample of {most:,} of {len(outcome.rows):,} rows.",
    )
    return replace(outcome.at(outcome.rows[np.sort(order[:most])]), notes=(*outcome.notes, note))

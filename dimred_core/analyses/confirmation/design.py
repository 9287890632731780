"""How the rows were gathered: with weights, or several from each unit. Tests allow for both."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.data.prepare import Prepared
from dimred_core.notes import Note, info, warning

FEW_UNITS = 50  # the usual minimum for a cluster-robust test

Scores = Iterable[tuple[Any, np.ndarray]]
"""Blocks of rows: their positions, and a line of scores for each."""


@dataclass(frozen=True, eq=False)
class Design:
    """As in lavaan, survey weights sum to the number of rows over all groups together."""

    weights: np.ndarray  # 1 where there are none
    weight: str | None = None  # the column
    is_frequency: bool = False
    unit: str | None = None
    units: np.ndarray | None = None  # a number for each row
    is_series: bool = False  # Then `unit` is its time, and the units are stretches of it.
    of_changes: bool = False  # from one row of the series to the next

    @classmethod
    def of(cls, prepared: Prepared, unit: str | None) -> "Design":
        weights = prepared.weights
        return cls(
            weights.given if weights else np.ones(len(prepared.rows)),
            weights.column if weights else None,
            bool(weights and weights.is_frequency),
            unit,
            unit_numbers(prepared.frame[unit]) if unit else None,
        )

    def __getitem__(self, rows: Any) -> "Design":
        """Within a single unit, the rows are all that there is to go by."""
        units = None if self.units is None else pd.factorize(self.units[rows])[0]
        is_one = units is None or not units.any()
        return replace(self, weights=self.weights[rows], units=None if is_one else units)

    def normalized(self, mean: float) -> "Design":
        return self if self.is_frequency else replace(self, weights=self.weights / mean)

    @property
    def cases(self) -> np.ndarray | None:
        return self.weights if self.weight else None

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @property
    def observations(self) -> int:
        return round(self.total) if self.is_frequency else len(self.weights)

    @property
    def unit_count(self) -> int:
        return 0 if self.units is None else int(self.units.max()) + 1

    @property
    def unit_noun(self) -> str:
        return f"{'stretches' if self.is_series else 'values'} of {self.unit}"

    @property
    def pulls(self) -> np.ndarray:
        """A row seen twice adds its variance twice. A survey weight of 2 adds it four times."""
        return np.sqrt(self.weights) if self.is_frequency else self.weights

    def products(self, scores: Scores) -> np.ndarray:
        """The sampling covariances of the weighted sum of the rows' scores."""
        parts = (part.T @ part for part in self._independent(scores))
        total = next(parts)
        for part in parts:
            total += part
        return total

    def squares(self, scores: np.ndarray) -> np.ndarray:
        """The diagonal of that, from every row's scores."""
        return np.sum(next(self._independent([(slice(None), scores)])) ** 2, axis=0)

    def _independent(self, scores: Scores) -> Iterator[np.ndarray]:
        if self.units is None:
            pulls = self.pulls
            yield from (x * pulls[rows, None] if self.weight else x for rows, x in scores)
            return
        from scipy.sparse import csc_array

        count, sums = self.unit_count, np.zeros(())
        members = csc_array((self.weights, (self.units, np.arange(len(self.units)))))
        for rows, block in scores:
            sums = sums + members[:, rows] @ block
        yield sums * np.sqrt(count / (count - 1))


def unit_numbers(cells: pd.Series) -> np.ndarray:
    """From 0. A row that names no unit is one of its own."""
    codes = pd.factorize(cells)[0]
    codes[codes < 0] = codes.max() + 1 + np.arange(np.count_nonzero(codes < 0))
    return codes


def for_design(settings: CfaSettings, prepared: Prepared) -> CfaSettings:
    """Plain ML has no valid test under survey weights, units or time, so MLR is used."""
    is_surveyed = prepared.weights is not None and not prepared.weights.is_frequency
    needs_robust = settings.estimator == "ml" and (is_surveyed or prepared.unit or prepared.time)
    return replace(settings, estimator="mlr") if needs_robust else settings


def design_notes(designs: Iterable[Design]) -> Iterator[Note]:
    """`designs` are those of the groups."""
    first, *_ = designs = list(designs)
    if first.weight and not first.is_frequency:
        text = (
            f"The estimates are weighted by {first.weight}. Errors and tests are robust ones that "
            "allow for the weights, so ML runs as MLR."
        )
        yield info("weighted-model", text, first.weight)
    if not (counts := [design.unit_count for design in designs if design.unit_count]):
        return
    within = " Each group is taken as a sample of its own." * (len(designs) > 1)
    text = (
        f"Errors and tests allow for rows that share a {first.unit} (cluster-robust), so ML runs "
        f"as MLR. The factors blend differences between and within them.{within}"
    )
    if first.is_series:
        text = (
            f"Errors and tests allow for rows that are near in time, by {sum(counts)} "
            f"{first.unit_noun} (cluster-robust), so ML runs as MLR.{within}"
        )
    yield info("cluster-robust", text, str(first.unit))
    if min(counts) < FEW_UNITS:
        text = (
            f"Cluster-robust tests want about {FEW_UNITS} {first.unit_noun}, and have "
            f"{min(counts)}. They may reject a sound model."
        )
        yield warning("few-units", text, str(first.unit))

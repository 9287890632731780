"""New rows against a baseline. Only counts are kept, so any number of batches fits in memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.drift.baseline import Baseline, dense, unfilled
from dimred_core.analyses.drift.quantile_test import ReferenceQuantiles, excess_chance
from dimred_core.data.prepare import Preparer
from dimred_core.data.steps.new_rows import matched_names
from dimred_core.data.table import Table

# The chance of a false alarm that each check is allowed. They add up to 5%.
FALSE_ALARMS = {
    "values": 0.016,
    "gaps": 0.004,
    "relations": 0.012,
    "scores": 0.006,
    "reconstruction_error": 0.006,
    "neighbor_distance": 0.006,
}
LARGEST_SHIFT = 10  # deviations; a cell counts for no more, so that one slip moves no mean
_BLOCK_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Drift:
    rows: int
    unusual_rows: int
    p_values: dict[str, float]  # for each check, allowing for the number of its tests
    # For each column: `shift` (in training deviations), `spread` (new over old), `gaps_before`,
    # `gaps_now`, the share of rows in a category that is `unseen`, and whether its `values`, `gaps`
    # or `relations` changed. A category has a line for each level, and its own if its gaps changed.
    columns: pd.DataFrame

    @property
    def alarms(self) -> list[str]:
        return [check for check, chance in self.p_values.items() if chance < FALSE_ALARMS[check]]

    @property
    def shifted(self) -> bool:
        return bool(self.alarms)

    def changed(self, check: str) -> list[str]:
        """The columns whose `values`, `gaps` or `relations` changed, the clearest first."""
        return list(self.columns.index[self.columns[check]])

    @property
    def moved(self) -> list[str]:
        """The columns to look at. One that moves also upsets its relatives, which are not named."""
        own = dict.fromkeys(self.changed("values") + self.changed("gaps"))
        return list(own) or self.changed("relations")

    def summary(self) -> dict[str, Any]:
        return {
            "shifted": self.shifted,
            "columns": self.moved,
            "unusual_rows": self.unusual_rows,
            "checks": {
                check: {"p_value": chance, "shifted": check in self.alarms}
                for check, chance in self.p_values.items()
            },
        }


class DriftWatch:
    """Takes batches of new rows, and gives the same verdict however they were divided."""

    def __init__(self, baseline: Baseline, preparer: Preparer) -> None:
        self._baseline, self._preparer = baseline, preparer
        self._references: dict[str, ReferenceQuantiles] = {
            "values": baseline.values,
            "relations": baseline.surprise,
            "scores": baseline.scores,
            "reconstruction_error": baseline.error,
            "neighbor_distance": baseline.remoteness.reference,
        }
        self._counts = {
            check: reference.count(reference.cuts[:0])
            for check, reference in self._references.items()
        }
        self._gaps = np.zeros(len(baseline.columns), int)
        self._sums = np.zeros((2, len(baseline.columns)))
        self._rows = self._unusual = 0
        self._unseen = np.zeros(len(preparer.categories), int)

    def add(self, table: Table) -> np.ndarray:
        """Count a batch. Returns how remote each row is: above 1, unlike the training rows."""
        values, positions = unfilled(self._preparer, table), self._baseline.positions
        step = max(64, _BLOCK_CELLS // len(positions))
        remoteness = np.empty(len(table.frame))
        for start in range(0, len(remoteness), step):
            block = slice(start, start + step)
            remoteness[block] = self._add(dense(values[block], positions))
        self._count_unseen(table, values)
        self._rows += len(remoteness)
        self._unusual += int(np.count_nonzero(remoteness > 1))
        return remoteness

    def _count_unseen(self, table: Table, values: np.ndarray) -> None:
        """A cell that is written, and still a gap, is of a level that training lacked."""
        preparer = self._preparer
        if not preparer.categories:
            return
        names = matched_names(table, preparer.inputs, preparer.layout)[len(preparer.numbers) :]
        is_written = table.frame[names].notna().to_numpy()
        self._unseen += (np.isnan(values[:, self._first_levels]) & is_written).sum(axis=0)

    @property
    def _first_levels(self) -> list[int]:
        sources = self._preparer.sources
        return [sources.index(one.column) for one in self._preparer.categories]

    def _add(self, rows: np.ndarray) -> np.ndarray:
        baseline, gaps = self._baseline, np.isnan(rows)
        strays = baseline.geometry.measure(rows)
        measures = {
            "values": rows,
            "relations": strays.surprise,
            "scores": strays.scores,
            "reconstruction_error": strays.error,
            "neighbor_distance": strays.distance,
        }
        comparable = ~gaps.any(axis=1) if baseline.complete_only else slice(None)
        for check, measure in measures.items():
            self._counts[check] += self._references[check].count(measure[comparable])
        self._gaps += gaps.sum(axis=0)
        standard = (rows[comparable] - baseline.center) / np.where(
            baseline.spread > 0, baseline.spread, 1
        )
        standard = np.clip(standard, -LARGEST_SHIFT, LARGEST_SHIFT, out=standard)
        standard[gaps[comparable]] = 0
        self._sums += [standard.sum(axis=0), np.einsum("ij,ij->j", standard, standard)]
        return np.where(strays.is_anchor, 0, strays.distance[:, 0] / baseline.remoteness.limit)

    def verdict(self) -> Drift:
        baseline = self._baseline
        chances = {
            check: reference.p_values(
                self._counts[check] / baseline.copies, check not in ("values", "scores")
            )
            for check, reference in self._references.items()
        }
        chances["gaps"] = self._gap_chances()
        chances = {check: np.minimum(chances[check] * len(chances[check]), 1) for check in chances}

        shift, squares = self._sums / np.maximum(self._counts["values"][-1], 1)
        columns = pd.DataFrame(
            {
                "shift": shift,
                "spread": np.sqrt(np.maximum(squares - shift**2, 0)),
                "gaps_before": baseline.gaps / baseline.gap_rows,
                "gaps_now": self._gaps / max(self._rows, 1),
                "unseen": 0.0,
            }
            | {
                check: chances[check] < FALSE_ALARMS[check]
                for check in ("values", "gaps", "relations")
            },
            index=pd.Index(baseline.columns, name="column"),
        )
        clearest = np.lexsort(
            [-np.abs(shift), np.where(columns["values"], 0, chances["relations"]), ~columns["gaps"],
             ~columns["values"]]
        )  # fmt: skip
        p_values = {check: float(chances[check].min()) for check in FALSE_ALARMS}
        return Drift(self._rows, self._unusual, p_values, self._gaps_by_category(columns, clearest))

    def _gaps_by_category(self, columns: pd.DataFrame, clearest: np.ndarray) -> pd.DataFrame:
        """A gap shows in each of a category's levels, but is said once, of the category."""
        lines, ranks = [columns], np.argsort(clearest).astype(float)
        shares = self._unseen / max(self._rows, 1)
        for one, at, unseen in zip(
            self._preparer.categories, self._first_levels, shares, strict=True
        ):
            levels = columns.index[at : at + len(one.levels)]
            columns.loc[levels, "gaps_now"] -= unseen
            if columns["gaps"].iloc[at]:
                own = columns.iloc[[at]].set_axis(pd.Index([one.column], name="column"))
                unmeasured = {
                    "shift": np.nan,
                    "spread": np.nan,
                    "values": False,
                    "relations": False,
                }
                lines.append(own.assign(unseen=unseen, **unmeasured))
                ranks = np.append(ranks, ranks[at] - 0.5)
                columns.loc[levels, "gaps"] = False
        return pd.concat(lines).iloc[np.argsort(ranks)]

    def _gap_chances(self) -> np.ndarray:
        baseline = self._baseline
        gaps, rows = self._gaps / baseline.copies, np.array(self._rows / baseline.copies)
        old_gaps, old_rows = baseline.gaps, np.array(baseline.gap_rows)
        more = excess_chance(gaps, rows, old_gaps + baseline.lone_levels, old_rows)
        return 2 * np.minimum(more, excess_chance(rows - gaps, rows, old_rows - old_gaps, old_rows))

"""How often the number of factors is right, beside parallel analysis, on planted questionnaires.

`python -m benchmarks.factor_count` prints the whole grid.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import product

import numpy as np
import pandas as pd

import dimred_core as dr
from benchmarks.harness import Measurement
from dimred_core.data.preparation import Preparation
from dimred_core.methods.factors.screening import screen
from dimred_core.methods.fitting import prepare_for

# Where each scale cuts a normal variable, and how far its items' difficulties spread.
SCALES = {
    "continuous": ((), 0.0),
    "5 steps": ((-1.5, -0.5, 0.5, 1.5), 0.3),
    "4 steps, skewed": ((-1.6, -0.9, 0.0), 0.5),
    "2 steps": ((0.0,), 0.8),
}
TARGET = 0.9
_LEAST_STRENGTH = 2.0


@dataclass(frozen=True)
class Design:
    factors: int
    items: int  # for each factor; or in all, with none
    correlation: float
    loading: float
    rows: int
    scale: str

    def table(self, rng: np.random.Generator, rows: int | None = None) -> np.ndarray:
        rows, count = rows or self.rows, max(self.factors, 1)
        traits = np.sqrt(1 - self.correlation) * rng.normal(size=(rows, count))
        traits += np.sqrt(self.correlation) * rng.normal(size=(rows, 1))
        loadings = (self.loading + rng.uniform(-0.05, 0.05, count * self.items)) * (
            self.factors > 0
        )
        values = traits.repeat(self.items, axis=1) * loadings
        values += rng.normal(size=values.shape) * np.sqrt(1 - loadings**2)
        cuts, spread = SCALES[self.scale]
        values += rng.uniform(-spread, spread, len(loadings))
        return np.searchsorted(cuts, values).astype(float) if cuts else values

    def rows_suffice(self) -> bool:
        """Whether the last factor is twice as strong as the least that any method could detect.

        That least is sqrt(columns / rows), in units of the noise (Baik, Ben Arous and Péché).
        """
        if self.factors < 2:
            return True
        matrix = np.corrcoef(self.table(np.random.default_rng(0), 20_000).T)
        eigenvalues = np.linalg.eigvalsh(matrix)[::-1]
        strength = eigenvalues[self.factors - 1] / eigenvalues[self.factors :].mean() - 1
        return bool(strength >= _LEAST_STRENGTH * np.sqrt(len(matrix) / self.rows))


def designs() -> Iterator[Design]:
    for loading, rows, scale in product((0.5, 0.65, 0.8), (150, 400, 1_500), SCALES):
        yield Design(0, 16, 0.0, loading, rows, scale)
        yield Design(1, 12, 0.0, loading, rows, scale)
        for (factors, items), correlation in product(((2, 6), (4, 4), (5, 6)), (0, 0.3, 0.5, 0.7)):
            yield Design(factors, items, correlation, loading, rows, scale)


def outcomes(tables_each: int, every: int = 1) -> pd.DataFrame:
    lines = []
    for number, design in list(enumerate(designs()))[::every]:
        rng, suffice = np.random.default_rng(number), design.rows_suffice()
        for _ in range(tables_each):
            found = screen(prepare_for("efa", dr.load(design.table(rng)), Preparation()))
            assert found.parallel is not None
            counts = {"ours": found.suggested_k, "parallel": found.parallel.count}
            lines.append(
                asdict(design)
                | {name: count == design.factors for name, count in counts.items()}
                | {"too many": (found.suggested_k or 0) > design.factors, "suffice": suffice}
            )
    return pd.DataFrame(lines)


def measure(quick: bool) -> Iterator[Measurement]:
    found = outcomes(1, every=3) if quick else outcomes(5)
    kinds = {
        "noise": found["factors"] == 0,
        "one factor": found["factors"] == 1,
        "several, with enough rows": (found["factors"] > 1) & found["suffice"],
    }
    for kind, chosen in kinds.items():
        ours, parallel = found.loc[chosen, ["ours", "parallel"]].mean()
        yield Measurement(
            f"Number of factors: {kind}",
            quality=f"right in {ours:.0%} of {chosen.sum():,}; parallel analysis {parallel:.0%}",
            quality_holds=ours >= TARGET,
        )


def report(found: pd.DataFrame) -> None:
    def show(lines: pd.DataFrame, by: str | list[str]) -> None:
        grouped = lines.groupby(by)[["ours", "parallel", "too many"]]
        print(grouped.mean().round(3).assign(tables=grouped.size()), end="\n\n")

    several = found[found["factors"] > 1]
    show(found[found["factors"] < 2], "factors")
    show(several, "suffice")
    for by in ("correlation", "loading", "rows", "scale"):
        show(several, ["suffice", by])


if __name__ == "__main__":
    report(outcomes(5))

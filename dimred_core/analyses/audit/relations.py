"""The table as a whole: where its gaps fall, how columns correlate, and how distances spread."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dimred_core.analyses.audit.checks import original_columns
from dimred_core.analyses.audit.redundancy import FEWEST_PAIRS, MOST_COLUMNS, correlations
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared, prepare
from dimred_core.data.sampling import sample_rows, shuffled_columns
from dimred_core.data.steps.decisions import INCOMPLETE_ROWS

_MOST_PATTERNS = 12
_MOST_GAPPY_COLUMNS = 30
_MOST_DRAWN = 60
_MOST_ROWS = 20_000
_ROWS_FOR_DISTANCES = 1_000


@dataclass(frozen=True, eq=False)
class Gaps:
    rows: int
    complete_rows: int
    share: float  # of all cells
    by_column: pd.Series  # missing shares, highest first, of the columns that have gaps
    patterns: np.ndarray  # the commonest, over the first of those columns; True is missing
    pattern_rows: np.ndarray


@stage
def describe_gaps(prepared: Prepared) -> Gaps:
    """Counted before any row is dropped, so that it shows what dropping costs."""
    if INCOMPLETE_ROWS in prepared.set_aside:
        prepared = prepare(prepared.table, replace(prepared.preparation, missing="pairwise"))
    columns, names = original_columns(prepared)
    gaps = np.isnan(columns)
    shares = gaps.mean(axis=1)
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    drawn, gappy = order[:_MOST_GAPPY_COLUMNS], gaps.any(axis=0)
    bits = 1 << np.arange(len(drawn))
    keys, counts = np.unique(bits @ gaps[drawn], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_PATTERNS]
    return Gaps(
        rows=len(gappy),
        complete_rows=int(np.count_nonzero(~gappy)),
        share=float(shares.mean()),
        by_column=pd.Series(shares[order], [names[at] for at in order]),
        patterns=keys[commonest, None] & bits > 0,
        pattern_rows=counts[commonest],
    )


@dataclass(frozen=True, eq=False)
class ColumnRelations:
    drawn: pd.DataFrame  # the most correlated columns, with like ones side by side
    columns: pd.DataFrame  # for each: "closest", "correlation" and "inflation" (NaN if unknown)
    rows: int | None
    by_chance: float  # the strongest that unrelated columns would show


@stage
def correlate(prepared: Prepared) -> ColumnRelations:
    names, rows = np.array(prepared.columns[:MOST_COLUMNS], object), prepared.observations
    if prepared.matrix:
        matrix = np.nan_to_num(prepared.values[:MOST_COLUMNS, :MOST_COLUMNS])
    else:
        columns = prepared.values[:: -(-len(prepared.rows) // _MOST_ROWS), :MOST_COLUMNS].T
        matrix, rows = correlations(columns), columns.shape[1]
    sources = pd.factorize(pd.Index(prepared.preparer.sources[:MOST_COLUMNS]))[0]
    strength = np.where(sources == sources[:, None], -1, np.abs(matrix))
    closest, every = strength.argmax(axis=1), np.arange(len(names))
    inflation = np.full(len(names), np.nan)
    if rows is None or rows > len(names) + 1:
        # One level of each categorical input follows from its others, so it is left out.
        free = (np.bincount(sources)[sources] == 1) | (np.diff(sources, prepend=-1) == 0)
        spread, axes = np.linalg.eigh(matrix[np.ix_(free, free)])
        inflation[free] = axes**2 @ (1 / np.maximum(spread, 1e-14))
        inflation[inflation > 1e8] = np.inf
    drawn = np.sort(np.argsort(-strength.max(axis=1), kind="stable")[:_MOST_DRAWN])
    drawn = drawn[_clustered(matrix[np.ix_(drawn, drawn)])]
    about = {
        "closest": names[closest],
        "correlation": matrix[every, closest],
        "inflation": inflation,
    }
    chance = 1 - (500 * len(names) ** 2) ** (-2 / max(rows - 2, 1)) if rows else 0
    chance = 1 if rows and rows < FEWEST_PAIRS else chance
    return ColumnRelations(
        pd.DataFrame(matrix[np.ix_(drawn, drawn)], names[drawn], names[drawn]),
        pd.DataFrame(about, index=pd.Index(names, name="column")),
        rows,
        float(np.sqrt(chance)),
    )


def _clustered(matrix: np.ndarray) -> np.ndarray:
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(matrix) < 3:
        return np.arange(len(matrix))
    apart = 1 - np.minimum(np.abs(matrix), 1)[np.triu_indices(len(matrix), 1)]
    return leaves_list(linkage(apart, "average", optimal_ordering=True))


@dataclass(frozen=True, eq=False)
class Concentration:
    """Distances are in units of the median distance between two rows."""

    rows: int
    nearest: float  # the median distance to a row's nearest neighbour
    nearest_shuffled: float  # the same with each column shuffled on its own
    centers: np.ndarray
    pair_shares: np.ndarray
    nearest_shares: np.ndarray


@stage
def measure_concentration(prepared: Prepared) -> Concentration:
    sample = prepared.values[sample_rows(len(prepared.rows), _ROWS_FOR_DISTANCES, 0)]
    sample = np.nan_to_num(sample - np.nanmean(sample, axis=0))
    pairs, nearest = _relative_distances(sample)
    shuffled = shuffled_columns(sample, prepared.preparer.sources, np.random.default_rng(0))
    edges = np.linspace(0, 2.5, 51)
    shares = [np.histogram(np.minimum(x, 2.5), edges)[0] / len(x) for x in (pairs, nearest)]
    return Concentration(
        len(sample),
        float(np.median(nearest)),
        float(np.median(_relative_distances(shuffled)[1])),
        (edges[1:] + edges[:-1]) / 2,
        *shares,
    )


def _relative_distances(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    products = rows @ rows.T
    lengths = np.diag(products)
    distances = np.sqrt(np.maximum(lengths + lengths[:, None] - 2 * products, 0))
    distances /= np.median(distances[np.triu_indices(len(rows), 1)]) or distances.max() or 1
    np.fill_diagonal(distances, np.inf)
    return distances[np.triu_indices(len(rows), 1)], distances.min(axis=1)

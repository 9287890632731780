"""Horn's parallel analysis: the eigenvalues that unrelated columns would give by chance."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dimred_core import work
from dimred_core.data.sampling import sample_rows
from dimred_core.stored import stored

MOST_DRAWS = 100
FEWEST_DRAWS = 6  # Only very large tables get so few, and their eigenvalues barely vary.
MARGIN = 0.03  # However many rows there are, a component must beat chance by more than a hair.
_BATCHES = 2
_OPERATIONS = 2e10  # the arithmetic that all of the draws may cost
_SAMPLE_CELLS = 1_000_000
_FEW_ROWS = 300


@stored("parallel-analysis")
@dataclass(frozen=True, eq=False)
class ParallelAnalysis:
    observed: np.ndarray
    chance: np.ndarray  # the mean of the draws, at each rank
    threshold: np.ndarray  # what an eigenvalue must exceed
    count: int  # how many do, before the first that does not
    draws: int


def compare_with_chance(observed: np.ndarray, spectra: np.ndarray) -> ParallelAnalysis:
    """Count the leading eigenvalues that stand clear of the draws (draws by ranks).

    The usual 95th percentile finds something in one table of noise in twenty. Here the bar is the
    highest draw, or three deviations above the mean (more if draws are few), or `MARGIN` above it.
    """
    ranks, draws = min(len(observed), spectra.shape[1]), len(spectra)
    observed, spectra = observed[:ranks], spectra[:, :ranks]
    chance = spectra.mean(axis=0)
    allowance = np.maximum((2.8 + 20 / draws) * spectra.std(axis=0, ddof=1), MARGIN * abs(chance))
    threshold = np.maximum(spectra.max(axis=0) + 1e-5, chance + allowance)
    count = int(np.cumprod(observed > threshold).sum())
    return ParallelAnalysis(observed, chance, threshold, count, draws)


def shuffled_spectra(
    values: np.ndarray,
    sources: np.ndarray | None = None,
    seed: int = 0,
    observed: np.ndarray | None = None,
) -> np.ndarray:
    """Spectra of the table with each column shuffled, which keeps its skew, ties and outliers.

    NaN is a gap, as in pairwise correlations. Columns with the same number in `sources` (from 0)
    are shuffled together, and must be uncorrelated with each other. Given the `observed`
    eigenvalues, it stops after a few draws if more could not plausibly change the count.
    """
    rows, columns = values.shape
    sample = _sample_size(rows, columns)
    if sample < rows:
        values = values[sample_rows(rows, sample, seed)]
    return _draw(_unit_columns(values), rows, sources, seed, observed)


def normal_spectra(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    """Spectra of independent normal columns, for when only a correlation matrix is known."""
    noise = np.random.default_rng(seed).normal(size=(_sample_size(rows, columns), columns))
    return _draw(_unit_columns(noise), rows, None, seed)


def descending_eigenvalues(matrix: np.ndarray) -> np.ndarray:
    return np.linalg.eigvalsh(matrix)[::-1]


def _sample_size(rows: int, columns: int) -> int:
    return min(rows, max(_SAMPLE_CELLS // columns, 8 * columns))


def _unit_columns(values: np.ndarray) -> np.ndarray:
    """The columns transposed, and scaled so that the product of two is their correlation."""
    present = ~np.isnan(values)
    counts = np.maximum(present.sum(axis=0), 1)
    centered = np.where(present, values - np.nansum(values, axis=0) / counts, 0.0)
    lengths = np.linalg.norm(centered, axis=0) * np.sqrt(counts / len(values))
    return np.ascontiguousarray((centered / np.where(lengths, lengths, 1)).T, dtype=np.float32)


def _draw(
    columns: np.ndarray,
    rows: int,
    sources: np.ndarray | None,
    seed: int,
    observed: np.ndarray | None = None,
) -> np.ndarray:
    sources = np.arange(len(columns)) if sources is None else sources
    if observed is not None:
        few = _batch((seed, _BATCHES), FEWEST_DRAWS, columns, rows, sources)
        if _is_beyond_doubt(observed, few):
            return few
    side = min(columns.shape)
    cost = columns.size * (side + 100) + 12 * side**3
    draws = int(np.clip(_OPERATIONS / cost, FEWEST_DRAWS, MOST_DRAWS)) // _BATCHES
    seeds = [(seed, batch) for batch in range(_BATCHES)]
    shared = (draws, columns, rows, sources)
    return np.concatenate(work.fan_out(_batch, seeds, *shared, text="Shuffling the columns"))


def _is_beyond_doubt(observed: np.ndarray, spectra: np.ndarray) -> bool:
    """Whether some eigenvalues are twice the bar, and the next is below average for chance."""
    found = compare_with_chance(observed, spectra)
    count = found.count
    return bool(
        0 < count < len(found.observed)
        and (found.observed[:count] > 2 * found.threshold[:count]).all()
        and found.observed[count] < found.chance[count]
    )


def _batch(
    seed: tuple[int, int],
    draws: int,
    columns: np.ndarray,
    rows: int,
    sources: np.ndarray,
) -> np.ndarray:
    rng, (width, length), spectra = np.random.default_rng(seed), columns.shape, []
    for draw in range(draws):
        work.progress(draw / draws, "Shuffling the columns")
        # Turning each shuffled column by a random step is as good as a new shuffle, and is a
        # plain copy. Short columns have too few turns for that.
        if draw == 0 or length < _FEW_ROWS:
            orders = rng.permuted(np.tile(np.arange(length), (sources.max() + 1, 1)), axis=1)
            shuffled = np.take_along_axis(columns, orders[sources], axis=1)
            turns = sliding_window_view(np.tile(shuffled, 2), length, axis=1)
        steps = rng.integers(length, size=sources.max() + 1)[sources]
        spectra.append(_spectrum(turns[np.arange(width), steps], rows))
    return np.array(spectra)


def _spectrum(columns: np.ndarray, rows: int) -> np.ndarray:
    width, length = columns.shape
    if length < width:
        return descending_eigenvalues(columns.T @ columns).astype(float)
    # A chance correlation has variance 1 / (n - 1) whatever the distributions, so a sample of the
    # rows can stand in for them all.
    correlations = (columns @ columns.T).astype(float) * np.sqrt((length - 1) / (rows - 1))
    np.fill_diagonal(correlations, 1)
    return descending_eigenvalues(correlations)

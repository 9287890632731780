"""Horn's parallel analysis: the eigenvalues that unrelated columns would give by chance."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dimred_core import work
from dimred_core.data.sampling import sample_rows
from dimred_core.data.weighted_rows import WeightedRows
from dimred_core.data.weights import Weights
from dimred_core.stored import stored

MOST_DRAWS = 100
FEWEST_DRAWS = 6  # Only very large tables get so few, and their eigenvalues barely vary.
MARGIN = 0.03  # However many rows there are, a component must beat chance by more than a hair.
_BATCHES = 2
_OPERATIONS = 2e10  # the arithmetic that all of the draws may cost
_SAMPLE_CELLS = 1_000_000
_FEW_ROWS = 300
_MINIATURE = 500  # rows or columns, whichever are fewer, that stand in for over twice as many
_SPIKES, _SPIKE_STEPS = 24, 3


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
    weights: Weights | None = None,
) -> np.ndarray:
    """Spectra of the table with each column shuffled, which keeps its skew, ties and outliers.

    NaN is a gap, as in pairwise correlations. Columns with the same number in `sources` (from 0)
    are shuffled together, and must be uncorrelated with each other. Given the `observed`
    eigenvalues, it stops after a few draws if more could not plausibly change the count.

    A survey weight may depend on its row's answers, so there each cell stays beside its weight,
    and its sign is tossed.
    """
    whole = WeightedRows(values, weights)
    sample = whole.sample(_sample_size(whole.observations, values.shape[1]), seed)
    columns = _Columns.of(sample, whole.size, sources)
    if min(columns.unit.shape) > 2 * _MINIATURE:
        return _draw_large(columns, _miniature(sample, whole.size, columns.sources, seed), seed)
    return _draw(columns, seed, observed)


def normal_spectra(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    """Spectra of independent normal columns, for when only a correlation matrix is known."""
    noise = np.random.default_rng(seed).normal(size=(_sample_size(rows, columns), columns))
    return _draw(_Columns.of(WeightedRows(noise), rows, None), seed)


def tossed_spectra(toss: Callable[..., np.ndarray], draws: int, *shared: Any) -> np.ndarray:
    """The spectra that `toss(rng, *shared)` gives, draws by ranks. It must be importable."""
    batches = list(enumerate(map(len, np.array_split(np.arange(draws), _BATCHES))))
    return np.concatenate(work.fan_out(_tosses, batches, toss, *shared, text="Tossing signs"))


def _tosses(batch: tuple[int, int], toss: Callable[..., np.ndarray], *shared: Any) -> np.ndarray:
    (seed, draws), spectra = batch, []
    rng = np.random.default_rng(seed)
    for draw in range(draws):
        work.progress(draw / draws, "Tossing signs")
        spectra.append(toss(rng, *shared))
    return np.array(spectra)


def descending_eigenvalues(matrix: np.ndarray) -> np.ndarray:
    return np.linalg.eigvalsh(matrix)[::-1]


def _sample_size(rows: int, columns: int) -> int:
    return min(rows, max(_SAMPLE_CELLS // columns, 8 * columns))


@dataclass(frozen=True, eq=False)
class _Columns:
    unit: np.ndarray  # transposed, and scaled so that the product of two is their correlation
    sources: np.ndarray
    roots: np.ndarray | None  # of each row's share of the survey weights
    # A chance correlation has variance 1 / (n - 1) whatever the distributions, so a sample of the
    # rows can stand in for them all, once its correlations are shrunk by this.
    shrinkage: float

    @classmethod
    def of(cls, sample: WeightedRows, size: float, sources: np.ndarray | None) -> "_Columns":
        values, cases = sample.values, sample.cases
        shares = np.full(len(values), 1 / len(values)) if cases is None else cases / cases.sum()
        gaps, present = np.isnan(values), np.ones(values.shape[1])
        if has_gaps := gaps.any():
            values, present = np.where(gaps, 0.0, values), np.maximum(shares @ ~gaps, 1e-300)
        centered = values - values[0]
        centered -= (shares @ values / present - values[0]) if has_gaps else shares @ centered
        centered[gaps] = 0.0
        roots = None if cases is None else np.sqrt(shares)
        if roots is not None:
            centered *= roots[:, None]
        lengths = np.sqrt(np.einsum("ij,ij->j", centered, centered) * present)
        centered /= np.where(lengths, lengths, 1)
        return cls(
            np.ascontiguousarray(centered.T, dtype=np.float32),
            np.arange(values.shape[1]) if sources is None else sources,
            None if roots is None else roots.astype(np.float32),
            float(np.sqrt((sample.size - 1) / (size - 1))),
        )


def _draw(columns: _Columns, seed: int, observed: np.ndarray | None = None) -> np.ndarray:
    if observed is not None:
        few = _batch((seed, _BATCHES), FEWEST_DRAWS, columns)
        if _is_beyond_doubt(observed, few):
            return few
    side = min(columns.unit.shape)
    cost = columns.unit.size * (side + 100) + 12 * side**3
    draws = int(np.clip(_OPERATIONS / cost, FEWEST_DRAWS, MOST_DRAWS)) // _BATCHES
    seeds = [(seed, batch) for batch in range(_BATCHES)]
    return np.concatenate(work.fan_out(_batch, seeds, draws, columns, text="Shuffling the columns"))


def _miniature(sample: WeightedRows, size: float, sources: np.ndarray, seed: int) -> _Columns:
    rows, width = sample.values.shape
    share = _MINIATURE / min(rows, width)
    kept, some = (sample_rows(count, round(share * count), seed) for count in (width, rows))
    small = WeightedRows(sample.values[np.ix_(some, kept)], sample.weights and sample.weights[some])
    own_sources = np.unique(sources[kept], return_inverse=True)[1]
    return _Columns.of(small, small.size * size / sample.size, own_sources)


def _draw_large(columns: _Columns, miniature: _Columns, seed: int) -> np.ndarray:
    """The spread of chance eigenvalues depends on a table's proportions, and hardly on its size.

    Only a few, where far-out cells meet in one row, can grow with it. Those are found at full size.
    """
    small = _batch((seed, 0), FEWEST_DRAWS, miniature).mean(axis=0)
    ranks = min(columns.unit.shape)
    places = (np.arange(ranks) + 0.5) * len(small) / ranks - 0.5
    bulk = np.interp(places, np.arange(len(small)), small)
    spectra = np.tile(bulk * len(columns.unit) / bulk.sum(), (FEWEST_DRAWS, 1))
    seeds, each = [(seed, batch) for batch in range(_BATCHES)], FEWEST_DRAWS // _BATCHES
    spikes = work.fan_out(_batch, seeds, each, columns, _spikes, text="Shuffling the columns")
    spectra[:, :_SPIKES] = np.maximum(spectra[:, :_SPIKES], np.concatenate(spikes))
    return spectra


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
    columns: _Columns,
    measure: Callable[[np.ndarray, float], np.ndarray] | None = None,
) -> np.ndarray:
    rng, spectra = np.random.default_rng(seed), []
    tables = _shuffled(columns, rng) if columns.roots is None else _tossed(columns, rng)
    for draw in range(draws):
        work.progress(draw / draws, "Shuffling the columns")
        spectra.append((measure or _spectrum)(next(tables), columns.shrinkage))
    return np.array(spectra)


def _shuffled(columns: _Columns, rng: np.random.Generator) -> Iterator[np.ndarray]:
    (width, length), sources = columns.unit.shape, columns.sources
    for draw in itertools.count():
        # Turning each shuffled column by a random step is as good as a new shuffle, and is a
        # plain copy. Short columns have too few turns for that.
        if draw == 0 or length < _FEW_ROWS:
            shuffled = _permuted(columns.unit, sources, rng)
            turns = sliding_window_view(np.tile(shuffled, 2), length, axis=1)
        steps = rng.integers(length, size=sources.max() + 1)[sources]
        yield turns[np.arange(width), steps]


def _permuted(columns: np.ndarray, sources: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if np.array_equal(sources, np.arange(len(columns))):  # the same, with no array of positions
        return rng.permuted(columns, axis=1)
    orders = rng.permuted(np.tile(np.arange(columns.shape[1]), (sources.max() + 1, 1)), axis=1)
    return np.take_along_axis(columns, orders[sources], axis=1)


def _tossed(columns: _Columns, rng: np.random.Generator) -> Iterator[np.ndarray]:
    unit, sources, roots = columns.unit, columns.sources, columns.roots
    assert roots is not None
    squares = np.vecdot(unit, unit)
    while True:
        signs = 2 * rng.integers(2, size=(sources.max() + 1, len(roots)), dtype=np.int8) - 1
        tossed = unit * signs[sources]
        tossed -= np.outer(tossed @ roots, roots)  # Centred again, as the real columns are.
        yield tossed * np.sqrt(squares / np.maximum(np.vecdot(tossed, tossed), 1e-30))[:, None]


def _spectrum(columns: np.ndarray, shrinkage: float) -> np.ndarray:
    width, length = columns.shape
    if length < width:
        return descending_eigenvalues(columns.T @ columns).astype(float)
    correlations = (columns @ columns.T).astype(float) * shrinkage
    np.fill_diagonal(correlations, 1)
    return descending_eigenvalues(correlations)


def _spikes(columns: np.ndarray, shrinkage: float) -> np.ndarray:
    """The first eigenvalues by subspace iteration: right where they stand apart, and else low."""
    block = columns[:, np.argsort(-np.einsum("ij,ij->j", columns, columns))[:_SPIKES]]
    for _ in range(_SPIKE_STEPS):
        images = np.linalg.qr(block).Q.T @ columns
        block = columns @ images.T
    return 1 + (descending_eigenvalues(images @ images.T) - 1) * shrinkage

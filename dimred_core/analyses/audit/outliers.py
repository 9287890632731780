"""Rows that stand out, by robust distance, and the columns responsible."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from dimred_core.analyses.audit.entry_errors import EntryError, entry_error, wild_cells
from dimred_core.analyses.audit.symmetry import Symmetry
from dimred_core.data.sampling import sample_rows
from dimred_core.data.steps.column_arrays import over_blocks
from dimred_core.work import progress

_FEWEST_ROWS = 20
_ROWS_TO_FIT, _CELLS_TO_FIT = 20_000, 4_000_000
_ROWS_FOR_A_COLUMN = 6  # are fitted however wide the table, so that its covariances stay steady
_MOST_CORRELATED = 1_000  # beyond this many columns, each is judged on its own
_ROWS_AT_ONCE = 4_096
_MOST_LISTED = 200
_FAR = 2.8  # about one cell in 200
_CLIP = 4.0  # one wild cell must not make the rest of its row look wrong

Kind = Literal["error", "extreme", "odd", "ordinary"]


@dataclass(frozen=True)
class Outlier:
    row: int
    distance: float  # 1 is a typical row
    kind: Kind  # one wild cell; many columns high or low together; or an unusual mixture
    columns: tuple[str, ...]  # those most responsible


@dataclass(frozen=True, eq=False)
class Outliers:
    ranked: tuple[Outlier, ...] = ()  # the farthest rows, and all that are not ordinary
    errors: tuple[EntryError, ...] = ()
    extreme: int = 0
    odd: int = 0
    extreme_columns: tuple[str, ...] = ()
    checked: bool = False


def find_outliers(columns: np.ndarray, names: tuple[str, ...], rows: np.ndarray) -> Outliers:
    """`columns` is the table transposed, in original units, with gaps as NaN."""
    width, count = columns.shape
    if count < _FEWEST_ROWS or not width:
        return Outliers()
    enough = max(_CELLS_TO_FIT // width, _ROWS_FOR_A_COLUMN * width)
    some = sample_rows(count, min(enough, _ROWS_TO_FIT), 0)

    def score(block: np.ndarray, into: np.ndarray) -> list[Symmetry]:
        progress(0, "Looking for outliers")
        fitted = [Symmetry.of(column[some]) for column in block]
        into[:] = [scale.scores(column) for scale, column in zip(fitted, block, strict=True)]
        return fitted

    scores = np.empty(columns.shape, np.float32)
    scales = [scale for fitted in over_blocks(score, columns, scores) for scale in fitted]
    squares, leading, surprises = _distances(scores, some)
    errors = [
        entry_error(columns[at], wild, position, scale, names[at], int(rows[position]))
        for at, scale in enumerate(scales)
        for wild in [wild_cells(columns[at], scale, scores[at], surprises[at], width)]
        for position in wild
    ]

    kinds = _kinds(scores, squares, leading)
    kinds[rows.searchsorted([error.row for error in errors])] = "error"
    order = np.lexsort((-squares, kinds == "ordinary", kinds != "error"))
    listed = order[: np.clip(np.count_nonzero(kinds != "ordinary"), 20, _MOST_LISTED)]
    typical = max(float(np.median(squares)), 1e-12)
    ranked = tuple(
        Outlier(
            int(rows[at]),
            float(np.sqrt(squares[at] / typical)),
            kinds[at].item(),
            _responsible((scores if kinds[at] == "extreme" else surprises)[:, at], names),
        )
        for at in listed
    )
    extreme = kinds == "extreme"
    shared = _responsible(np.abs(scores[:, extreme]).sum(axis=1), names) if extreme.any() else ()
    odd = int(np.count_nonzero(kinds == "odd"))
    return Outliers(ranked, tuple(errors), int(extreme.sum()), odd, shared, checked=True)


def _kinds(scores: np.ndarray, squares: np.ndarray, leading: np.ndarray) -> np.ndarray:
    width, count = scores.shape
    kinds = np.full(count, "ordinary", "U8")
    if len(leading):
        along = np.sum(leading**2, axis=0)
        many_far = sum(np.abs(column) > _FAR for column in scores) >= max(3, width / 20)
        lenient, strict = (_chi_square(len(leading), chance) for chance in (0.05, 0.2 / count))
        kinds[along > np.where(many_far, lenient, strict)] = "extreme"
    kinds[_beyond(squares, 0.002 / count) & (squares > _chi_square(width, 0.002 / count))] = "odd"
    return kinds


def _distances(scores: np.ndarray, some: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Squared distances, scores on strong components, and each cell's surprise given its row."""
    width = len(scores)
    if width > _MOST_CORRELATED:
        return np.einsum("ij,ij->j", scores, scores), scores[:0], scores
    sample = scores.take(some, axis=1)
    np.clip(sample, -_CLIP, _CLIP, out=sample)
    ridge, squares = 0.02 + width / len(some), np.einsum("ij,ij->j", sample, sample)
    core = squares <= np.quantile(squares, 0.75)
    for last in (False, False, True):  # concentration steps, then all rows that are not far out
        kept = sample.compress(core, axis=1)
        kept -= (center := kept.mean(axis=1, keepdims=True))
        covariance = (kept @ kept.T).astype(float) / (kept.shape[1] - 1)
        # A column that is mostly one value has little variance, which must not magnify the rest.
        np.fill_diagonal(covariance, np.maximum(np.diag(covariance), 0.7) + ridge)
        if not last:
            centered = sample - center
            pulls = np.linalg.inv(covariance).astype(np.float32) @ centered
            core = ~_beyond(np.einsum("ij,ij->j", centered, pulls), 0.001)
    spread, axes = np.linalg.eigh(covariance)
    whiten = (axes / np.sqrt(spread)).T.astype(np.float32)
    precision = whiten.T @ whiten
    own = np.diag(precision)[:, None]
    strong = whiten[spread > ridge + 2 * (1 + np.sqrt(width / len(some))) ** 2]
    squares, leading = np.empty(scores.shape[1]), np.empty((len(strong), scores.shape[1]))
    surprises = np.empty_like(scores)
    for start in range(0, len(squares), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        centered = scores[:, part] - center
        tamed = np.clip(centered, -_CLIP, _CLIP)
        pulls, excess = precision @ tamed, centered - tamed
        squares[part] = np.einsum("ij,ij->j", centered + excess, pulls)
        wild = np.flatnonzero(excess.any(axis=0))
        squares[start + wild] += np.sum((whiten @ excess[:, wild]) ** 2, axis=0)
        leading[:, part], surprises[:, part] = strong @ tamed, (pulls + own * excess) / np.sqrt(own)
    return squares, leading, surprises


def _beyond(squares: np.ndarray, chance: float) -> np.ndarray:
    """Cube roots of squared distances are near normal. Their own spread allows for the data's."""
    roots = np.cbrt(squares)
    lower, middle, upper = np.quantile(roots, [0.25, 0.5, 0.75])
    spread = max((upper - lower) / 1.349, middle / 20) * (1 + 3 / np.sqrt(len(roots)))
    return roots > middle + 1.25 * spread * NormalDist().inv_cdf(1 - chance)


def _chi_square(freedom: int, chance: float) -> float:
    """Wilson and Hilferty's approximation to an upper quantile."""
    part = 2 / (9 * freedom)
    return freedom * (1 - part + NormalDist().inv_cdf(1 - chance) * part**0.5) ** 3


def _responsible(scores: np.ndarray, names: tuple[str, ...]) -> tuple[str, ...]:
    sizes = np.abs(scores)
    return tuple(names[at] for at in np.argsort(-sizes)[:3] if sizes[at] >= sizes.max() / 2)

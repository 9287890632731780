"""Whether a correlation matrix can have factors at all."""

from dataclasses import dataclass

import numpy as np

from dimred_core.errors import DimredError
from dimred_core.methods.factors.fit_statistics import ChiSquare, bartlett_size, chi_square
from dimred_core.notes import listing
from dimred_core.stored import stored

SINGULAR = 1e-5  # an eigenvalue that a total, even a rounded one, falls below


@stored("adequacy")
@dataclass(frozen=True, eq=False)
class Adequacy:
    kmo: float
    item_kmo: np.ndarray
    bartlett: ChiSquare | None  # None without a sample size


def adequacy_of(matrix: np.ndarray, observations: int | None) -> Adequacy:
    """Kaiser, Meyer and Olkin's measure, and Bartlett's test that nothing is correlated."""
    precision, count = np.linalg.inv(matrix), len(matrix)
    partial = precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    apart = ~np.eye(count, dtype=bool)
    # The smallest float gives wholly unrelated columns 0.5, the limit that they tend to.
    plain, unique = (
        np.sum(cells**2, axis=0, where=apart) + np.finfo(float).tiny for cells in (matrix, partial)
    )
    bartlett = None
    if observations is not None:
        statistic = -np.linalg.slogdet(matrix).logabsdet * bartlett_size(observations, count, 0)
        bartlett = chi_square(statistic, count * (count - 1) // 2)
    return Adequacy(float(plain.sum() / (plain + unique).sum()), plain / (plain + unique), bartlett)


def is_clear_of_singular(matrix: np.ndarray) -> bool:
    """Whether every eigenvalue is above `SINGULAR`, at a tenth of the cost of finding them."""
    try:
        return bool(np.isfinite(np.linalg.cholesky(matrix - SINGULAR * np.eye(len(matrix)))).all())
    except np.linalg.LinAlgError:
        return False


def refuse_singular(matrix: np.ndarray, columns: tuple[str, ...]) -> None:
    """Name the columns that the others determine, such as a total or a copy."""
    if is_clear_of_singular(matrix):
        return
    defined = np.flatnonzero(np.isfinite(matrix).sum(axis=0) > 1)
    eigenvalues, vectors = np.linalg.eigh(matrix[np.ix_(defined, defined)])
    relations = vectors[:, np.abs(eigenvalues) <= SINGULAR]
    if not relations.size:
        return
    names = np.array(columns)[defined]
    involved = np.linalg.norm(relations, axis=1) > 0.01
    culprits = []
    for _ in range(relations.shape[1]):
        # A total weighs more in its relation than any part. Of two copies, the later is named.
        weights = np.linalg.norm(relations, axis=1)
        culprit = int(np.flatnonzero(weights > 0.999 * weights.max())[-1])
        direction = relations[culprit] / weights[culprit]
        relations = relations - np.outer(relations @ direction, direction)
        culprits.append(culprit)
    involved[culprits] = False
    named = listing(names[sorted(culprits)], most=12)
    raise DimredError(
        f"The correlation matrix is singular: {named} can be computed from "
        f"{listing(names[involved], most=10)}, as a total or a copy can. Leave out {named}."
    )

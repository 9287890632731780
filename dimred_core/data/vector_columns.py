"""Columns that are the axes of one space: principal components, or an embedding.

Their spreads say how much each matters. Standardising would make the last as loud as the first.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from dimred_core.data.table import Table

_COMPONENTS = re.compile(r"(?i)(?:^|[\W_])(pca?|principal[\W_]*component|svd|lsi|harmony)[\W_]*$")
_EMBEDDINGS = re.compile(
    r"(?i)(?:^|[\W_])(emb|embed|embeddings?|vec|vectors?|latent|scvi|umap|t-?sne|dim)[\W_]*$"
)
_MOST_OF_THE_INPUTS = 0.8
_FEWEST_UNNAMED = 5
_FEWEST_OF_ONE_LENGTH = 16
_LOUDEST_AXIS = 20  # times the median's deviation. Beyond it, the columns have units of their own.


def named_axes(table: Table, numbers: Sequence[str]) -> list[str]:
    """The run of columns such as PC1, PC2 or emb_0, emb_1, if it is most of the inputs."""
    expanded = {
        f"{x.subject}_" for x in table.notes if x.code in ("vectors-expanded", "stored-axes")
    }
    runs: dict[str, list[str]] = defaultdict(list)
    for name in numbers:
        if (stem := _stem(name)) != name:
            runs[stem].append(name)
    stem, run = max(runs.items(), key=lambda item: len(item[1]), default=("", []))
    is_named = stem in expanded or _COMPONENTS.search(stem) or _EMBEDDINGS.search(stem)
    return run if is_named and len(run) >= max(2, _MOST_OF_THE_INPUTS * len(numbers)) else []


def are_named_as_components(names: Sequence[str]) -> bool:
    return bool(_COMPONENTS.search(_stem(names[0])))


def could_be_axes(names: Sequence[str], cells: np.ndarray) -> bool:
    """Named columns may still be a survey's items PC1 to PC4, or a vector of ages and incomes."""
    cells = cells[~np.isnan(cells).any(axis=1)]
    if len(cells) < 2 or (cells.min(axis=0) < 0).mean() < 0.25:
        return False
    spreads = cells.std(axis=0)
    is_even = spreads.max() <= _LOUDEST_AXIS * np.median(spreads)
    return bool(is_even or are_named_as_components(names))


def have_one_length(cells: np.ndarray) -> bool:
    """As sentence models give their vectors, whatever the columns are called."""
    if cells.shape[1] < _FEWEST_OF_ONE_LENGTH or not (cells < 0).any():
        return False
    return bool(np.allclose(np.linalg.norm(cells, axis=1), 1, atol=0.01))


def are_principal_scores(cells: np.ndarray) -> bool:
    """Of every row: centred, in order of spread, and far less correlated than chance would be."""
    if cells.shape[1] < _FEWEST_UNNAMED or len(cells) <= cells.shape[1]:
        return False
    spreads, by_chance = cells.std(axis=0), 1 / np.sqrt(len(cells))
    if not (spreads[0] > 1.1 * spreads[-1] > 0 and (np.diff(spreads) <= 1e-3 * spreads[1:]).all()):
        return False
    is_centred = (np.abs(cells.mean(axis=0)) < 0.1 * by_chance * spreads).all()
    apart = np.abs(np.corrcoef(cells.T) - np.eye(len(spreads))).max() < 0.1 * by_chance
    return bool(is_centred and apart)


def _stem(name: str) -> str:
    return name.rstrip("0123456789")

"""The genes behind a table of cells, and the way from them to its components."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.errors import DimredError
from dimred_core.notes import counted, listing
from dimred_core.stored import stored

_MOST_ABSENT = 0.2  # of the model's genes
_MOST_CELLS = 2 / 3
_VALUES_AT_ONCE = 2**22


@stored("gene-axes")
@dataclass(frozen=True, eq=False)
class GeneAxes:
    """From log expression to principal components."""

    genes: tuple[str, ...]
    ceilings: np.ndarray  # A gene is cut off here, so that a few cells cannot make a component.
    weights: np.ndarray  # genes by components, with each gene's deviation divided out
    offsets: np.ndarray

    def scores(self, values: Any) -> np.ndarray:
        """Of a CSR array that has these genes."""
        return capped(values, self.ceilings) @ self.weights - self.offsets

    def of_other_cells(self, expression: "Expression") -> tuple[np.ndarray, list[str]]:
        """Their scores, and the genes that they lack, which count as not expressed."""
        found = pd.Index(expression.genes).get_indexer(pd.Index(self.genes))
        absent = [gene for gene, at in zip(self.genes, found, strict=True) if at < 0]
        if len(absent) > _MOST_ABSENT * len(found):
            raise DimredError(
                f"The new cells lack {len(absent):,} of the model's {counted(len(found), 'gene')}, "
                f"such as {listing(absent[:3])}. Give a file with all genes, named in the same way."
            )
        has = found >= 0
        shared = replace(self, ceilings=self.ceilings[has], weights=self.weights[has])
        return shared.scores(expression.values[:, found[has]]), absent


@stored("expression")
@dataclass(frozen=True, eq=False)
class Expression:
    values: Any  # CSR, cells by genes: the log of each cell's counts, brought to one total
    genes: tuple[str, ...]
    axes: GeneAxes | None = None  # if the table's components were worked out from these
    stored_basis: str = (
        ""  # if they came with the file: a digest of their weights, where it has them
    )

    def take(self, positions: np.ndarray) -> "Expression":
        return replace(self, values=self.values[positions])

    def as_markers(self) -> "Expression":
        """That a cell has a gene which most have says little, so what is above its mean counts."""
        values, (rows, width) = self.values.copy(), self.values.shape
        is_common = np.bincount(values.indices, minlength=width) > _MOST_CELLS * rows
        floors = np.where(is_common, values.sum(axis=0) / rows, 0).astype(values.dtype)
        values.data = np.maximum(values.data - floors[values.indices], 0)
        values.eliminate_zeros()
        pairs = zip(self.genes, is_common, strict=True)
        return Expression(values, tuple(f"high {x}" if common else x for x, common in pairs))


def capped(values: Any, ceilings: np.ndarray) -> Any:
    data = np.minimum(values.data, ceilings.astype(values.dtype)[values.indices])
    return type(values)((data, values.indices, values.indptr), shape=values.shape)


def spans(values: Any) -> Iterator[slice]:
    """The stored values of a sparse array, a part at a time, so that no copy is of them all."""
    return (slice(at, at + _VALUES_AT_ONCE) for at in range(0, values.nnz, _VALUES_AT_ONCE))

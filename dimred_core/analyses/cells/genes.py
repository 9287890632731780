"""The genes that each component follows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dimred_core.data.prepared import Prepared
from dimred_core.notes import Finding, listing, percent

_MOST_NAMED = 4
_CLEAR = 0.5  # of a component's strongest correlation


def gene_loadings(prepared: Prepared, scores: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """The correlation of each gene's log expression with each component."""
    genes = prepared.table.expression.take(prepared.rows)
    logs, centered = genes.values.astype(float), scores - scores.mean(axis=0)
    squares = logs.power(2).sum(axis=0) - logs.sum(axis=0) ** 2 / len(scores)
    lengths = np.outer(np.sqrt(np.maximum(squares, 0)), np.linalg.norm(centered, axis=0))
    found = logs.T @ centered / np.where(lengths > 1e-6, lengths, np.inf)
    return pd.DataFrame(found, pd.Index(genes.genes, name="gene"), list(names))


def gene_ends(loadings: pd.DataFrame) -> pd.DataFrame:
    """For each component, the genes that rise and fall with it most."""
    lines = [[", ".join(genes) for genes in _ends(line)] for _, line in loadings.items()]
    numbers = pd.RangeIndex(1, len(lines) + 1, name="No.")
    return pd.DataFrame(lines, numbers, ["Rises with", "Falls with"])


def gene_findings(loadings: pd.DataFrame, shares: np.ndarray) -> list[Finding]:
    findings = []
    for (name, line), share in zip(loadings.items(), shares, strict=True):
        sides = zip(("rises", "falls"), _ends(line), strict=True)
        if text := ", and ".join(f"{verb} with {listing(x)}" for verb, x in sides if x):
            findings.append(Finding("component-meaning", f"{name} ({percent(share)}) {text}."))
    return findings


def _ends(line: pd.Series) -> list[list[str]]:
    clear = _CLEAR * line.abs().max()
    return [list(side[side > clear].nlargest(_MOST_NAMED).index) for side in (line, -line)]

"""Users' names for components, factors and groups.

A name is tied to what it describes, not to a position: it survives a small change of settings or a
new order, and never passes to something else that happens to be number 2.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.anchors import Anchor
from dimred_core.analyses.groups.k_means import centers_of
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.methods.result import Result
from dimred_core.stored import stored

_MOST_DRIFT = 0.35  # distance between two signatures, relative to the longer one
_LEAST_KEPT = 0.55  # of a signature's sum of squares, in the columns that remain


@stored("name")
@dataclass(frozen=True)
class Name:
    kind: str  # a method's name, or "groups"
    text: str
    signature: Mapping[str, float]  # by column: loadings, or a group's standardised means
    anchor: Anchor | None = None  # a group's rows, which decide wherever they can
    is_of_whole_table: bool = False  # Version 0.1 standardised by the rows that were analysed.


@dataclass(frozen=True, eq=False)
class GroupSignatures:
    """What the names of groups are tied to. `labels` number the prepared rows' groups from 1."""

    prepared: Prepared
    labels: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.prepared.columns), max(int(self.labels.max()), 0)

    def means(self, of_whole_table: bool) -> pd.DataFrame:
        """A column for each group: how far its means lie from everyone's."""
        prepared, labels = self.prepared, np.maximum(self.labels.astype(int) - 1, -1)
        numbers = prepared.frame.filter(prepared.named(Role.INPUT)).select_dtypes("number")
        if numbers.empty:
            return pd.DataFrame(centers_of(prepared.values, labels).T, prepared.columns)
        # A filter moves the average of the rows analysed, but not that of the table.
        everyone = prepared.table.frame[numbers.columns] if of_whole_table else numbers
        means = numbers.groupby(labels).mean().drop(index=-1, errors="ignore")
        return ((means - everyone.mean()) / everyone.std()).replace([np.inf, -np.inf], 0).T


Signatures: TypeAlias = pd.DataFrame | GroupSignatures
"""For components and factors, a column for each and a line for each input."""


def names_for(names: tuple[Name, ...], kind: str, signatures: Signatures) -> list[str]:
    """The name of each component, factor or group, or ""."""
    matches = _matches(names, kind, signatures)
    return [matches[at].text if at in matches else "" for at in range(signatures.shape[1])]


def renamed(
    names: tuple[Name, ...], kind: str, signatures: Signatures, position: int, text: str
) -> tuple[Name, ...]:
    old = _matches(names, kind, signatures).get(position)
    new = (_name(kind, text.strip(), signatures, position),) if text.strip() else ()
    return (*(name for name in names if name is not old), *new)


def without_anchors(names: tuple[Name, ...]) -> tuple[Name, ...]:
    """The same names, saying nothing of any single row."""
    return tuple(replace(name, anchor=None) for name in names)


def axis_signatures(result: Result) -> pd.DataFrame:
    """A column for each component or factor: its loadings."""
    return pd.DataFrame(getattr(result.model, "loadings", None), index=result.columns)


def _name(kind: str, text: str, signatures: Signatures, position: int) -> Name:
    anchor = None
    if isinstance(signatures, GroupSignatures):
        anchor = Anchor.of(signatures.prepared, signatures.labels == position + 1)
        signatures = signatures.means(of_whole_table=True)
    signature = {str(key): float(x) for key, x in signatures.iloc[:, position].fillna(0).items()}
    return Name(kind, text, signature, anchor, anchor is not None)


def _matches(names: tuple[Name, ...], kind: str, signatures: Signatures) -> dict[int, Name]:
    candidates = [
        (drift, position, number)
        for number, name in enumerate(names)
        if name.kind == kind and signatures.shape[1]
        for drift, position in _candidates(name, signatures)
    ]
    matches: dict[int, int] = {}
    for _, position, number in sorted(candidates):
        if position not in matches and number not in matches.values():
            matches[position] = number
    return {position: names[number] for position, number in matches.items()}


def _candidates(name: Name, signatures: Signatures) -> list[tuple[float, int]]:
    """The positions that a name could be for, each with how far that has drifted."""
    if not isinstance(signatures, GroupSignatures):
        return _alike(name, signatures)
    if name.anchor and name.anchor.table == signatures.prepared.table.digest:
        found = name.anchor.find(signatures.prepared, signatures.labels)
        return [(-found[1], found[0] - 1)] if found else []
    candidates = _alike(name, signatures.means(of_whole_table=True))
    if candidates or name.is_of_whole_table:
        return candidates
    return [(1 + drift, at) for drift, at in _alike(name, signatures.means(of_whole_table=False))]


def _alike(name: Name, signatures: pd.DataFrame) -> list[tuple[float, int]]:
    """By the columns that are there both then and now, so that a factor may lose an item."""
    whole = pd.Series(name.signature, dtype=float)
    now, then = signatures.fillna(0).align(whole, join="inner", axis=0)
    if (then**2).sum() < _LEAST_KEPT * (whole**2).sum():
        return []
    longer = np.maximum(np.linalg.norm(now, axis=0), np.linalg.norm(then))
    drift = np.linalg.norm(now.sub(then, axis=0), axis=0) / (longer + 1e-12)
    return [(float(drift[at]), int(at)) for at in np.flatnonzero(drift <= _MOST_DRIFT)]

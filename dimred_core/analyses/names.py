"""Users' names for components, factors and groups.

A name is tied to what it describes, not to a position: it survives a small change of settings or a
new order, and never passes to something else that happens to be number 2.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.outside import mean_scores
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.methods.result import Result
from dimred_core.stored import stored

_MOST_DRIFT = 0.35  # distance between two signatures, relative to the longer one


@stored("name")
@dataclass(frozen=True)
class Name:
    kind: str  # a method's name, or "groups"
    text: str
    signature: Mapping[str, float]  # by column: loadings, or a group's standardised means


def names_for(names: tuple[Name, ...], kind: str, signatures: pd.DataFrame) -> list[str]:
    """The name of each column of `signatures` (which has a line for each input), or ""."""
    matches = _matches(names, kind, signatures)
    return [matches[at].text if at in matches else "" for at in range(signatures.shape[1])]


def renamed(
    names: tuple[Name, ...], kind: str, signatures: pd.DataFrame, position: int, text: str
) -> tuple[Name, ...]:
    old = _matches(names, kind, signatures).get(position)
    signature = {str(key): float(x) for key, x in signatures.iloc[:, position].fillna(0).items()}
    new = (Name(kind, text.strip(), signature),) if text.strip() else ()
    return (*(name for name in names if name is not old), *new)


def axis_signatures(result: Result) -> pd.DataFrame:
    """A column for each component or factor: its loadings."""
    return pd.DataFrame(getattr(result.model, "loadings", None), index=result.columns)


def group_signatures(prepared: Prepared, labels: np.ndarray) -> pd.DataFrame:
    """A column for each label from 0 up: how far that group's means lie from everyone's."""
    numbers = prepared.frame.filter(prepared.named(Role.INPUT)).select_dtypes("number")
    if numbers.empty:
        groups = np.unique(labels[labels >= 0])
        means = [np.ravel(prepared.values[labels == group].mean(axis=0)) for group in groups]
        return pd.DataFrame(means, index=groups, columns=prepared.columns).T
    return mean_scores(numbers, labels).T


def _matches(names: tuple[Name, ...], kind: str, signatures: pd.DataFrame) -> dict[int, Name]:
    candidates = []
    for number, name in enumerate(names):
        if name.kind != kind:
            continue
        now, then = signatures.align(pd.Series(name.signature), axis=0, fill_value=0)
        longer = np.maximum(np.linalg.norm(now.fillna(0), axis=0), np.linalg.norm(then))
        drift = np.linalg.norm(now.fillna(0).sub(then, axis=0), axis=0) / (longer + 1e-12)
        candidates += [(drift[at], int(at), number) for at in np.flatnonzero(drift <= _MOST_DRIFT)]
    matches: dict[int, int] = {}
    for _, position, number in sorted(candidates):
        if position not in matches and number not in matches.values():
            matches[position] = number
    return {position: names[number] for position, number in matches.items()}

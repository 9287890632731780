"""What single columns and single components know about the target."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from dimred_core.analyses.prediction.target import Target
from dimred_core.methods.pca import principal_axes
from dimred_core.methods.spectrum import count_for_share

VARIANCE_RULE = 0.8
_GIVES_AWAY = {"classes": 0.85, "amount": 0.95}
_FALSE_ALARMS = 0.002
# In a long table a trifle is beyond chance, so a dropped component must also hold this much of the
# target's variance, and of all the signal that components hold.
_LEAST_SIGNAL, _SHARE_OF_SIGNAL = 0.01, 0.15


@dataclass(frozen=True, eq=False)
class Discarded:
    """Each component's share of the columns' variance, beside its share of the target's."""

    variance: np.ndarray
    signal: np.ndarray
    rule_keeps: int  # components that reach the variance rule's share
    found: tuple[int, ...]  # numbers, from 1, of dropped ones that predict; the strongest first
    columns: tuple[str, ...]  # those that make up the first of these


def giveaways(frame: pd.DataFrame, outcome: Target, cases: np.ndarray) -> tuple[str, ...]:
    """Columns that fix the target on their own, by their values or by where they have gaps.

    Sorted by such a column, each row has nearly the same target as the next, whatever the shape of
    the link (the idea of Chatterjee's correlation).
    """
    chosen = np.random.default_rng(0).permutation(cases)
    target = outcome.values[chosen]
    if len(target) < 20 or np.ptp(target) == 0:
        return ()
    if outcome.classes:
        unrelated = 1 - np.sum((np.bincount(target) / len(target)) ** 2)
    else:
        target = pd.Series(target).rank().to_numpy()
        unrelated = 2 * target.var()
    needed = _GIVES_AWAY["classes" if outcome.classes else "amount"]

    def explained(cells: pd.Series) -> float:
        keys = cells.to_numpy(float) if cells.dtype.kind in "fiub" else pd.factorize(cells)[0]
        steps = np.diff(target[np.argsort(keys[chosen], stable=True)])
        return 1 - np.mean(steps != 0 if outcome.classes else steps**2) / unrelated

    return tuple(str(name) for name, cells in frame.items() if explained(cells) >= needed)


def correlations(values: np.ndarray, outcome: Target) -> np.ndarray:
    """Of each column with each column of the outcome's matrix."""

    def unit(columns: np.ndarray) -> np.ndarray:
        centered = np.nan_to_num(columns - np.nanmean(columns, axis=0))
        return centered / np.maximum(np.linalg.norm(centered, axis=0), 1e-300)

    return unit(values).T @ unit(outcome.matrix)


def chance_correlation(tests: int, rows: int) -> float:
    """The size that none of this many correlations reaches by luck."""
    return -NormalDist().inv_cdf(_FALSE_ALARMS / (2 * tests)) / np.sqrt(rows)


def discarded_signal(
    values: np.ndarray, columns: tuple[str, ...], outcome: Target, cases: int
) -> Discarded:
    """Components never see the target, so their correlations with it need no folds."""
    model = principal_axes(values)
    model = model.first(model.rank)
    variance = model.variance_shares()[: model.rank]
    links = correlations(model.place(values), outcome)
    signal = np.square(links).sum(axis=1) / max(len(outcome.classes) - 1, 1)
    real = np.abs(links).max(axis=1) > chance_correlation(links.size, cases)
    keeps = count_for_share(variance, VARIANCE_RULE)
    is_sizeable = signal >= max(_LEAST_SIGNAL, _SHARE_OF_SIGNAL * signal[real].sum())
    # Where all components are of a size, as with unrelated columns, none of them is small.
    matters = real & is_sizeable & (variance < variance[0] / 2)
    found = [at for at in np.argsort(-signal) if at >= keeps and matters[at]]
    makers: tuple[str, ...] = ()
    if found:
        sizes = np.abs(model.weights[:, found[0]])
        makers = tuple(columns[at] for at in np.argsort(-sizes)[:4] if sizes[at] > sizes.max() / 2)
    return Discarded(variance, signal, keeps, tuple(int(at) + 1 for at in found), makers)

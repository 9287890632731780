"""Turning the factors of a fitted model, which changes signs and nothing else."""

from dataclasses import replace

import numpy as np

from dimred_core.analyses.confirmation.estimation import Estimate, estimate_at
from dimred_core.analyses.confirmation.layout import Kind, Layout
from dimred_core.methods.factors.keying import (
    evenly_split,
    key_conflicts,
    keyed_signs,
    majority_signs,
)
from dimred_core.notes import Note, info, listing, warning


def wanted_signs(estimate: Estimate, stated: np.ndarray) -> np.ndarray:
    """What turns each factor the way of the stated key, or else of most of its items."""
    loadings, higher = estimate.groups[0].implied.standardized()[:2]
    keyed = keyed_signs(loadings, stated)
    signs = np.where(keyed, keyed, majority_signs(loadings))
    signs = np.where(signs, signs, 1.0)
    above = majority_signs(higher * signs[:, None])
    return np.where(loadings.any(axis=0) | (above == 0), signs, above)


def oriented(estimate: Estimate, stated: np.ndarray) -> Estimate:
    """As in lavaan, a factor points the way of its first item, unless a key is stated."""
    layout, implied = estimate.layout, estimate.groups[0].implied
    if stated.any():
        signs = wanted_signs(estimate, stated)
    else:
        loading = np.flatnonzero(layout.cells[:, 0] <= Kind.HIGHER_LOADING)
        firsts = loading[np.unique(layout.cells[loading, 2], return_index=True)[1]]
        signs = np.where(implied.values[firsts] < 0, -1.0, 1.0)
    for factor in np.flatnonzero(signs < 0):
        alone = _flips(layout, np.where(np.arange(len(signs)) == factor, -1.0, 1.0)) < 0
        if np.any(alone & layout.stated & (implied.values != 0)):
            signs[factor] = 1.0  # The model's own numbers and labels have the last word.
    if np.all(signs > 0):
        return estimate
    flips, unknowns = _flips(layout, signs), estimate.unknowns.copy()
    free = layout.slots >= 0
    unknowns[layout.slots[free]] = (estimate.values * flips)[free]
    turned = replace(layout, fixed=layout.fixed * flips + 0.0)
    return estimate_at(turned, unknowns, [group.sample for group in estimate.groups])


def _flips(layout: Layout, signs: np.ndarray) -> np.ndarray:
    kind, first, second = layout.cells.T
    between = np.isin(kind, (Kind.HIGHER_LOADING, Kind.COVARIANCE))
    by_first, by_second = between | (kind == Kind.MEAN), between | (kind == Kind.LOADING)
    return np.where(by_first, signs[first * by_first], 1) * np.where(
        by_second, signs[second * by_second], 1
    )


def direction_notes(
    estimate: Estimate, stated: np.ndarray, of_means: bool = False
) -> tuple[Note, ...]:
    layout, loadings = estimate.layout, estimate.groups[0].implied.standardized()[0]
    names, signs = np.array(layout.factors), wanted_signs(estimate, stated)
    # In a bifactor model an item may rightly load against its narrow factor, so the widest counts.
    widest = np.argmax(layout.members * layout.members.sum(axis=0), axis=1)
    own = loadings * (widest[:, None] == np.arange(len(names)))
    notes = key_conflicts(own * signs, stated, layout.items)
    if turned := listing(names[(signs < 0) & own.any(axis=0)]):
        text = (
            f"Most items load against {turned}, since a factor points the way of its first item, "
            "as in lavaan. State the reverse-keyed items to turn the estimates round."
        )
        if of_means:
            text = (
                f"The group means of {turned} point the way of most of the items. lavaan, which "
                "follows the first item, gives them the other sign."
            )
        notes += (info("means-turned", text) if of_means else warning("factor-upside-down", text),)
    undecided = evenly_split(own) & (keyed_signs(own, stated) == 0)
    if undecided.any():
        text = (
            f"Half of the items of {listing(names[undecided])} run against the other half, and the "
            "data cannot tell which are reverse-keyed. The first item is taken not to be. State "
            "the reverse-keyed items before you read a correlation or a mean."
        )
        notes += (warning("direction-undecided", text),)
    return notes

"""A model as a table of parameters. Those held equal share a slot in the vector of unknowns."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from dimred_core.analyses.confirmation.syntax import Specification
from dimred_core.errors import DimredError
from dimred_core.notes import listing


class Kind(IntEnum):
    LOADING = 0  # item, factor
    HIGHER_LOADING = 1  # factor, the higher factor that it measures
    RESIDUAL = 2  # item, item
    COVARIANCE = 3  # factor, factor; of its residual, if it measures a higher one
    INTERCEPT = 4  # item, the same item
    MEAN = 5  # factor, the same factor
    THRESHOLD = 6  # item, which of its thresholds


Cell = tuple[Kind, int, int]
Rule = float | str | None
_MATRICES = tuple(Kind)[: Kind.THRESHOLD]


@dataclass(frozen=True, eq=False)
class Layout:
    items: tuple[str, ...]
    factors: tuple[str, ...]
    cells: np.ndarray  # for each parameter, its kind and two positions
    slots: np.ndarray  # groups by parameters; -1 where fixed
    fixed: np.ndarray  # each parameter's value where it is fixed
    stated: np.ndarray  # whether the model's text gives it a value or a label
    # For ordinal items. Under "delta" an item's variance parameter is its whole variance.
    parameterization: Literal["delta", "theta"] | None = None

    @property
    def unknowns(self) -> int:
        return int(self.slots.max()) + 1

    @property
    def item_variances(self) -> np.ndarray:
        return self.of_kind(Kind.RESIDUAL) & (self.cells[:, 1] == self.cells[:, 2])

    @cached_property
    def members(self) -> np.ndarray:
        """Items by factors: whether the model lets the item load on the factor."""
        return self.matrices((self.slots[0] >= 0) | (self.fixed != 0))[Kind.LOADING] != 0

    def of_kind(self, kind: Kind) -> np.ndarray:
        return self.cells[:, 0] == kind

    def describe(self, cell: np.ndarray) -> tuple[str, str, str]:
        """A parameter as lavaan writes it."""
        kind, first, second = cell
        if kind == Kind.LOADING:
            return self.factors[second], "=~", self.items[first]
        if kind == Kind.HIGHER_LOADING:
            return self.factors[second], "=~", self.factors[first]
        if kind == Kind.THRESHOLD:
            return self.items[first], "|", f"t{second + 1}"
        names = self.items if kind in (Kind.RESIDUAL, Kind.INTERCEPT) else self.factors
        if kind in (Kind.INTERCEPT, Kind.MEAN):
            return names[first], "~1", ""
        return names[first], "~~", names[second]

    def values(self, unknowns: np.ndarray) -> np.ndarray:
        """Every parameter's value in every group."""
        return np.where(self.slots < 0, self.fixed, np.append(unknowns, 0.0)[self.slots])

    def matrices(self, values: np.ndarray) -> list[np.ndarray]:
        """One group's matrix or vector of each kind of parameter, but for thresholds."""
        padded = np.append(values, 0.0)
        return [padded[positions] for positions in self._positions]

    @cached_property
    def _positions(self) -> list[np.ndarray]:
        """Which parameter fills each cell of those matrices, or -1."""
        items, factors = len(self.items), len(self.factors)
        shapes = [(items, factors), (factors, factors), (items, items), (factors, factors)]
        parts = [np.full(shape, -1) for shape in (*shapes, (items,), (factors,))]
        for kind, part in zip(_MATRICES, parts, strict=True):
            chosen = np.flatnonzero(self.of_kind(kind))
            _, first, second = self.cells[chosen].T
            part[(first, second)[: part.ndim]] = chosen
            if kind in (Kind.RESIDUAL, Kind.COVARIANCE):
                part[second, first] = chosen
        return parts


def lay_out(model: Specification, identification: str) -> Layout:
    """One group's parameters, with lavaan's defaults for what the model leaves unsaid."""
    stated = _stated(model)
    items, factors = range(len(model.items)), range(len(model.factors))
    lower = {cell[1] for cell in stated if cell[0] == Kind.HIGHER_LOADING}
    uppermost = [factor for factor in factors if factor not in lower]
    rules = dict(stated)
    for cell in (
        *((Kind.RESIDUAL, item, item) for item in items),
        *((Kind.COVARIANCE, factor, factor) for factor in factors),
        *((Kind.COVARIANCE, *pair) for pair in combinations(uppermost, 2)),
    ):
        rules.setdefault(cell, None)
    freed = {cell for cell, term in zip(stated, model.terms, strict=True) if term.freed}
    for factor in factors:
        own = [cell for cell in stated if cell[0] <= Kind.HIGHER_LOADING and cell[2] == factor]
        anchor = own[0] if identification == "marker" else (Kind.COVARIANCE, factor, factor)
        if anchor not in freed:
            _fix_at_one(rules, anchor)
        kind = Kind.RESIDUAL if own[0][0] == Kind.LOADING else Kind.COVARIANCE
        if len(own) == 1 and (variance := (kind, own[0][1], own[0][1])) not in stated:
            rules[variance] = 0.0  # A lone item is its factor.
    cells = sorted(rules, key=lambda cell: cell[0])
    shared: dict[object, int] = {}
    slots, fixed = np.full(len(cells), -1), np.zeros(len(cells))
    for at, cell in enumerate(cells):
        rule = rules[cell]
        if isinstance(rule, float):
            fixed[at] = rule
        else:
            slots[at] = shared.setdefault(cell if rule in (None, "NA") else rule, len(shared))
    given = np.array([stated.get(cell) not in (None, "NA") for cell in cells])
    return Layout(model.items, model.factors, np.array(cells), slots[None], fixed, given)


def _stated(model: Specification) -> dict[Cell, Rule]:
    """One cell for each term, in their order."""
    stated: dict[Cell, Rule] = {}
    for term in model.terms:
        is_item = term.right in model.items
        names = model.items if is_item else model.factors
        if term.operator == "=~":
            kind = Kind.LOADING if is_item else Kind.HIGHER_LOADING
            cell = (kind, names.index(term.right), model.factors.index(term.left))
        else:
            first, second = sorted((names.index(term.left), names.index(term.right)))
            cell = (Kind.RESIDUAL if is_item else Kind.COVARIANCE, first, second)
        stated[cell] = term.modifier
    return stated


def _fix_at_one(rules: dict[Cell, Rule], anchor: Cell) -> None:
    """Set a factor's scale by its first loading or its variance, unless the model frees that."""
    rule = rules[anchor]
    if rule is None:
        rules[anchor] = 1.0
    elif isinstance(rule, str) and rule != "NA":
        rules.update({cell: 1.0 for cell, other in rules.items() if other == rule})


def is_plain(model: Specification) -> bool:
    """Whether both ways of scaling the factors give the same fit."""
    return all(
        term.modifier is None or (term.modifier == 0 and term.operator == "~~")
        for term in model.terms
    )


def with_means(layout: Layout) -> Layout:
    """Add intercepts, and factor means of 0. Thresholds leave no room for free intercepts."""
    intercepts = [(Kind.INTERCEPT, item, item) for item in range(len(layout.items))]
    means = [(Kind.MEAN, factor, factor) for factor in range(len(layout.factors))]
    return _extended(_extended(layout, intercepts, not layout.parameterization), means, False)


def with_thresholds(layout: Layout, counts: Collection[int]) -> Layout:
    """Make each item a cut normal variable, of variance 1, with this many thresholds."""
    variances = layout.item_variances
    if pinned := listing(
        layout.items[item]
        for item in layout.cells[variances & (layout.stated | (layout.slots[0] < 0)), 1]
    ):
        raise DimredError(
            f"An ordinal item has no variance to fix or equate, so it cannot be a factor's only "
            f"item either. Change the model at {pinned}, or choose another estimator."
        )
    slots, fixed = np.where(variances, -1, layout.slots), np.where(variances, 1.0, layout.fixed)
    ordinal = replace(layout, slots=_renumbered(slots), fixed=fixed, parameterization="delta")
    cells = [(Kind.THRESHOLD, item, at) for item, count in enumerate(counts) for at in range(count)]
    return _extended(ordinal, cells, True)


def _extended(layout: Layout, cells: list[Cell], free: bool) -> Layout:
    slots = layout.unknowns + np.arange(len(cells)) if free else np.full(len(cells), -1)
    return replace(
        layout,
        cells=np.vstack([layout.cells, cells]),
        slots=np.r_[layout.slots[0], slots][None],
        fixed=np.r_[layout.fixed, np.zeros(len(cells))],
        stated=np.r_[layout.stated, np.zeros(len(cells), dtype=bool)],
    )


def across_groups(
    layout: Layout, groups: int, equal: np.ndarray, released: Collection[int] = ()
) -> Layout:
    """Repeat one group's layout. `released` parameters stay fixed in the first group only.

    As in lavaan, a label holds its parameters equal across the groups too.
    """
    slots = np.tile(layout.slots[0], (groups, 1))
    own = (layout.slots[0] >= 0) & ~equal & ~layout.stated
    for group in range(1, groups):
        offset = group * 2 * len(layout.cells)
        slots[group, own] += offset
        slots[group, list(released)] = offset + len(layout.cells) + np.arange(len(released))
    return replace(layout, slots=_renumbered(slots))


def _renumbered(slots: np.ndarray) -> np.ndarray:
    slots[slots >= 0] = np.unique(slots[slots >= 0], return_inverse=True)[1]
    return slots

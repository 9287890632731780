"""A model as a table of parameters. Those held equal share a slot in the vector of unknowns."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import combinations

import numpy as np

from dimred_core.analyses.confirmation.syntax import Specification


class Kind(IntEnum):
    LOADING = 0  # item, factor
    RESIDUAL = 1  # item, item
    COVARIANCE = 2  # factor, factor
    INTERCEPT = 3  # item, the same item
    MEAN = 4  # factor, the same factor


Cell = tuple[Kind, int, int]


@dataclass(frozen=True, eq=False)
class Layout:
    items: tuple[str, ...]
    factors: tuple[str, ...]
    cells: np.ndarray  # for each parameter, its kind and two positions
    slots: np.ndarray  # groups by parameters; -1 where fixed
    fixed: np.ndarray  # each parameter's value where it is fixed

    @property
    def unknowns(self) -> int:
        return int(self.slots.max()) + 1

    def of_kind(self, kind: Kind) -> np.ndarray:
        return self.cells[:, 0] == kind

    def describe(self, cell: np.ndarray) -> tuple[str, str, str]:
        """A parameter as lavaan writes it."""
        kind, first, second = cell
        if kind == Kind.LOADING:
            return self.factors[second], "=~", self.items[first]
        names = self.items if kind in (Kind.RESIDUAL, Kind.INTERCEPT) else self.factors
        if kind in (Kind.INTERCEPT, Kind.MEAN):
            return names[first], "~1", ""
        return names[first], "~~", names[second]

    def values(self, unknowns: np.ndarray) -> np.ndarray:
        """Every parameter's value in every group."""
        return np.where(self.slots < 0, self.fixed, np.append(unknowns, 0.0)[self.slots])

    def matrices(self, values: np.ndarray) -> list[np.ndarray]:
        """One group's loadings, residual and factor covariances, intercepts and factor means."""
        padded = np.append(values, 0.0)
        return [padded[positions] for positions in self._positions]

    @cached_property
    def _positions(self) -> list[np.ndarray]:
        """Which parameter fills each cell of those matrices, or -1."""
        items, factors = len(self.items), len(self.factors)
        shapes = [(items, factors), (items, items), (factors, factors), (items,), (factors,)]
        parts = [np.full(shape, -1) for shape in shapes]
        for kind, part in zip(Kind, parts, strict=True):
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
    rules: dict[Cell, float | str | None] = dict(stated)
    for cell in (
        *((Kind.RESIDUAL, item, item) for item in items),
        *((Kind.COVARIANCE, factor, factor) for factor in factors),
        *((Kind.COVARIANCE, *pair) for pair in combinations(factors, 2)),
    ):
        rules.setdefault(cell, None)
    for factor in factors:
        _set_scale(rules, factor, identification)
        own = [cell[1] for cell in stated if cell[::2] == (Kind.LOADING, factor)]
        if len(own) == 1 and (Kind.RESIDUAL, own[0], own[0]) not in stated:
            rules[Kind.RESIDUAL, own[0], own[0]] = 0.0  # A lone item is its factor.
    cells = sorted(rules, key=lambda cell: cell[0])
    shared: dict[object, int] = {}
    slots, fixed = np.full(len(cells), -1), np.zeros(len(cells))
    for at, cell in enumerate(cells):
        rule = rules[cell]
        if isinstance(rule, float):
            fixed[at] = rule
        else:
            slots[at] = shared.setdefault(cell if rule in (None, "NA") else rule, len(shared))
    return Layout(model.items, model.factors, np.array(cells), slots[None], fixed)


def _stated(model: Specification) -> dict[Cell, float | str | None]:
    stated: dict[Cell, float | str | None] = {}
    for term in model.terms:
        if term.operator == "=~":
            cell = (Kind.LOADING, model.items.index(term.right), model.factors.index(term.left))
        else:
            among_items = term.left in model.items
            names = model.items if among_items else model.factors
            first, second = sorted((names.index(term.left), names.index(term.right)))
            cell = (Kind.RESIDUAL if among_items else Kind.COVARIANCE, first, second)
        if stated.get(cell) is None:
            stated[cell] = term.modifier
    return stated


def _set_scale(rules: dict[Cell, float | str | None], factor: int, identification: str) -> None:
    """Fix the first loading or the variance at 1, unless the model says otherwise."""
    loadings = [cell for cell in rules if cell[::2] == (Kind.LOADING, factor)]
    variance = (Kind.COVARIANCE, factor, factor)
    anchor = loadings[0] if identification == "marker" else variance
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
    """Add free intercepts, and factor means of 0."""
    items, factors = len(layout.items), len(layout.factors)
    cells = [(Kind.INTERCEPT, item, item) for item in range(items)]
    cells += [(Kind.MEAN, factor, factor) for factor in range(factors)]
    slots = np.r_[layout.slots[0], layout.unknowns + np.arange(items), np.full(factors, -1)]
    fixed = np.r_[layout.fixed, np.zeros(items + factors)]
    return replace(layout, cells=np.vstack([layout.cells, cells]), slots=slots[None], fixed=fixed)


def across_groups(
    layout: Layout, groups: int, equal: np.ndarray, released: Collection[int] = ()
) -> Layout:
    """Repeat one group's layout. `released` parameters stay fixed in the first group only."""
    slots = np.tile(layout.slots[0], (groups, 1))
    own = (layout.slots[0] >= 0) & ~equal
    for group in range(1, groups):
        offset = group * 2 * len(layout.cells)
        slots[group, own] += offset
        slots[group, list(released)] = offset + len(layout.cells) + np.arange(len(released))
    slots[slots >= 0] = np.unique(slots[slots >= 0], return_inverse=True)[1]
    return replace(layout, slots=slots)

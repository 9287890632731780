"""From an exploratory result to a model that can fairly be tested."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.factors import scales
from dimred_core.methods.factors.screening import name_stem
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.validation.cfa.syntax import write_model


@dataclass(frozen=True, eq=False)
class Suggestion:
    members: tuple[tuple[str, ...], ...]  # each exploratory factor's items; none if too few
    unused: tuple[str, ...]
    explored_rows: int
    held_out: np.ndarray | None  # positions in the table of rows that had no say in the model

    def model(self, names: Sequence[str]) -> str:
        return write_model(dict(zip(names, self.members, strict=True)))


@stage
def suggest_model(prepared: Prepared, settings: EfaSettings, split: bool = True) -> Suggestion:
    """Give each item to its strongest factor, judged on a random half of the rows if `split`."""
    whole = fit_method(prepared, "efa", settings)
    pattern, explored, held_out = whole.model.summary()["loadings"], prepared, None
    if split and not prepared.matrix:
        first, held_out = halves(prepared, settings.seed)
        try:
            explored = prepare_for("efa", prepared.table, prepared.preparation, first)
            half = fit_method(explored, "efa", whole.settings).model.summary()["loadings"]
        except DimredError as error:
            raise DimredError(f"Half of the rows cannot suggest a model. {error}") from None
        shared = [prepared.columns.index(column) for column in explored.columns]
        pattern = _in_order_of(pattern[shared], half)
    homes, against = scales.home_factors(pattern), scales.reverse_keyed(pattern)
    # The strongest positively keyed item comes first, since the first sets the factor's scale.
    order = np.lexsort((-np.abs(pattern).max(axis=1), against))
    groups = [order[homes[order] == factor] for factor in range(pattern.shape[1])]
    members = tuple(
        tuple(explored.columns[item] for item in items) if len(items) > 1 else ()
        for items in groups
    )
    if not any(members):
        raise DimredError("No factor has two items that load on it, so there is no model to test.")
    used = {item for items in members for item in items}
    unused = tuple(column for column in prepared.columns if column not in used)
    return Suggestion(members, unused, len(explored.rows), held_out)


def halves(prepared: Prepared, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions in the table of the rows that suggest a model, and of those that test it."""
    first, second = np.array_split(np.random.default_rng(seed).permutation(prepared.rows), 2)
    return np.sort(first), np.sort(second)


def scales_by_name(columns: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The scales that names such as trust1, trust2 and trust3 spell out."""
    stems: dict[str, tuple[str, ...]] = {}
    for column in columns:
        stems[name_stem(column)] = (*stems.get(name_stem(column), ()), column)
    return {stem: items for stem, items in stems.items() if stem and len(items) > 2}


def _in_order_of(whole: np.ndarray, half: np.ndarray) -> np.ndarray:
    """The half's factors under the order and signs, and so the names, of the whole's."""
    from scipy.optimize import linear_sum_assignment

    likeness = whole.T @ half
    factors, matches = linear_sum_assignment(np.abs(likeness), maximize=True)
    return half[:, matches] * np.where(likeness[factors, matches] < 0, -1, 1)

"""From an exploratory result to a model that can fairly be tested."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from dimred_core.analyses.confirmation.design import unit_numbers
from dimred_core.analyses.confirmation.series import in_order
from dimred_core.analyses.confirmation.syntax import write_model
from dimred_core.cache import stage
from dimred_core.data.correlation import pearson
from dimred_core.data.prepare import Prepared
from dimred_core.data.short_names import short_names
from dimred_core.errors import DimredError
from dimred_core.methods.efa import EfaSettings
from dimred_core.methods.factors import scales
from dimred_core.methods.factors.model import EfaModel
from dimred_core.methods.factors.questionnaire import name_stem
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.orientation import matched_axes


@dataclass(frozen=True, eq=False)
class Suggestion:
    members: tuple[tuple[str, ...], ...]  # each exploratory factor's items; none if too few
    unused: tuple[str, ...]
    held_out: np.ndarray | None  # positions in the table of rows that had no say in the model

    def model(self, names: Sequence[str]) -> str:
        return write_model(dict(zip(names, self.members, strict=True)))


@stage
def suggest_model(prepared: Prepared, settings: EfaSettings, split: bool = True) -> Suggestion:
    """Give each item to its strongest factor, judged on a random half of the rows if `split`."""
    whole = fit_method(prepared, "efa", settings)
    pattern, explored, held_out = cast(EfaModel, whole.model).loadings, prepared, None
    if split and not prepared.matrix:
        first, held_out = halves(prepared, settings.seed)
        try:
            explored = prepare_for("efa", prepared.table, prepared.preparation, first)
            half = cast(EfaModel, fit_method(explored, "efa", whole.settings).model).loadings
        except DimredError as error:
            raise DimredError(f"Half of the rows cannot suggest a model. {error}") from None
        shared = [prepared.columns.index(column) for column in explored.columns]
        # In the whole table's order and signs, so that the user's names still fit.
        pattern = matched_axes(half, pattern[shared].T @ half)
    homes = scales.home_factors(pattern)
    # The first item sets a factor's scale and direction, so it is the strongest positive one.
    order = np.argsort(-pattern[np.arange(len(pattern)), homes], kind="stable")
    groups = [order[homes[order] == factor] for factor in range(pattern.shape[1])]
    members = tuple(
        tuple(explored.columns[item] for item in items) if len(items) > 1 else ()
        for items in groups
    )
    if not any(members):
        raise DimredError("No factor has two items that load on it, so there is no model to test.")
    used = {item for items in members for item in items}
    unused = tuple(column for column in prepared.columns if column not in used)
    return Suggestion(members, unused, held_out)


def halves(prepared: Prepared, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions in the table of the rows that suggest a model, and of those that test it."""
    rng = np.random.default_rng(seed)
    if prepared.unit:  # A unit on both sides would help to confirm what it suggested.
        units = unit_numbers(prepared.frame[prepared.unit])
        is_first = rng.permutation(units.max() + 1)[units] % 2 == 0
        return prepared.rows[is_first], prepared.rows[~is_first]
    # So would a row's neighbours in time.
    order = (
        in_order(prepared, prepared.time) if prepared.time else rng.permutation(len(prepared.rows))
    )
    first, second = np.array_split(prepared.rows[order], 2)
    return np.sort(first), np.sort(second)


@stage
def scales_by_name(prepared: Prepared) -> dict[str, tuple[str, ...]]:
    """The scales that names such as trust1, trust2 and trust3 spell out."""
    names = np.array(prepared.columns)
    stems, found = np.array([name_stem(name) for name in short_names(prepared.columns)]), {}
    for stem in filter(None, dict.fromkeys(stems.tolist())):
        if len(items := np.flatnonzero(stems == stem)) < 3:
            continue
        values = prepared.values[:, items]
        matrix = values[items] if prepared.matrix else np.nan_to_num(pearson(values)[0])
        axis = np.linalg.eigh(matrix).eigenvectors[:, -1]
        # The first item sets the factor's direction, so it should not be a reverse-keyed one.
        against = axis * (np.sign(axis).sum() or axis[0]) < 0
        found[stem] = tuple(names[items[np.argsort(against, kind="stable")]].tolist())
    return found

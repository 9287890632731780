"""From answers to the statistics that each estimator fits."""

from dataclasses import replace

import numpy as np

from dimred_core.analyses.confirmation.design import Design
from dimred_core.analyses.confirmation.incomplete import incomplete_moments
from dimred_core.analyses.confirmation.moments import Moments
from dimred_core.analyses.confirmation.ordinal import OrdinalMoments, ordinal_moments
from dimred_core.analyses.confirmation.sample import Answers, for_items
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.data.prepare import Prepared, prepare
from dimred_core.errors import DimredError
from dimred_core.methods.factors.adequacy import refuse_singular
from dimred_core.methods.factors.correlations import correlations_of
from dimred_core.methods.factors.polychoric import MOST_CATEGORIES, ordinal_codes
from dimred_core.notes import Note, info, listing, warning

# WLSMV and FIML hold, for each group, a matrix of all pairs of items by all pairs: 200 MB at this.
MOST_ITEMS_BY_PAIRS = 100
_FEWEST_TOGETHER = 3  # rows that answer both items of a pair; two always correlate perfectly
_FEW_ROWS_FOR_ORDINAL = 200  # the usual minimum, after Forero, Maydeu-Olivares and Gallardo-Pujol


def most_items_by_pairs(groups: int) -> int:
    return int(MOST_ITEMS_BY_PAIRS / groups**0.25)


def matrix_moments(
    prepared: Prepared, items: tuple[str, ...], settings: CfaSettings
) -> tuple[Moments, tuple[Note, ...]]:
    if settings.estimator != "ml" or settings.keep_gaps:
        raise DimredError("MLR, WLSMV and FIML need the rows. A correlation matrix allows only ML.")
    if (rows := prepared.observations) is None:
        raise DimredError("To test a model on a correlation matrix, give its sample size (n).")
    preparation = for_items(prepared.table, prepared.preparation, items)
    chosen = prepare(prepared.table, preparation)
    order = [chosen.columns.index(name) for name in preparation.columns]
    given = correlations_of(chosen, "pearson")
    return Moments(rows, given.matrix[np.ix_(order, order)] * (rows - 1) / rows), given.notes


def moments_of(answers: Answers, settings: CfaSettings) -> dict[str, Moments]:
    """For each group. As in lavaan, one group has no mean structure unless FIML or units do."""
    most = most_items_by_pairs(len(answers.groups))
    if len(answers.items) > most and (settings.estimator == "wlsmv" or settings.keep_gaps):
        raise DimredError(
            f"WLSMV and FIML take at most {most} items here, and the model has "
            f"{len(answers.items)}. Use fewer items or groups, or MLR on complete rows."
        )
    found = {}
    for name, values in answers.groups.items():
        where = f" in the group {name}" if name else ""
        _refuse_thin(values, answers.items, where)
        found[name] = moments = _moments(values, answers.designs[name], settings)
        if isinstance(moments, OrdinalMoments) and len(moments.locked_pairs):
            pair = listing(np.array(answers.items)[moments.locked_pairs[0]])
            raise DimredError(
                f"The answers to {pair} never cross{where}, so their polychoric correlation is "
                "perfect and cannot be weighed. Leave one out, or use MLR."
            )
        if not (name or settings.keep_gaps or answers.designs[name].unit_count):
            found[name] = replace(found[name], means=None)
    return found


def _moments(values: np.ndarray, design: Design, settings: CfaSettings) -> Moments:
    is_robust = settings.estimator == "mlr"
    if settings.estimator == "wlsmv":
        return ordinal_moments(np.column_stack([_codes(column) for column in values.T]), design)
    if settings.keep_gaps:
        return incomplete_moments(values, design, is_robust)
    means = np.average(values, axis=0, weights=design.cases)
    centered = values - means
    weighted = centered * np.sqrt(design.weights)[:, None] if design.weight else centered
    covariances = weighted.T @ weighted / design.total
    return Moments(design.total, covariances, means, centered if is_robust else None, design)


def _codes(column: np.ndarray) -> np.ndarray:
    codes = ordinal_codes(column)
    assert codes is not None, "`with_shared_answers` has refused measures."
    return codes


def _refuse_thin(values: np.ndarray, items: tuple[str, ...], where: str) -> None:
    if len(values) <= len(items):
        raise DimredError(
            f"A model of {len(items)} items needs more than {len(items)} usable rows, and there "
            f"are {len(values)}. Use fewer items, or leave out those with many gaps."
        )
    present = ~np.isnan(values)
    complete = values[present.all(axis=1)]
    if len(complete) < len(values):
        together = present.T.astype(float) @ present
        first, second = np.unravel_index(np.argmin(together), together.shape)
        if together[first, second] < _FEWEST_TOGETHER:
            pair = listing(dict.fromkeys((items[first], items[second])))
            raise DimredError(f"Too few rows{where} answer {pair} together. Leave one item out.")
    if constant := listing(np.array(items)[np.nanmax(values, axis=0) == np.nanmin(values, axis=0)]):
        raise DimredError(f"Every usable row{where} has the same {constant}. Leave it out.")
    if len(complete) == len(values) or len(complete) > len(items) + 10:
        with np.errstate(invalid="ignore", divide="ignore"):
            refuse_singular(np.atleast_2d(np.corrcoef(complete.T)), items)


def with_shared_answers(answers: Answers) -> Answers:
    """Ordinal answers in which every group uses the same steps, as equal thresholds require.

    A step that one group never chose is joined, in all groups, to the next towards the middle.
    """
    groups, joined = {name: values.copy() for name, values in answers.groups.items()}, []
    for at, item in enumerate(answers.items):
        columns = [values[:, at] for values in groups.values()]
        pooled = np.concatenate(columns)
        steps = np.unique(pooled[~np.isnan(pooled)])
        if len(steps) > MOST_CATEGORIES:
            raise DimredError(
                f"WLSMV is for ratings of at most {MOST_CATEGORIES} steps, and {item} has "
                f"{len(steps):,} values. Use MLR, or leave {item} out."
            )
        shared = steps[np.all([np.isin(steps, column) for column in columns], axis=0)]
        if len(shared) < 2 and len(groups) > 1:
            raise DimredError(
                f"The groups share fewer than two answers to {item}, so it cannot be compared as "
                "a rating. Leave it out, or use MLR."
            )
        for step in np.setdiff1d(steps, shared):
            below, above = shared[shared < step], shared[shared > step]
            goes_down = len(below) and (step > np.nanmedian(pooled) or not len(above))
            neighbor = below[-1] if goes_down else above[0]
            for column in columns:
                column[column == step] = neighbor
            joined.append(f"{step:g} to {neighbor:g} in {item}")
    notes = answers.notes
    if joined:
        text = (
            "An answer that one group never gave was joined to its neighbour, in every group: "
            f"{listing(joined, most=12)}."
        )
        notes += (info("answers-joined", text),)
    if (fewest := min(answers.sizes.values())) < _FEW_ROWS_FOR_ORDINAL:
        each = " in each group" * (len(groups) > 1)
        text = (
            f"WLSMV wants about {_FEW_ROWS_FOR_ORDINAL} rows{each}, and has {fewest:,}. "
            "Its standard errors and tests may be too hopeful."
        )
        notes += (warning("few-rows-for-wlsmv", text),)
    return replace(answers, groups=groups, notes=notes)

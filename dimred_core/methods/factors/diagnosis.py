"""What is wrong with a factor solution, or worth knowing about it, in words."""

from collections.abc import Iterator

import numpy as np

from dimred_core.methods.factors import scales
from dimred_core.methods.factors.keying import key_conflicts
from dimred_core.methods.factors.model import EfaModel
from dimred_core.notes import Note, counted, info, listing, warning

LEAST_KMO = 0.5  # Kaiser's limit of the acceptable


def diagnose(model: EfaModel, columns: tuple[str, ...]) -> tuple[Note, ...]:
    return (*_faults(model, columns), *_direction(model, columns), *_remarks(model, columns))


def _named(columns: tuple[str, ...], chosen: np.ndarray) -> str:
    return listing(np.array(columns)[chosen], most=12)


def _faults(model: EfaModel, columns: tuple[str, ...]) -> Iterator[Note]:
    factors, suggested = model.loadings.shape[1], model.screening.suggested_k
    if suggested == 0:
        yield warning(
            "no-factors",
            "Parallel analysis finds no factor: the columns are no more related than chance "
            "allows, so these loadings describe chance.",
        )
    elif model.screening.adequacy.kmo < LEAST_KMO:
        yield warning(
            "low-kmo",
            f"KMO is {model.screening.adequacy.kmo:.2f}, below {LEAST_KMO}: the columns share too "
            "little for factors to be trusted. Use PCA to summarise them.",
        )
    if not model.converged:
        yield warning(
            "not-converged",
            "The extraction did not converge. Try fewer factors, or another extraction.",
        )
    if model.heywood.any():
        yield warning(
            "heywood-case",
            f"Heywood case: the factors claim all of the variance of "
            f"{_named(columns, model.heywood)}, or more, which no real measure allows. "
            f"{'Try fewer factors, or leave' if factors > 1 else 'Leave'} out what is named.",
        )
    homes = scales.home_factors(model.loadings)
    sizes = np.bincount(homes[homes >= 0], minlength=factors)
    thin = np.flatnonzero(sizes < scales.FEWEST_ITEMS) + 1
    if len(thin) and suggested != 0:
        yield warning(
            "thin-factors",
            f"Fewer than three items belong to {'factors' if len(thin) > 1 else 'factor'} "
            f"{listing(thin)}, which is too few to define a factor.",
        )


def _direction(model: EfaModel, columns: tuple[str, ...]) -> Iterator[Note]:
    yield from key_conflicts(scales.own_loadings(model.loadings), model.stated, columns)
    for scale in model.scales:
        along, against = (_named(columns, scale.items[scale.reversed == x]) for x in (False, True))
        if model.undecided[scale.factor]:
            yield warning(
                "direction-undecided",
                f"Factor {scale.factor + 1} may be upside down. It rises with {along}, and falls "
                f"with {against}. The data cannot tell which half is reverse-keyed, so state the "
                "reverse-keyed items.",
            )
        elif np.any(model.loadings[scale.items[scale.reversed], scale.factor] > 0):
            yield info(
                "factor-upside-down",
                f"Factor {scale.factor + 1} points the way of its reverse-keyed items, so a high "
                f"score means low answers to {along}.",
            )


def _remarks(model: EfaModel, columns: tuple[str, ...]) -> Iterator[Note]:
    pattern, suggested = model.loadings, model.screening.suggested_k
    if suggested and suggested != pattern.shape[1]:
        yield info(
            "other-count-suggested",
            f"The eigenvalues suggest {counted(suggested, 'factor')}, not {pattern.shape[1]}.",
        )
    remarks = {
        "reverse-keyed": (
            "Taken as reverse-keyed, since they run against the rest of their scale, and turned "
            "round for reliability",
            model.reverse_keyed & ~model.unsure_items & ~model.stated,
        ),
        "cross-loading": (
            f"Cross-loading, at {scales.SALIENT} or more on two factors",
            scales.cross_loading(pattern),
        ),
        "weak-items": (
            f"Weak, with no loading of {scales.SALIENT} or more, and so in no scale",
            scales.home_factors(pattern) < 0,
        ),
        "low-item-kmo": (
            f"Sharing little with the other columns (KMO below {LEAST_KMO})",
            model.screening.adequacy.item_kmo < LEAST_KMO,
        ),
    }
    if unlike := listing(scale.factor + 1 for scale in model.scales if scale.unlike_units):
        yield info(
            "alpha-standardised",
            f"Alpha is standardised where the items are in unlike units: factor {unlike}.",
        )
    for code, (remark, chosen) in remarks.items():
        if chosen.any():
            yield info(code, f"{remark}: {_named(columns, chosen)}.")

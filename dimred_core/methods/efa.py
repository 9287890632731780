"""Exploratory factor analysis."""

from dataclasses import dataclass, replace

import numpy as np

from dimred_core.data.input_kinds import BY_TOTALS
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.column_arrays import moments
from dimred_core.data.weights import cases_of
from dimred_core.errors import DimredError
from dimred_core.methods.base import Examination, Fit, Method, k_setting, lowered
from dimred_core.methods.factors import fit_statistics, scores
from dimred_core.methods.factors.correlations import KINDS, correlations_of
from dimred_core.methods.factors.diagnosis import diagnose
from dimred_core.methods.factors.extraction import EXTRACTIONS, extract
from dimred_core.methods.factors.keying import keyed_signs, reverse_setting, stated_items
from dimred_core.methods.factors.model import EfaModel
from dimred_core.methods.factors.questionnaire import find_questionnaire, ratings_only
from dimred_core.methods.factors.rotation import ROTATIONS, STARTS, Rotated, rotate
from dimred_core.methods.factors.scales import own_loadings, reverse_keyed, scales_of
from dimred_core.methods.factors.screening import Screening, one_thread_if_small, screen
from dimred_core.methods.factors.tables import FactorTables
from dimred_core.notes import Note, counted, info, listing, warning
from dimred_core.parameters import Settings, seed_setting, setting
from dimred_core.stored import stored
from dimred_core.work import portion

_NO_OBLIMAX = warning(
    "rotation-withdrawn",
    "Oblimax is not offered, since it can merge two factors into one. Quartimax was used, which "
    "is its form for uncorrelated factors.",
)
_DEPENDENT_COUNTS = {
    "units": "The eigenvalues show {}, with the likeness of each unit's rows allowed for.",
    "within": "Parallel analysis of how the columns move within each unit found {}.",
    "changes": "Parallel analysis of the columns' changes over time found {}.",
    "trend": "The columns drift steadily together, which counts as {}.",
}


@stored("efa")
@dataclass(frozen=True)
class EfaSettings(Settings):
    k: int | None = k_setting(None, "Factors (k)", "By default, tests of the eigenvalues decide.")
    rotation: str = setting(
        "oblimin",
        label="Rotation",
        help="Turns the factors so that each item loads on few. It does not change the fit.",
        choices=ROTATIONS | {"oblimax": "Oblimax (withdrawn: runs quartimax)"},
    )
    extraction: str = setting(
        "minres",
        label="Extraction",
        help="How loadings are estimated. On good data the three agree closely.",
        choices=EXTRACTIONS,
    )
    correlation: str = setting(
        "pearson",
        label="Correlations",
        help="Polychoric suits ratings with few steps. Spearman resists outliers.",
        choices=KINDS,
    )
    scores: str = setting(
        "regression",
        label="Scores",
        help="Regression is closest to the factors, Bartlett is unbiased, and ten Berge keeps "
        "the factors' correlations.",
        choices=scores.SCORES,
        advanced=True,
    )
    starts: int = setting(
        STARTS,
        label="Rotation starts",
        help="A rotation can stick at a poor solution, so the best of at least this many is kept.",
        low=1,
        high=1_000,
        advanced=True,
    )
    seed: int = seed_setting()
    reverse: tuple[str, ...] = reverse_setting()


def fit(prepared: Prepared, settings: EfaSettings) -> Fit:
    if prepared.matrix:
        settings = replace(settings, correlation="pearson")
    with portion(0, 0.4):
        screening = screen(prepared, settings.correlation, settings.seed)
    with one_thread_if_small(prepared):
        return _fit(prepared, settings, screening)


def _fit(prepared: Prepared, settings: EfaSettings, screening: Screening) -> Fit:
    k, notes = _how_many(settings.k, screening)
    if settings.rotation == "oblimax":
        settings, notes = replace(settings, rotation="quartimax"), (*notes, _NO_OBLIMAX)
    stated = stated_items(prepared.table, settings.reverse, prepared.columns)
    matrix, observations = screening.correlations.matrix, screening.correlations.observations
    with portion(0.4, 0.5):
        extracted = extract(matrix, k, settings.extraction)
    with portion(0.5, 1):
        rotated = rotate(extracted.loadings, settings.rotation, settings.seed, settings.starts)
    signs = keyed_signs(own_loadings(rotated.pattern), stated)
    rotated = rotated.turned(np.where(signs, signs, 1.0))
    weights = scores.score_weights(matrix, rotated.pattern, rotated.phi, settings.scores)
    plain = correlations_of(prepared, "pearson").matrix
    cases = cases_of(prepared.weights)
    mean, deviations = (None, None) if prepared.matrix else moments(prepared.values.T, cases)
    with portion(1, 1):
        against = reverse_keyed(rotated.pattern, stated)
        scales = scales_of(rotated.pattern, against, plain, _original_units(prepared, deviations))
    model = EfaModel(
        screening=screening,
        loadings=rotated.pattern,
        phi=rotated.phi,
        weights=weights,
        determinacy=scores.determinacy(matrix, rotated.structure, weights),
        fit=fit_statistics.exploratory_fit(matrix, extracted.loadings, observations),
        scales=scales,
        heywood=extracted.heywood,
        converged=extracted.converged,
        mean=mean,
        deviations=deviations,
        stated_reverse=tuple(np.flatnonzero(stated).tolist()),
    )
    notes += screening.correlations.notes + diagnose(model, prepared.columns)
    notes += _rotation_notes(rotated) + _input_notes(prepared)
    points = rotated.pattern.copy() if prepared.matrix else model.place(prepared.values)
    return Fit(points, replace(settings, k=k), model, notes)


def _how_many(asked: int | None, screening: Screening) -> tuple[int, tuple[Note, ...]]:
    columns = len(screening.correlations.matrix)
    most = fit_statistics.most_factors(columns)
    if asked is not None:
        if asked > most:
            df = fit_statistics.degrees_of_freedom(columns, asked)
            raise DimredError(
                f"Too many factors: {columns} columns can identify at most {most}, not {asked}"
                f"{f' (degrees of freedom {df})' if df < 0 else ''}. Lower k, or add columns."
            )
        return asked, ()
    if screening.suggested_k is None:
        raise DimredError(
            "A matrix does not show how many factors are real. Give the number of rows behind the "
            "correlations (n), or set k."
        )
    if screening.suggested_k == 0:
        raise DimredError(
            "There are no factors here: parallel analysis finds the columns no more related than "
            "chance allows. To extract some all the same, set k."
        )
    k, notes = lowered("k", screening.suggested_k, most, f"{columns} columns identify no more")
    return k, (info("factors-counted", count_sentence(screening)), *notes)


def count_sentence(screening: Screening) -> str:
    found, horn = screening.counted, screening.parallel
    text = f"Parallel analysis found {counted(horn.count if horn else 0, 'factor')}."
    if found and found.basis in _DEPENDENT_COUNTS:
        text = _DEPENDENT_COUNTS[found.basis].format(counted(found.count, "factor"))
    elif found and horn and found.count != horn.count:
        reason = "factors that correlate" if found.count > horn.count else "unlike difficulties"
        text = (
            f"The next eigenvalue test found {counted(found.count, 'factor')}. Parallel analysis, "
            f"which does not allow for {reason}, finds {horn.count}."
        )
    if found and found.has_minor_factor:
        text += " A further one stands above chance, but too few items would belong to it."
    return text


def _original_units(prepared: Prepared, deviations: np.ndarray | None) -> np.ndarray:
    """Alpha is about the sum of the items as they were answered, whatever the scaling."""
    units, scale = np.ones(len(prepared.columns)), prepared.preparer.scaling.scale
    units[: len(scale)] = scale
    return units if deviations is None else units * deviations


def _rotation_notes(rotated: Rotated) -> tuple[Note, ...]:
    starts = rotated.starts
    if rotated.starts_at_best == starts:
        return ()
    text = f"{rotated.starts_at_best} of the rotation's {starts} starts reached the best solution."
    if rotated.starts_at_best > 1:
        return (info("rotation-starts", text),)
    return (
        warning(
            "rotation-unsettled",
            f"Only {text} It may not have converged: try more starts or fewer factors.",
        ),
    )


def _input_notes(prepared: Prepared) -> tuple[Note, ...]:
    if prepared.matrix:
        return (
            info(
                "loadings-as-coordinates",
                "A matrix has no rows to score, so the coordinates are the loadings.",
            ),
        )
    if (found := find_questionnaire(prepared)) is None:
        return ()
    return (
        info(
            "not-all-ratings",
            f"{len(found.items)} columns are ratings. Exclude "
            f"the rest ({listing(found.others)}) if they are not items.",
        ),
    )


def _as_items(prepared: Prepared) -> tuple[Preparation, tuple[Note, ...]]:
    if prepared.preparation.scaling != BY_TOTALS:
        return ratings_only(prepared)
    # Shares add up to one, so their correlations are singular.
    text = "Factors take the counts as measurements, so one of them may be the row's total."
    return replace(prepared.preparation, scaling="standard"), (warning("totals-kept", text),)


def examine(prepared: Prepared, fitted: Fit[EfaSettings, EfaModel]) -> Examination:
    return Examination(None, FactorTables(fitted.model, prepared.columns).details())


METHOD = Method(
    name="efa",
    title="Factor analysis",
    purpose="Which latent traits explain these columns?",
    settings=EfaSettings,
    fit=fit,
    axis="Factor",
    takes=frozenset({"rows", "correlation", "similarity"}),
    keeps_gaps=True,
    uses_weights=True,
    narrowed=_as_items,
    examine=examine,
)

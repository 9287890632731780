"""The paragraphs that report a confirmatory model in a paper."""

from collections.abc import Iterator

import numpy as np

from dimred_core.analyses.confirmation import paper_tables
from dimred_core.analyses.confirmation.breaks import CFI_DROP, MARKED_GAP
from dimred_core.analyses.confirmation.choice import Origin
from dimred_core.analyses.confirmation.confirmation import Confirmation
from dimred_core.analyses.confirmation.design import Design
from dimred_core.analyses.confirmation.findings import confirmation_finding
from dimred_core.analyses.confirmation.indices import LIMITS, FitIndices
from dimred_core.analyses.confirmation.invariance import Invariance
from dimred_core.analyses.confirmation.invariance_findings import PARTS
from dimred_core.analyses.confirmation.sample import Answers
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.factors.paper import SMALLEST_P, Paper, index_text, p_text
from dimred_core.methods.factors.tables import short_number
from dimred_core.notes import counted, listing

_ESTIMATION = {
    "ml": "maximum likelihood (ML)",
    "mlr": "maximum likelihood with robust standard errors and the Yuan–Bentler scaled test (MLR)",
    "wlsmv": "diagonally weighted least squares on thresholds and polychoric correlations, with "
    "robust standard errors and a mean- and variance-adjusted test (WLSMV)",
}
_FILLINGS = {"knn": "nearest neighbours", "iterative": "regression"}
_ORIGINS = {
    "theory": "",
    "other rows": "The model was derived from a random half of the sample and tested on the other.",
    "same rows": "The model was derived from the same cases, so this test does not confirm it.",
}
_VERDICTS = {
    "model-fits": "The model fitted {how}",
    "model-fits-own-rows": "The model fitted {how}",
    "model-falls-short": "The model did not reach an acceptable fit",
    "model-fit-disputed": "The fit was acceptable by the scaled indices but not by the robust ones",
    "too-few-rows": "The model was not rejected, but the sample was too small to show that it fits",
    "too-few-units": "There were too few clusters for a fair test of fit",
    "untestable-model": "The model was saturated, so its fit could not be tested",
    "improper-model": "The solution was improper, and should not be interpreted",
    "hollow-factor": "The model was not supported, since a factor's loadings were too weak",
    "items-unrelated": "The items were no more related than chance allows, so fit is uninformative",
}


def confirmatory_paper(tested: Confirmation, across: Invariance | None, origin: Origin) -> Paper:
    paragraphs = [_method(tested, origin), _result(tested, origin)]
    tables = list(paper_tables.model_tables(tested))
    if across:
        paragraphs += [_invariance_method(across, origin), _invariance_result(across)]
        tables += paper_tables.invariance_tables(across)
    return Paper(tuple(" ".join(filter(None, each)) for each in paragraphs), tuple(tables))


def _method(tested: Confirmation, origin: Origin) -> Iterator[str]:
    settings = tested.settings
    source = "" if tested.answers else "the correlation matrix of "
    yield (
        f"A confirmatory factor model with {_shape(tested)} was fitted to {source}"
        f"{len(tested.loadings)} items (N = {tested.rows:,}) by {_ESTIMATION[settings.estimator]}, "
        "in Dimred."
    )
    yield from _design(tested.answers.design) if tested.answers else ()
    yield _ORIGINS[origin]
    yield _gaps(tested.answers, settings) if tested.answers else ""
    anchor = "first loading" if settings.identification == "marker" else "variance"
    if not tested.layout.stated[tested.layout.fixed != 0].any():
        turned = " (−1 where that turns it the way of the key)" * bool(
            (tested.layout.fixed < 0).any()
        )
        yield f"Each factor was scaled by fixing its {anchor} at 1{turned}."
    good, fair = ([short_number(limits[at]) for limits in LIMITS.values()] for at in (0, 1))
    yield (
        f"Fit was judged good at CFI ≥ {good[0]}, RMSEA ≤ {good[1]} and SRMR ≤ {good[2]}, and "
        f"acceptable at {listing(fair)}."
    )


def _design(design: Design) -> Iterator[str]:
    if design.weight:
        kind = "frequency" if design.is_frequency else "sampling"
        yield f"Cases were weighted by their {kind} weights ({design.weight})."
    if design.of_changes:
        yield f"The items were first differences, in the order of {design.unit}."
    if design.unit_count:
        clusters = design.unit_noun if design.is_series else design.unit
        yield (
            f"Standard errors and tests were robust to clustering by {clusters} "
            f"({design.unit_count:,} clusters)."
        )


def _shape(tested: Confirmation) -> str:
    count, higher = tested.loadings.shape[1], tested.higher_loadings.shape[1]
    if tested.general and tested.general.is_bifactor:
        return f"a general factor and {counted(count - 1, 'specific factor')} (a bifactor model)"
    if higher:
        return (
            f"{counted(count, 'first-order factor')} and {counted(higher, 'higher-order factor')}"
        )
    linked = np.triu(tested.correlations, 1).any()
    return "one factor" if count == 1 else f"{count} {'' if linked else 'un'}correlated factors"


def _gaps(answers: Answers, settings: CfaSettings) -> str:
    dropped = answers.offered - answers.rows
    if answers.filling:
        how = _FILLINGS.get(answers.filling, f"the item's {answers.filling}")
        return f"Missing answers were imputed once, by {how}."
    if not answers.incomplete:
        deleted = f"Of {answers.offered:,} cases, {dropped:,} with a missing answer were deleted."
        return deleted if dropped else "These cases had no missing answers."
    how = "pairwise deletion" if settings.missing == "pairwise" else "full-information ML (FIML)"
    return f"The {counted(answers.incomplete, 'case')} with missing answers were kept by {how}" + (
        f", and {dropped:,} with no answer were left out." if dropped else "."
    )


def _fit(fit: FitIndices) -> str:
    test = f"χ²({fit.df}) = {fit.chisq:,.2f}"
    if fit.p is not None and not np.isnan(fit.p):
        test += f", p {'= ' * (fit.p >= SMALLEST_P)}{p_text(fit.p)}"
    return (
        f"{test}, CFI = {index_text(fit.cfi)}, TLI = {index_text(fit.tli)}, RMSEA = "
        f"{index_text(fit.rmsea)}, 90% CI [{index_text(fit.rmsea_low)}, "
        f"{index_text(fit.rmsea_high)}], SRMR = {index_text(fit.srmr)}"
    )


def _result(tested: Confirmation, origin: Origin) -> Iterator[str]:
    fit, general = tested.fit, tested.general
    verdict = _VERDICTS[confirmation_finding(tested, origin).code]
    yield f"{verdict.format(how='acceptably' if fit.misses(good=True) else 'well')}, {_fit(fit)}."
    if fit.cfi_robust is not None:
        robust = index_text(fit.cfi_robust), index_text(fit.rmsea_robust)
        yield f"The robust CFI was {robust[0]} and the robust RMSEA {robust[1]}."
    sizes = np.abs(tested.loadings.to_numpy())
    yield f"Standardised loadings, without their signs, {_range(sizes[sizes > 0])}."
    reliability = tested.validity.query("items > 1")["composite_reliability"].to_numpy()
    if len(reliability) and not (general and general.is_bifactor):
        yield f"Composite reliability {_range(reliability)}."
    if general:
        omegas = short_number(general.omega_hierarchical), short_number(general.omega_total)
        yield f"Omega hierarchical was {omegas[0]} and omega total {omegas[1]}."


def _range(values: np.ndarray) -> str:
    low, high = short_number(values.min()), short_number(values.max())
    return f"came to {low}" if low == high else f"ranged from {low} to {high}"


def _invariance_method(across: Invariance, origin: Origin) -> Iterator[str]:
    tested = [level for level, outcome in across.outcomes.items() if outcome != "untestable"]
    models = ("threshold" if level == "thresholds" else level for level in tested)
    sizes = paper_tables.group_sizes(across)
    yield (
        f"Measurement invariance across {across.column} ({sizes}) was tested with a sequence of "
        f"{listing(['configural', *models])} models."
    )
    yield "These used both halves of the sample." * (origin == "other rows")
    if across.settings.estimator == "wlsmv":
        yield "They were identified as Wu and Estabrook (2016) recommend for ordinal items."
    yield from (note.text for note in across.notes if note.code == "answers-joined")
    yield (
        f"A level was rejected if CFI fell by more than {short_number(CFI_DROP)} with a "
        f"significant χ² difference, or if one item differed significantly by at least "
        f"{MARKED_GAP} standard deviations. Items were then freed one by one, by score tests."
    )


def _invariance_result(across: Invariance) -> Iterator[str]:
    fit = across.steps[0].fit
    how = "did not reach an acceptable fit" if fit.falls_short else "was retained"
    yield f"The configural model {how if across.proper else 'was improper'}, {_fit(fit)}."
    if fit.falls_short or not across.proper or not fit.items_related:
        yield "The further levels are therefore only descriptive, and no means were compared."
        return
    for level, outcome in across.outcomes.items():
        name = f"{level.removesuffix('s').capitalize()} invariance"
        items = listing((across.label(x.item) for x in across.breaks if x.level == level), most=50)
        if outcome == "holds":
            yield f"{name} held."
        elif outcome == "partial" and items:
            yield f"{name} held in part, after freeing the {PARTS[level]} of {items}."
        elif outcome == "partial":
            yield f"{name} held with no further item freed."
        elif outcome == "fails":
            yield f"{name} did not hold."

"""Whether a factor model holds, and holds across groups, in words."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

import pandas as pd

from dimred_core.analyses.confirmation.choice import Origin
from dimred_core.analyses.confirmation.confirmation import Confirmation
from dimred_core.analyses.confirmation.design import FEW_UNITS
from dimred_core.analyses.confirmation.hierarchy import GeneralFactor
from dimred_core.analyses.confirmation.indices import LIMITS, FitIndices
from dimred_core.analyses.factors.findings import RELIABLE, chi_square_words
from dimred_core.methods.factors.scales import SALIENT
from dimred_core.methods.factors.tables import fit_table
from dimred_core.notes import Finding, listing

LEAST_AVE, MOST_HTMT = 0.5, 0.85
_BAD_RMSEA = 0.1  # An interval that reaches this cannot rule out a plainly bad fit.
_MOSTLY_GENERAL = 0.8  # the usual omega hierarchical at which a total score is read as one trait
MODIFICATION_RULE = (
    "How far chi-square would fall if one more parameter were free. A model changed on this "
    "advice is exploratory again, and needs new rows to confirm it."
)
_HEADERS = {
    "estimate": "Estimate",
    "se": "Standard error",
    "standardized": "Standardised",
    "items": "Items",
    "composite_reliability": "Composite reliability",
    "ave": "AVE",
    "modification_index": "Δχ²",
    "expected_change": "Expected change",
    "omega": "Omega",
    "omega_specific": "Omega beyond the general factor",
}


def _fit_sentence(tested: Confirmation) -> str:
    fit = tested.fit
    text = (
        f"{tested.settings.estimation}: {'scaled ' * (fit.scaling_factor is not None)}"
        f"{chi_square_words(fit.chisq, fit.df, fit.p)}; CFI {fit.cfi:.3f}; TLI {fit.tli:.3f}; "
        f"RMSEA {fit.rmsea:.3f} ({fit.rmsea_low:.3f} to {fit.rmsea_high:.3f}); SRMR {fit.srmr:.3f}."
    )
    if fit.cfi_robust is None:
        return text
    return f"{text} Robust CFI {fit.cfi_robust:.3f}; robust RMSEA {fit.rmsea_robust:.3f}."


def shortfall(fit: FitIndices, robust: bool = False) -> str:
    return listing(
        f"{'robust ' * robust}{name.upper()} {value:.3f} is "
        f"{'below' if name == 'cfi' else 'above'} {LIMITS[name][1]:.2f}"
        for name, value in fit.misses(robust=robust).items()
    )


def confirmation_finding(tested: Confirmation, origin: Origin = "theory") -> Finding:
    fit, detail = tested.fit, _fit_sentence(tested)
    design = tested.answers and tested.answers.design
    noun = "cases" if design and design.is_frequency else "rows"
    noun = "changes over time" if design and design.of_changes else noun
    rows = f"{tested.rows:,} {'held-out ' * (origin == 'other rows')}{noun}"
    if not fit.items_related:
        text = "There is nothing to confirm: the items are no more related than chance allows."
        return Finding(
            "items-unrelated",
            text,
            "Any model fits unrelated items, so the fit means nothing.",
            "nothing",
        )
    if hollow := listing(tested.hollow_factors(SALIENT)):
        return Finding(
            "hollow-factor",
            f"The model is not confirmed: the items of {hollow} share too little.",
            detail,
            "caution",
        )
    if not tested.proper:
        return Finding(
            "improper-model",
            "The model is not confirmed: some estimates are impossible.",
            detail,
            "caution",
        )
    if fit.df == 0:
        text = "The model has no degrees of freedom: it fits any data, so it cannot be tested."
        return Finding(
            "untestable-model", text, "Add an item to test it. The estimates still hold.", "caution"
        )
    if fit.falls_short and design and 0 < design.unit_count < FEW_UNITS:
        units = f"{design.unit_count} {design.unit_noun}"
        text = f"The fit cannot be judged: {shortfall(fit)}, but with only {units}, a sound model "
        return Finding("too-few-units", f"{text}often does as badly.", detail, "caution")
    if fit.falls_short:
        text = f"The model falls short on {rows}: {shortfall(fit)}."
        return Finding("model-falls-short", text, detail, "caution")
    if fit.is_rejected and fit.misses(robust=True):
        text = (
            f"The fit to {rows} is in doubt: the scaled indices pass, but {shortfall(fit, True)}."
        )
        return Finding("model-fit-disputed", text, detail, "caution")
    if fit.misses() or (fit.rmsea_high > _BAD_RMSEA and not fit.is_rejected):
        text = f"The model is not rejected, but {rows} are too few to show that it fits."
        return Finding("too-few-rows", text, detail, "caution")
    text = f"The model fits {rows} {'acceptably' if fit.misses(good=True) else 'well'}."
    if origin == "same rows":
        return Finding(
            "model-fits-own-rows",
            f"{text} They also suggested it, so it is not confirmed.",
            detail,
            "caution",
        )
    return Finding("model-fits", text, detail)


def quality_findings(tested: Confirmation) -> Iterator[Finding]:
    """A bifactor model's narrow factors are what is left over, so AVE and HTMT do not apply."""
    general = tested.general if tested.proper and tested.fit.items_related else None
    if general:
        yield _omega_finding(general, tested.fit)
    if not (general and general.is_bifactor):
        yield validity_finding(tested)


def _omega_finding(general: GeneralFactor, fit: FitIndices) -> Finding:
    is_one_trait = general.omega_hierarchical >= _MOSTLY_GENERAL
    reading = "can be read as one trait" if is_one_trait else "is not a measure of it alone"
    text = (
        f"Omega hierarchical is {general.omega_hierarchical:.2f}: that share of the total score's "
        f"variance is the general factor's, so the total {reading}"
        f"{', if the model is right' * fit.falls_short}."
    )
    detail = (
        f"All factors together explain {general.omega_total:.2f} (omega total). The general factor "
        f"has {general.explained_common_variance:.0%} of the common variance."
    )
    tone: Literal["found", "caution"] = (
        "found" if is_one_trait and not fit.falls_short else "caution"
    )
    return Finding("omega-hierarchical", text, detail, tone)


def validity_finding(tested: Confirmation) -> Finding:
    table = tested.validity[tested.validity["items"] > 1]
    if table.empty or not tested.fit.items_related or not tested.proper:
        return Finding(
            "validity-unjudged", "Validity cannot be judged for this model.", tone="nothing"
        )
    unreliable = listing(table.index[table["composite_reliability"] < RELIABLE])
    diffuse = listing(table.index[table["ave"] < LEAST_AVE])
    faults = [f"composite reliability is below {RELIABLE} for {unreliable}"] * bool(unreliable)
    faults += [f"AVE is below {LEAST_AVE} for {diffuse}"] * bool(diffuse)
    text = (
        f"Convergent validity is in doubt: {'; '.join(faults)}."
        if faults
        else "Convergent validity holds: every factor is reliable, and explains at least half of "
        "its items' variance."
    )
    ratios = {pair: tested.htmt.loc[pair] for pair in combinations(table.index, 2)}
    if alike := [f"{a} with {b} ({x:.2f})" for (a, b), x in ratios.items() if x >= MOST_HTMT]:
        text += f" Discriminant validity fails: HTMT reaches {MOST_HTMT} for {listing(alike)}."
    elif ratios:
        text += f" Discriminant validity holds: HTMT is at most {max(ratios.values()):.2f}."
    detail = (
        "AVE is the share of its items' variance that a factor explains. HTMT estimates how "
        "strongly two factors correlate; near 1, they are one."
    )
    detail += " These figures rest on a model that falls short." * tested.fit.falls_short
    is_doubtful = faults or alike or tested.fit.falls_short
    return Finding("validity", text, detail, "caution" if is_doubtful else "found")


def confirmation_tables(tested: Confirmation) -> dict[str, pd.DataFrame]:
    """Every table of a tested model, under headers for reading."""
    tables = {
        "Fit": fit_table(tested.fit),
        "Estimates": _one_name(tested.parameters),
        "Modification indices": _one_name(tested.modifications),
    }
    if tested.general:
        tables["Subscales"] = tested.general.subscales
    if not (tested.general and tested.general.is_bifactor):
        tables |= {"Validity": tested.validity, "HTMT": tested.htmt}
    return {
        title: table.rename(columns={} if title == "HTMT" else _HEADERS).reset_index(
            drop=isinstance(table.index, pd.RangeIndex), names="Factor", allow_duplicates=True
        )
        for title, table in tables.items()
    }


def _one_name(table: pd.DataFrame) -> pd.DataFrame:
    """A cell that holds only =~ would be taken for a formula."""
    parts = ["left", "operator", "right"]
    names = [" ".join(line).strip() for line in table[parts].to_numpy()]
    return pd.concat([pd.DataFrame({"Parameter": names}), table.drop(columns=parts)], axis=1)

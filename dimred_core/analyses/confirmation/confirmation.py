"""Test one stated factor model."""

from dataclasses import asdict, dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation import tables
from dimred_core.analyses.confirmation.design import for_design
from dimred_core.analyses.confirmation.direction import direction_notes, oriented
from dimred_core.analyses.confirmation.estimation import Estimate
from dimred_core.analyses.confirmation.estimators import (
    matrix_moments,
    moments_of,
    with_shared_answers,
)
from dimred_core.analyses.confirmation.hierarchy import GeneralFactor, general_factor, restructured
from dimred_core.analyses.confirmation.indices import FitIndices, fit_indices
from dimred_core.analyses.confirmation.inference import Inference
from dimred_core.analyses.confirmation.layout import Layout
from dimred_core.analyses.confirmation.sample import Answers, whole_answers
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.starting import first_fit, for_sample, identified_layout
from dimred_core.analyses.confirmation.syntax import parse_model
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.factors.keying import stated_items
from dimred_core.notes import Note, info, listing, warning


@dataclass(frozen=True, eq=False)
class Confirmation:
    settings: CfaSettings
    model: str  # with the lines that its structure adds
    reverse: tuple[str, ...]  # the items that were stated to be reverse-keyed
    layout: Layout
    answers: Answers | None  # None for a correlation matrix
    item_correlations: np.ndarray
    rows: int
    fit: FitIndices
    parameters: pd.DataFrame
    loadings: pd.DataFrame  # standardised; items by factors, 0 outside the model
    higher_loadings: pd.DataFrame  # the same, of those factors on any higher ones
    correlations: pd.DataFrame  # between the factors that have items
    general: GeneralFactor | None
    modifications: pd.DataFrame
    validity: pd.DataFrame
    htmt: pd.DataFrame
    htmt2: pd.DataFrame  # from geometric means
    proper: bool  # false if a variance is negative or the factors' correlations are impossible
    notes: tuple[Note, ...]

    def hollow_factors(self, least: float) -> list[str]:
        """Factors on which fewer than two items (or the only one) load by at least this much."""
        both = pd.concat([self.loadings, self.higher_loadings]).fillna(0.0)
        if self.general and self.general.is_bifactor:  # Its narrow factors may rightly be faint.
            both = both[[self.general.name]]
        strong, listed = (both.abs() >= least).sum(), (both != 0).sum()
        return list(strong.index[strong < listed.clip(upper=2)])

    def summary(self) -> dict[str, Any]:
        return {
            "columns": list(self.loadings.index),
            "factors": list(self.loadings.columns),
            "fit": asdict(self.fit),
            "parameters": self.parameters.to_dict("records"),
            "loadings": self.loadings.to_numpy(),
            "phi": self.correlations.to_numpy(),
            "modification_indices": self.modifications.to_dict("records"),
            "composite_reliability": self.validity["composite_reliability"].to_numpy(),
            "ave": self.validity["ave"].to_numpy(),
            "htmt": self.htmt.to_numpy(),
            "htmt2": self.htmt2.to_numpy(),
        } | (self.general.summary() if self.general else {})


@stage
def confirm(
    prepared: Prepared,
    settings: CfaSettings,
    within: np.ndarray | None = None,
    reverse: tuple[str, ...] = (),
) -> Confirmation:
    """Fit to the table's rows, or to those at the positions `within`."""
    settings = for_design(settings, prepared)
    text = restructured(settings.model, settings.structure)
    model, answers = parse_model(text), None
    if prepared.matrix:
        sample, notes = matrix_moments(prepared, model.items, settings)
    else:
        answers = whole_answers(prepared, model.items, within, settings.keep_gaps)
        answers = with_shared_answers(answers) if settings.estimator == "wlsmv" else answers
        sample, notes = moments_of(answers, settings)[""], answers.notes
    stated = stated_items(prepared.table, reverse, model.items)
    layout = for_sample(identified_layout(model, settings.identification), sample)
    estimate = first_fit(layout, [sample], sample)
    faults = improper(estimate)
    estimate = oriented(estimate, stated)
    inference, implied = Inference(estimate), estimate.groups[0].implied
    (loadings, higher, *_), measured = implied.standardized(), layout.members.any(axis=0)
    factors, general = np.array(model.factors), general_factor(implied)
    is_higher = higher.any(axis=0)
    correlations = implied.factor_correlations[np.ix_(measured, measured)]
    return Confirmation(
        settings=settings,
        model=text,
        reverse=tuple(compress(model.items, stated)),
        layout=estimate.layout,
        answers=answers,
        item_correlations=sample.correlations,
        rows=round(sample.rows),
        fit=fit_indices(inference),
        parameters=tables.parameter_table(inference),
        loadings=pd.DataFrame(loadings[:, measured], model.items, factors[measured]),
        higher_loadings=pd.DataFrame(higher[:, is_higher], factors, factors[is_higher]),
        correlations=pd.DataFrame(correlations, factors[measured], factors[measured]),
        general=general,
        modifications=tables.modification_table(estimate),
        validity=tables.validity_table(estimate),
        htmt=tables.htmt_table(estimate, geometric=False),
        htmt2=tables.htmt_table(estimate, geometric=True),
        proper=not faults,
        notes=notes + faults + direction_notes(estimate, stated) + _shared_items(layout, general),
    )


def improper(estimate: Estimate, group: int = 0, where: str = "") -> tuple[Note, ...]:
    """Warnings for estimates that no population could have. Refuses a factor with no variance."""
    implied, layout, notes = estimate.groups[group].implied, estimate.layout, []
    if hollow := listing(np.array(layout.factors)[np.diag(implied.factor_covariances) <= 0]):
        is_bifactor = len(layout.factors) > 1 and layout.members.all(axis=0).any()
        where += " beyond the general factor" if is_bifactor else ""
        raise DimredError(
            f"The items of {hollow} have nothing in common{where}: the factor's variance comes "
            "out at or below 0. Drop it, or choose items that correlate with one another."
        )
    variances = np.r_[np.diag(implied.residuals), np.diag(implied.disturbances)]
    if negative := listing(np.array(layout.items + layout.factors)[variances < 0]):
        text = (
            f"Heywood case{where}: the residual variance of {negative} is negative, which is "
            "impossible. The model is wrong there, or the sample is too small."
        )
        notes.append(warning("heywood-case", text))
    elif np.linalg.eigvalsh(implied.factor_correlations)[0] < -1e-9:
        text = (
            f"The correlations between factors{where} are impossible (above 1, or contradictory). "
            "Merge the factors that correlate most."
        )
        notes.append(warning("impossible-correlations", text))
    return tuple(notes)


def _shared_items(layout: Layout, general: GeneralFactor | None) -> tuple[Note, ...]:
    """An item under two factors may be meant, or may be a slip for another item."""
    usual = 2 if general and general.is_bifactor else 1
    shared = listing(np.array(layout.items)[layout.members.sum(axis=1) > usual])
    return (info("cross-loadings", f"Listed under more than one factor: {shared}."),) * bool(shared)

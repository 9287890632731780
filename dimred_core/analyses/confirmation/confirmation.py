"""Test one stated factor model."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation import tables
from dimred_core.analyses.confirmation.estimation import Estimate, maximize
from dimred_core.analyses.confirmation.indices import FitIndices, fit_indices
from dimred_core.analyses.confirmation.layout import lay_out
from dimred_core.analyses.confirmation.sample import whole_moments
from dimred_core.analyses.confirmation.starting import refuse_unidentified, starting_values
from dimred_core.analyses.confirmation.syntax import EXAMPLE, parse_model
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.notes import Note, listing, warning
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored


@stored("cfa")
@dataclass(frozen=True)
class CfaSettings(Settings):
    model: str = setting("", label="Model", help=f"One line for each factor, such as {EXAMPLE}")
    identification: str = setting(
        "marker",
        label="Scale of factors",
        help="Changes the raw estimates, but not the fit or the standardised loadings.",
        choices={"marker": "First loading is 1", "variance": "Variance is 1"},
    )
    group: str | None = setting(
        None,
        label="Compare across",
        help="Tests whether the items measure the same thing in each group or period.",
    )


@dataclass(frozen=True, eq=False)
class Confirmation:
    settings: CfaSettings
    rows: int
    fit: FitIndices
    parameters: pd.DataFrame
    loadings: pd.DataFrame  # standardised; items by factors, 0 outside the model
    correlations: pd.DataFrame  # between factors
    modifications: pd.DataFrame
    validity: pd.DataFrame
    htmt: pd.DataFrame
    htmt2: pd.DataFrame  # from geometric means
    proper: bool  # false if a variance is negative or the factors' correlations are impossible
    notes: tuple[Note, ...]

    def hollow_factors(self, least: float) -> list[str]:
        """Factors on which fewer than two items (or the only one) load by at least this much."""
        strong, listed = (self.loadings.abs() >= least).sum(), (self.loadings != 0).sum()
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
        }


@stage
def confirm(
    prepared: Prepared, settings: CfaSettings, within: np.ndarray | None = None
) -> Confirmation:
    """Fit by maximum likelihood, to the table's rows at the positions `within` if given."""
    model = parse_model(settings.model)
    sample, notes = whole_moments(prepared, model.items, within)
    layout = lay_out(model, settings.identification)
    refuse_unidentified(layout)
    estimate = maximize(layout, [sample], starting_values(layout, sample)[None])
    faults = improper(estimate)
    loadings, _, correlations = tables.standardized_parts(estimate.groups[0])
    return Confirmation(
        settings=settings,
        rows=sample.rows,
        fit=fit_indices(estimate),
        parameters=tables.parameter_table(estimate),
        loadings=pd.DataFrame(loadings, model.items, model.factors),
        correlations=pd.DataFrame(correlations, model.factors, model.factors),
        modifications=tables.modification_table(estimate),
        validity=tables.validity_table(estimate),
        htmt=tables.htmt_table(estimate, geometric=False),
        htmt2=tables.htmt_table(estimate, geometric=True),
        proper=not faults,
        notes=notes + faults + upside_down(estimate),
    )


def improper(estimate: Estimate, group: int = 0, where: str = "") -> tuple[Note, ...]:
    """Warnings for estimates that no population could have. Refuses a factor with no variance."""
    fitted, layout, notes = estimate.groups[group], estimate.layout, []
    if hollow := listing(np.array(layout.factors)[np.diag(fitted.covariances) <= 0]):
        raise DimredError(
            f"The items of {hollow} have nothing in common{where}: the factor's variance comes "
            "out at or below 0. Choose items that correlate with one another."
        )
    if negative := listing(np.array(layout.items)[np.diag(fitted.residuals) < 0]):
        notes.append(
            f"Heywood case{where}: the residual variance of {negative} is negative, which is "
            "impossible. The model is wrong there, or the sample is too small."
        )
    if np.linalg.eigvalsh(tables.standardized_parts(fitted)[2])[0] < 0:
        notes.append(
            f"The correlations between factors{where} are impossible (above 1, or contradictory). "
            "Merge the factors that correlate most."
        )
    return tuple(warning("improper-estimates", text) for text in notes)


def upside_down(estimate: Estimate) -> tuple[Note, ...]:
    """As in lavaan, a factor points the way of its first item, even a reverse-keyed one."""
    turned = np.sign(estimate.groups[0].loadings).sum(axis=0) < 0
    if not turned.any():
        return ()
    return (
        warning(
            "factor-upside-down",
            f"Most items load against {listing(np.array(estimate.layout.factors)[turned])}, since "
            "a factor points the way of its first item. Read its correlations and means with that "
            "in mind, or list another item first.",
        ),
    )

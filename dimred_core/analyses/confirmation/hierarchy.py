"""Models with a general factor: writing them, and how much of the total score it explains."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation.implied import Implied
from dimred_core.analyses.confirmation.syntax import (
    Specification,
    parse_model,
    quoted,
    unwrapped,
    write_model,
)
from dimred_core.errors import DimredError


@dataclass(frozen=True, eq=False)
class GeneralFactor:
    """From standardised items, with those that load against the general factor turned."""

    name: str
    is_bifactor: bool  # or else second-order
    omega_hierarchical: float  # its share of the variance of the sum of all items
    omega_total: float  # the share of all factors together
    explained_common_variance: float
    subscales: pd.DataFrame  # for each narrower factor: omega, and what is not the general factor's

    def summary(self) -> dict[str, Any]:
        return {
            "general_factor": self.name,
            "omega_hierarchical": self.omega_hierarchical,
            "omega_total": self.omega_total,
            "explained_common_variance": self.explained_common_variance,
            "subscales": self.subscales.to_dict("index"),
        }


def restructured(text: str, structure: str) -> str:
    """The model's text, with the lines that the chosen structure adds."""
    if structure == "as_written":
        return text
    model = parse_model(text)
    factors, added = list(model.factors), []
    if structure != "uncorrelated":
        least = 3 if structure == "second_order" else 2
        if len(factors) < least or model.is_higher_order or spanning_factor(model):
            raise DimredError(
                f"A general factor is added to {least} or more factors that have none yet. "
                "Change the model, or leave its structure as written."
            )
        general = "General"
        while general in (*factors, *model.items):
            general += "_"
        below = factors if structure == "second_order" else model.items
        added.append(write_model({general: below}))
        factors = [] if structure == "second_order" else [general, *factors]
    settled = [{term.left, term.right} for term in model.terms if term.operator == "~~"]
    lower = {term.right for term in model.terms if term.operator == "=~"}
    factors = [factor for factor in factors if factor not in lower]
    for at, factor in enumerate(factors):
        if others := [other for other in factors[at + 1 :] if {factor, other} not in settled]:
            added.append(f"{quoted(factor)} ~~ {' + '.join(f'0*{quoted(x)}' for x in others)}")
    return "\n".join([unwrapped(text).strip(), *added])


def spanning_factor(model: Specification) -> str | None:
    """The factor, among several, on which every item loads."""
    spanning = (name for name in model.factors if set(model.indicators(name)) == set(model.items))
    return next(spanning, None) if len(model.factors) > 1 else None


def general_factor(implied: Implied) -> GeneralFactor | None:
    """If one factor reaches every item, and is uncorrelated with what the others add."""
    layout, variances = implied.layout, np.diag(implied.disturbances)
    alone = np.count_nonzero(implied.disturbances, axis=0) == 1
    found = np.flatnonzero(implied.total_loadings.all(axis=0) & alone & (variances > 0))
    if len(variances) < 2 or len(found) != 1:
        return None
    general, scales = int(found[0]), np.diag(implied.covariances) ** -0.5
    loadings = implied.total_loadings[:, general] * np.sqrt(variances[general]) * scales
    keys = np.outer(np.sign(loadings) * scales, np.sign(loadings) * scales)
    total, common = implied.covariances * keys, (implied.covariances - implied.residuals) * keys

    def omegas(items: np.ndarray) -> tuple[float, float]:
        whole = items @ total @ items
        return items @ common @ items / whole, (items @ np.abs(loadings)) ** 2 / whole

    lines = {}
    for at, (name, members) in enumerate(zip(layout.factors, layout.members.T, strict=True)):
        if at != general and members.any():
            omega, borrowed = omegas(members.astype(float))
            lines[name] = (members.sum(), omega, omega - borrowed)
    omega, hierarchical = omegas(np.ones(len(loadings)))
    return GeneralFactor(
        name=layout.factors[general],
        is_bifactor=not implied.higher_loadings[:, general].any(),
        omega_hierarchical=float(hierarchical),
        omega_total=float(omega),
        explained_common_variance=float(loadings @ loadings / np.trace(common)),
        subscales=pd.DataFrame.from_dict(
            lines, orient="index", columns=["items", "omega", "omega_specific"]
        ),
    )

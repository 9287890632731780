"""What the user can choose about a confirmatory model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dimred_core.analyses.confirmation.syntax import EXAMPLE
from dimred_core.errors import DimredError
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
    estimator: str = setting(
        "ml",
        label="Estimator",
        help="ML takes the items to be normal. MLR corrects its tests for items that are not. "
        "WLSMV takes them as ordered ratings.",
        choices={"ml": "ML", "mlr": "MLR (robust)", "wlsmv": "WLSMV (ordinal)"},
    )
    keep_gaps: bool = setting(
        False,
        label="Use rows with gaps",
        help="Every answer then counts: by FIML under ML and MLR, and pair by pair under WLSMV.",
    )
    structure: str = setting(
        "as_written",
        label="Structure",
        help="A second-order factor explains why the factors correlate. A bifactor model gives "
        "every item a general factor beside its own.",
        choices={
            "as_written": "As written",
            "uncorrelated": "Uncorrelated factors",
            "second_order": "Second-order factor",
            "bifactor": "Bifactor",
        },
    )

    @property
    def missing(self) -> str:
        """lavaan's word for what is done with gaps."""
        if not self.keep_gaps:
            return "listwise"
        return "pairwise" if self.estimator == "wlsmv" else "fiml"

    @property
    def estimation(self) -> str:
        """The estimator as papers name it: "MLR with FIML"."""
        how = {"fiml": " with FIML", "pairwise": ", pairwise"}.get(self.missing, "")
        return self.estimator.upper() + how


def reading_fiml(options: Mapping[str, Any]) -> dict[str, Any]:
    """`missing="fiml"` is lavaan's way to say `keep_gaps`. Other methods keep their defaults."""
    if str(options.get("missing")).lower() != "fiml":
        return dict(options)
    if str(options.get("estimator")).lower() == "wlsmv":
        raise DimredError(
            "FIML needs a likelihood, and WLSMV has none. Set missing to pairwise, or the "
            "estimator to ml or mlr."
        )
    return {**options, "missing": None, "keep_gaps": True}

"""A factor model's numbers as labelled tables, for reading and for export."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from dimred_core.methods.base import Detail
from dimred_core.methods.factors import scales
from dimred_core.methods.factors.model import EfaModel
from dimred_core.methods.orientation import reading_order
from dimred_core.methods.result import Result
from dimred_core.notes import listing

FIT_LABELS = {
    "chisq": "Chi-square",
    "df": "df",
    "p": "p",
    "cfi": "CFI",
    "tli": "TLI",
    "rmsea": "RMSEA",
    "rmsea_low": "90% from",
    "rmsea_high": "90% to",
    "srmr": "SRMR",
    "rmsr": "RMSR",
    "scaling_factor": "Scaling",
    "cfi_robust": "Robust CFI",
    "tli_robust": "Robust TLI",
    "rmsea_robust": "Robust RMSEA",
    "aic": "AIC",
    "bic": "BIC",
}
_RESERVED = ("Item", "Factor", "Communality", "Uniqueness", "KMO", "Remark")


def short_number(value: float, places: int = 2) -> str:
    """A loading as journals print it: two decimals, and no leading zero."""
    text = f"{value:z.{places}f}"
    return "" if np.isnan(value) else text.replace("0.", ".", int(abs(value) < 1))


def fit_table(fit: Any) -> pd.DataFrame:
    """One line, of an exploratory or a confirmatory fit."""
    known = {key: value for key, value in asdict(fit).items() if value is not None}
    return pd.DataFrame([{label: known[key] for key, label in FIT_LABELS.items() if key in known}])


class FactorTables:
    """`names` are the user's; a factor without one is "Factor 1" and so on."""

    def __init__(self, model: EfaModel, columns: Sequence[str], names: Sequence[str] = ()) -> None:
        self.model, self.items = model, pd.Index(columns, name="Item")
        self.order = reading_order(model.loadings, weak_below=scales.SALIENT)
        self.names: list[str] = []
        for at in range(model.loadings.shape[1]):
            name = (names[at] if names else "") or f"Factor {at + 1}"
            while name in (*self.names, *_RESERVED, *columns):
                name += f" ({at + 1})"
            self.names.append(name)

    @classmethod
    def of(cls, result: Result, names: Sequence[str] = ()) -> Self:
        return cls(cast(EfaModel, result.model), result.columns, names)

    def by_item(self, values: np.ndarray) -> pd.DataFrame:
        """Any items-by-factors matrix, with each factor's items together."""
        return pd.DataFrame(values, self.items, self.names).iloc[self.order]

    def loadings(self) -> pd.DataFrame:
        pattern, communalities = self.model.loadings, self.model.communalities
        flags = {
            "reverse-keyed": self.model.reverse_keyed & ~self.model.unsure_items,
            "key not stated": self.model.unsure_items,
            "cross-loads": scales.cross_loading(pattern),
            "weak": scales.home_factors(pattern) < 0,
            "Heywood case": self.model.heywood,
        }
        return self.by_item(pattern).assign(
            Communality=communalities[self.order],
            Uniqueness=1 - communalities[self.order],
            KMO=self.model.screening.adequacy.item_kmo[self.order],
            Remark=[", ".join(word for word in flags if flags[word][at]) for at in self.order],
        )

    def correlations(self) -> pd.DataFrame:
        return pd.DataFrame(self.model.phi, pd.Index(self.names, name="Factor"), self.names)

    def factors(self) -> pd.DataFrame:
        columns = {
            "Sum of squared loadings": self.model.explained,
            "Share of variance": self.model.variance_shares(),
            "Score determinacy": self.model.determinacy,
        }
        return pd.DataFrame(columns, pd.Index(self.names, name="Factor"))

    def residuals(self) -> pd.DataFrame:
        return pd.DataFrame(self.model.residuals, self.items, self.items.rename(None))

    def largest_residuals(self, count: int = 10) -> pd.DataFrame:
        first, second = np.triu_indices(len(self.items), 1)
        left = self.model.residuals[first, second]
        top = np.argsort(-np.abs(left))[:count]
        pairs = {"Item": self.items[first[top]], "With": self.items[second[top]]}
        return pd.DataFrame({**pairs, "Residual correlation": left[top]})

    def reliability(self) -> pd.DataFrame:
        lines = [
            (
                self.names[scale.factor],
                len(scale.items),
                scale.alpha,
                scale.standardized_alpha,
                np.nan if scale.omega is None else scale.omega,
                listing(self.items[scale.items[scale.reversed]], most=len(self.items)),
            )
            for scale in self.model.scales
        ]
        headers = ["Factor", "Items", "Alpha", "Standardised alpha", "Omega", "Reversed"]
        return pd.DataFrame(lines, columns=headers).set_index("Factor")

    def item_reliability(self) -> pd.DataFrame:
        lines = [
            (self.items[item], self.names[scale.factor], *numbers)
            for scale in self.model.scales
            for item, *numbers in zip(
                scale.items, scale.reversed, scale.item_rest, scale.alpha_if_dropped, strict=True
            )
        ]
        headers = ["Item", "Factor", "Reversed", "Correlation with the rest", "Alpha if dropped"]
        return pd.DataFrame(lines, columns=headers).set_index("Item")

    def details(self) -> tuple[Detail, ...]:
        structure, weights = self.by_item(self.model.structure), self.by_item(self.model.weights)
        tables = (
            ("Loadings", "Each factor's own effect on each item.", self.loadings()),
            ("Structure", "Each item's correlation with each factor.", structure),
            ("Factor correlations", "How the factors go together.", self.correlations()),
            ("Factors", "What each explains, and how well scores capture it.", self.factors()),
            ("Reliability", "Of the sum of each factor's items.", self.reliability()),
            ("Item reliability", "What each item adds to its scale.", self.item_reliability()),
            ("Largest residuals", "What the factors fail to explain.", self.largest_residuals()),
            ("Score weights", "They multiply standardised items.", weights),
            ("Fit", "How well the factors reproduce the correlations.", fit_table(self.model.fit)),
        )
        return tuple(
            Detail(title, caption, "table", frame.reset_index(drop=frame.index.name is None))
            for title, caption, frame in tables
        )

"""Correspondence analysis of counts, and its multiple form for categories.

Both are principal components of the prepared values with a mass on each row, since preparing has
already put those in the chi-square geometry.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.counts.preparer import CountsPreparer, row_totals
from dimred_core.data.counts.recognition import are_whole
from dimred_core.data.input_kinds import BY_TOTALS
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.choices import category_columns
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.methods.base import Fit, Method, Model, k_setting, lowered
from dimred_core.methods.orientation import fixed_signs
from dimred_core.notes import Note, info, listing
from dimred_core.parameters import Settings
from dimred_core.stored import stored

_NO_INERTIA = 1e-13


@stored("ca")
@dataclass(frozen=True)
class CaSettings(Settings):
    k: int = k_setting(2, "Axes (k)", "How many axes to keep.")


@stored("ca-model")
@dataclass(frozen=True, eq=False)
class CaModel(Model):
    """A column is one of the table's or, in the multiple form, one level of a category."""

    inertias: np.ndarray  # of every axis, kept or not
    axes: np.ndarray  # columns by kept axes, each of unit length
    masses: np.ndarray  # of the columns
    column_inertias: np.ndarray
    gain: float  # from prepared values to chi-square distances
    variables: int = 0  # how many categories, in the multiple form
    counted: float = 0.0  # the grand total, if the cells are whole counts
    freedom: int = 0

    @property
    def k(self) -> int:
        return self.axes.shape[1]

    @property
    def column_coordinates(self) -> np.ndarray:
        """Principal coordinates, as the rows' are."""
        return self.axes * np.sqrt(self.inertias[: self.k] / self.masses[:, None])

    @property
    def loadings(self) -> np.ndarray:
        """Each column's correlation with each axis, by which a name follows its axis."""
        return np.sign(self.axes) * np.sqrt(self.column_cos2)

    @property
    def column_contributions(self) -> np.ndarray:
        """In per cent of each axis."""
        return 100 * self.axes**2

    @property
    def column_cos2(self) -> np.ndarray:
        own = np.where(self.column_inertias > _NO_INERTIA, self.column_inertias, np.inf)
        return self.axes**2 * self.inertias[: self.k] / own[:, None]

    @property
    def chi_square(self) -> float:
        return float(self.counted * self.inertias.sum())

    @property
    def p_value(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.freedom, self.chi_square))

    def first(self, k: int) -> "CaModel":
        return replace(self, axes=self.axes[:, :k].copy())

    def place(self, values: np.ndarray) -> np.ndarray:
        return values @ (self.axes * self.gain)

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates @ self.axes.T / self.gain

    def variance_shares(self) -> np.ndarray:
        return self.inertias / self.inertias.sum()

    def summary(self) -> dict[str, Any]:
        keys = {
            "eigenvalues": self.inertias,
            "variance_ratio": self.variance_shares(),
            "column_coordinates": self.column_coordinates,
            "column_contributions": self.column_contributions,
            "column_cos2": self.column_cos2,
        }
        if not self.counted:
            return keys
        return keys | {"chi_square": self.chi_square, "df": self.freedom, "p_value": self.p_value}


def row_sizes(prepared: Prepared) -> np.ndarray:
    """How much each row counts: its total, or 1 for a row of categories, times any weight."""
    sizes = prepared.weights.cases if prepared.weights else np.ones(len(prepared.rows))
    if isinstance(preparer := prepared.preparer, CountsPreparer):
        return sizes * row_totals(_cells(prepared).T, preparer.missing_shares)
    return sizes


@stage
def correspondence_axes(prepared: Prepared) -> CaModel:
    """Every axis that has inertia. A change of k slices this."""
    preparer, (rows, columns), sizes = prepared.preparer, prepared.values.shape, row_sizes(prepared)
    variables, counted = len(preparer.categories), 0.0
    if isinstance(preparer, CountsPreparer):
        masses, gain = preparer.scaling.center / preparer.total, 1.0
        counted = float(sizes.sum()) if are_whole(_cells(prepared)) else 0.0
    else:
        one = preparer.categories[0]
        masses = np.concatenate([each.shares for each in preparer.categories]) / variables
        gain = float(1 / (one.weights[0] * np.sqrt(one.shares[0] * variables)))
    residuals = prepared.values * (gain * np.sqrt(sizes / sizes.sum()))[:, None]
    if rows > columns:
        inertias, axes = (x[..., ::-1] for x in np.linalg.eigh(residuals.T @ residuals))
    else:
        axes, singular, _ = np.linalg.svd(residuals.T, full_matrices=False)
        inertias = singular**2
    inertias = inertias[: min(rows - 1, columns - max(variables, 1))]
    inertias = np.where(inertias > _NO_INERTIA * inertias[0], inertias, 0)
    axes = axes[:, : np.count_nonzero(inertias)]
    own = np.einsum("ij,ij->j", residuals, residuals)
    freedom = (rows - 1) * (columns - 1)
    return CaModel(
        inertias, axes * fixed_signs(axes), masses, own, gain, variables, counted, freedom
    )


def fit(prepared: Prepared, settings: CaSettings) -> Fit:
    full = correspondence_axes(prepared)
    k, notes = lowered("k", settings.k, full.k, "the table has no more axes")
    model = full.first(k)
    return Fit(model.place(prepared.values), replace(settings, k=k), model, notes)


def counts_or_categories(prepared: Prepared) -> tuple[Preparation, tuple[Note, ...]]:
    """The table as one or the other, with a note if it was not so already."""
    asked, preparer = prepared.preparation, prepared.preparer
    if prepared.matrix or preparer.is_sparse:
        return asked, ()
    numbers = [column.name for column in preparer.numbers]
    labels = [x for x in category_columns(prepared.table) if prepared.roles[x] is Role.LABEL]
    labels = [name for name in labels if name != asked.label and not asked.columns]
    chosen = [each.column for each in preparer.categories]
    if chosen or (asked.scaling != BY_TOTALS and len(labels) > max(len(numbers), 1)):
        return _as_categories(asked, chosen or labels, numbers)
    if asked.transform != "none" or asked.winsorize:
        raise DimredError("Correspondence analysis takes counts as they are. Leave out "
                          "transform and winsorize.")  # fmt: skip
    if asked.scaling == BY_TOTALS:
        return asked, ()
    note = info("taken-as-counts", "Correspondence analysis takes the cells as counts.")
    return replace(asked, scaling=BY_TOTALS), (note,)


def _as_categories(
    asked: Preparation, categories: list[str], numbers: list[str]
) -> tuple[Preparation, tuple[Note, ...]]:
    if len(categories) < 2:
        raise DimredError(
            f"Multiple correspondence analysis needs at least 2 category columns, and has only "
            f"{categories[0]}. Name more in categorical."
        )
    if not numbers:
        return asked, ()
    text = (
        f"Multiple correspondence analysis takes only categories. Left out: {listing(numbers)}. "
        "To use them, name them in categorical, or choose pca, which takes both."
    )
    roles = (*asked.roles, *(f"{name}={Role.LABEL}" for name in numbers))
    return replace(asked, categorical=tuple(categories), roles=roles), (info("numbers-left", text),)


def _cells(prepared: Prepared) -> np.ndarray:
    return prepared.frame[list(prepared.preparer.inputs)].to_numpy(float)


METHOD = Method(
    name="ca",
    title="Correspondence analysis",
    purpose="Which rows go with which columns, in a table of counts or categories?",
    settings=CaSettings,
    fit=fit,
    axis="Axis",
    uses_weights=True,
    narrowed=counts_or_categories,
)

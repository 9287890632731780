"""Kernel PCA with a Gaussian kernel: exact on small tables, through landmarks on large ones."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.errors import DimredError
from dimred_core.methods.base import Detail, Fit, Method, Model, components_setting, lowered_to_rank
from dimred_core.methods.large_tables import in_blocks
from dimred_core.methods.proximity.distances import squared_euclidean
from dimred_core.methods.proximity.inner_products import centered_twice, leading_eigenpairs
from dimred_core.notes import info
from dimred_core.parameters import Settings, seed_setting, setting
from dimred_core.stored import stored

# The usual median is too wide to tell one ring from another, and below this dense regions take
# every leading component.
_WIDTH_QUANTILE = 0.3
_SHOWN_COMPONENTS = 10


@stored("kernel-pca")
@dataclass(frozen=True)
class KernelPcaSettings(Settings):
    k: int = components_setting()
    width: float | None = setting(
        None,
        label="Kernel width",
        help="Rows much closer than this count as alike. Wide is like PCA; narrow follows curves. "
        "By default, the distance that 30% of pairs lie within.",
        low=0,
    )
    landmarks: int = setting(
        2_000,
        label="Landmarks",
        help="Larger tables are fitted to this many random rows, and the rest placed among them.",
        low=10,
        high=10_000,
        advanced=True,
    )
    seed: int = seed_setting()


@stored("kernel-pca-model")
@dataclass(frozen=True, eq=False)
class KernelPcaModel(Model):
    keeps_rows: ClassVar[bool] = True

    center: np.ndarray
    landmarks: np.ndarray  # centred
    width: float
    weights: np.ndarray  # landmarks by components
    offset: np.ndarray  # the landmarks' mean projection
    shares: np.ndarray  # of the variance in the kernel's space, for some unkept components too

    def place(self, values: np.ndarray) -> np.ndarray:
        def project(block: np.ndarray) -> np.ndarray:
            squares = squared_euclidean(block - self.center, self.landmarks)
            return _kernel(squares, self.width) @ self.weights - self.offset

        return in_blocks(project, values, len(self.landmarks))

    def summary(self) -> dict[str, Any]:
        return {"kernel_variance_ratio": self.shares}

    def details(self, columns: tuple[str, ...]) -> tuple[Detail, ...]:
        numbers = np.arange(1, len(self.shares) + 1)
        frame = pd.DataFrame({"Component": numbers, "Share of variance (%)": 100 * self.shares})
        caption = (
            "Variance as the kernel sees it, which cannot be compared with PCA's. If a component "
            "that you left out is nearly as large as those you kept, raise k and look at it too."
        )
        return (Detail("Size of each component", caption, "bar", frame),)


def _kernel(squares: np.ndarray, width: float) -> np.ndarray:
    """The kernel less 1, which centring ignores, and which keeps its digits when it is wide."""
    squares *= -1 / width**2
    return np.expm1(squares, out=squares)


def _default_width(squares: np.ndarray) -> float:
    return float(np.sqrt(np.quantile(squares[squares > 0], _WIDTH_QUANTILE)))


def fit(prepared: Prepared, settings: KernelPcaSettings) -> Fit:
    values = prepared.values
    chosen = values[sample_rows(len(values), settings.landmarks, settings.seed)]
    center = np.median(chosen, axis=0)
    landmarks = chosen - center
    squares = squared_euclidean(landmarks, landmarks)
    if not squares.any():
        raise DimredError("Nearly all rows are the same. Remove the repeated rows, or use PCA.")
    width = _default_width(squares) if settings.width is None else settings.width
    if not 1e-6 < width / np.sqrt(squares.max()) < 1e6 and settings.width is not None:
        raise DimredError(
            f"A width of {width:g} is out of all proportion to the distances between rows. "
            f"Leave it unset, or try a value near {_default_width(squares):.3g}."
        )
    kernel = _kernel(squares, width)
    centered = centered_twice(kernel)
    eigenvalues, axes = leading_eigenpairs(centered, max(settings.k, _SHOWN_COMPONENTS))
    k, notes = lowered_to_rank(settings.k, len(eigenvalues))
    weights = axes[:, :k] / np.sqrt(eigenvalues[:k])
    weights -= weights.mean(axis=0)
    shares = eigenvalues / np.trace(centered)
    model = KernelPcaModel(center, landmarks, width, weights, kernel.mean(axis=0) @ weights, shares)
    if len(chosen) < len(values):
        text = f"The components come from {len(chosen):,} landmark rows, chosen at random."
        notes += (
            info("fitted-to-sample", f"{text} All {len(values):,} rows were then placed on them."),
        )
    return Fit(model.place(values), replace(settings, k=k, width=width), model, notes)


METHOD = Method(
    name="kernel-pca",
    title="Kernel PCA",
    purpose="Is there curved structure, such as rings, that straight axes miss?",
    settings=KernelPcaSettings,
    fit=fit,
    axis="Kernel component",
)

"""What a method declares, and what its `fit` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np
import pandas as pd

from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.notes import Finding, Note, info
from dimred_core.parameters import Settings, setting


@dataclass(frozen=True, eq=False)
class Detail:
    """A method's own evidence, as data that any interface can draw or export."""

    title: str
    caption: str  # how to read it
    kind: Literal["line", "scatter", "bar", "table"]
    frame: pd.DataFrame  # for a chart, the first column is x and each other one a series
    x_marks: tuple[float, ...] = ()  # cut-offs to draw
    y_marks: tuple[float, ...] = ()
    y_title: str = ""  # by default the name of a lone series
    lines: tuple[str, ...] = ()  # the series of a scatter that are drawn as lines
    names_rows: bool = False  # the frame's index holds positions of rows in the table


@dataclass(frozen=True, eq=False)
class Examination:
    """How well a method fitted: a sentence to read first, and the evidence for it."""

    finding: Finding | None
    details: tuple[Detail, ...]


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted method. It holds only arrays, plain values and dataclasses, so it can be saved."""

    keeps_rows: ClassVar[bool] = False  # whether it holds a copy of training rows

    def place(self, values: Any) -> np.ndarray:
        """Coordinates for prepared rows. No row's place depends on the others."""
        raise DimredError("This model was fitted to a matrix, so it cannot place new rows.")

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray | None:
        """Prepared rows as the model sees them, if it has a way back."""
        return None

    def variance_shares(self) -> np.ndarray | None:
        """The share of variance on each axis, where that has a meaning."""
        return None

    def summary(self) -> dict[str, Any]:
        """This method's keys in `result.json`."""
        return {}

    def without_rows(self) -> "Model":
        """With nothing about any single training row. For a model that is not made of them."""
        return self

    def details(self, columns: tuple[str, ...]) -> tuple[Detail, ...]:
        return ()


SettingsT = TypeVar("SettingsT", bound=Settings)
ModelT = TypeVar("ModelT", bound=Model)


@dataclass(frozen=True, eq=False)
class Fit(Generic[SettingsT, ModelT]):
    coordinates: np.ndarray  # one row for each prepared row
    settings: SettingsT  # as really used
    model: ModelT
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    purpose: str  # the question that it answers, in one line
    settings: type[Settings]
    fit: Callable[[Prepared, Any], Fit]
    axis: str = "Dimension"  # what one axis is called; "" if the axes mean nothing
    takes: frozenset[str] = frozenset({"rows"})  # also "sparse", and the kinds of matrix
    keeps_gaps: bool = False  # fits around missing cells
    uses_weights: bool = False  # If not, a fit to weighted rows says so.
    # Given the table as prepared, a preparation of fewer columns, with a note if it differs.
    narrowed: Callable[[Prepared], tuple[Preparation, tuple[Note, ...]]] | None = None
    varies_by_seed: bool = False  # another seed gives a really different picture
    revision: int = 1  # raised when the same rows and settings come to give another result
    # Evidence that needs the data, or costs too much to compute with every fit.
    examine: Callable[[Prepared, Fit], Examination] | None = None


def k_setting(default: int | None, label: str, help: str) -> Any:
    return setting(default, label=label, help=help, low=1, slider=(1, 20, 1))


def components_setting() -> Any:
    return k_setting(2, "Components (k)", "How many components to keep.")


def lowered(name: str, asked: Any, most: Any, because: str) -> tuple[Any, tuple[Note, ...]]:
    """A setting held to what the table allows, with a note if that changed it."""
    if asked <= most:
        return asked, ()
    return most, (
        info(
            "setting-lowered", f"{name} was lowered from {asked:g} to {most:g}, because {because}."
        ),
    )


def lowered_to_rank(k: int, rank: int) -> tuple[int, tuple[Note, ...]]:
    return lowered("k", k, rank, "the table has no more components")

"""A project: the data's source, the recipe, the user's words and the fitted models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dimred_core.analyses.drift import Baseline
from dimred_core.analyses.names import Name
from dimred_core.cache import digest, stage
from dimred_core.data.loading import Reading, load, load_upload
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.base import Model
from dimred_core.methods.result import Result
from dimred_core.notes import Finding, listing
from dimred_core.project.recipe import Recipe
from dimred_core.stored import stored


@stored("source")
@dataclass(frozen=True, eq=False)
class Source:
    """A file exactly as it came, or a sample by name. It is never a path."""

    name: str
    content: bytes | None = None  # None for a sample

    @cached_property
    def cache_key(self) -> str:
        return digest(self.name, self.content)


@stage
def read_source(source: Source, reading: Reading) -> Table:
    if source.content is None:
        return load(f"sample:{source.name}")
    return load_upload(source.content, source.name, reading)


@stored("pin")
@dataclass(frozen=True)
class Pin:
    """A chart that the analyst put in the report."""

    title: str
    caption: str
    figure: str  # Plotly JSON
    made_with: str  # the choices in force when it was pinned
    key: str  # of its section in the report


@stored("write-up")
@dataclass(frozen=True)
class WriteUp:
    """What the analyst has done to the report."""

    title: str = ""
    notes: str = ""
    pins: tuple[Pin, ...] = ()
    order: tuple[str, ...] = ()  # section keys; any others follow in their usual order
    dropped: tuple[str, ...] = ()
    identifiers: bool = False
    raw_rows: bool = False


@stored("withheld-model")
@dataclass(frozen=True, eq=False)
class WithheldModel(Model):
    """Stands in for a model that is made of training rows, in a project saved without them."""


@stored("fitted")
@dataclass(frozen=True, eq=False)
class Fitted:
    result: Result
    baseline: Baseline | None = None  # what new rows are compared with
    summary: Mapping[str, Any] = field(default_factory=dict)  # as in result.json
    seeds: int = 1


@stored("project")
@dataclass(frozen=True, eq=False)
class Project:
    data_name: str
    recipe: Recipe = field(default_factory=Recipe)
    source: Source | None = None  # None when saved without the data
    names: tuple[Name, ...] = ()
    write_up: WriteUp = field(default_factory=WriteUp)
    fitted: tuple[Fitted, ...] = ()  # the first is the one that `apply` uses by default
    findings: tuple[Finding, ...] = ()

    @property
    def models(self) -> list[Fitted]:
        """The fitted methods that can place new rows."""
        return [one for one in self.fitted if not isinstance(one.result.model, WithheldModel)]

    def model(self, method: str | None = None) -> Fitted:
        for fitted in self.models:
            if method in (None, fitted.result.method):
                return fitted
        held = listing(fitted.result.method for fitted in self.models) or "none"
        raise DimredError(
            f"This project holds no {method or 'fitted'} model for new rows (it holds: {held}). "
            "Maps place new rows among the old ones, so they need a project saved with its data."
        )

"""A project: the data's source, the recipe, the user's words and the fitted models."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from dimred_core.analyses.base import Labeler, Runner, run_here
from dimred_core.analyses.drift import Baseline
from dimred_core.analyses.drift.analysis import Placement
from dimred_core.analyses.names import axis_signatures, names_for
from dimred_core.data.preparation import Preparation
from dimred_core.data.steps.choices import resolve, with_roles_kept
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.methods.base import Model
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result
from dimred_core.notes import Finding, listing
from dimred_core.project.recipe import Recipe
from dimred_core.project.source import Source
from dimred_core.stored import stored


@stored("pin")
@dataclass(frozen=True)
class Pin:
    """A chart that the analyst put in the report."""

    title: str
    caption: str
    figure: str  # Plotly JSON
    made_with: str  # the choices in force when it was pinned
    key: str  # of its section in the report
    quotes: tuple[str, ...] | None = None  # the columns whose values it prints, if that is known
    row_filter: str = ""  # apart from `made_with`, since it may name identifiers
    filtered_on: tuple[str, ...] = ()
    identifying: tuple[str, ...] = ()  # those of these columns that then said who a row is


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
    analyses: tuple[str, ...] = ()  # those whose numbers are in the summary, the method's own first

    @property
    def holds_rows(self) -> bool:
        """Whether its model is made of the training rows."""
        return self.result.model.keeps_rows or self.result.preparer.keeps_rows


@stored("project")
@dataclass(frozen=True, eq=False)
class Project:
    data_name: str
    recipe: Recipe = field(default_factory=Recipe)
    source: Source | None = None  # None when saved without the data
    write_up: WriteUp = field(default_factory=WriteUp)
    fitted: tuple[Fitted, ...] = ()  # the first is the one that `apply` uses by default
    labelers: tuple[Labeler, ...] = ()
    findings: tuple[Finding, ...] = ()
    data_digest: str = ""
    # Each column's role when the recipe was last changed. None is "anything but an input".
    roles: Mapping[str, Role | None] = field(default_factory=dict)
    other_sheets: Mapping[str, Recipe] = field(default_factory=dict)  # as they were left
    view: Mapping[str, Any] = field(default_factory=dict)  # colours and the like; changes no result

    @property
    def models(self) -> list[Fitted]:
        """The fitted methods that can place new rows."""
        return [one for one in self.fitted if not isinstance(one.result.model, WithheldModel)]

    def model(self, method: str | None = None) -> Fitted:
        name = method and find_method(method).name
        for fitted in self.models:
            if name in (None, fitted.result.method):
                return fitted
        held = listing(fitted.result.method for fitted in self.models) or "none"
        raise DimredError(
            f"This project holds no {name or 'fitted'} model for new rows (it holds: {held}). "
            "Maps place new rows among the old ones, so they need a project saved with its data."
        )

    def place(
        self, table: Table, method: str | None = None, runner: Runner = run_here
    ) -> Placement:
        fitted = self.model(method)
        result = fitted.result
        names = names_for(self.recipe.names, result.method, axis_signatures(result))
        return Placement(table, result, fitted.baseline, self.labelers, names, runner)

    def noting(self, table: Table) -> Self:
        """With the table's digest, and the roles that its columns have under the recipe."""
        try:
            roles = resolve(table, self.recipe[Preparation]).roles
        except DimredError:  # The recipe names a column that is not there, which its page says.
            roles = {}
        return replace(self, data_digest=table.digest, roles=roles)

    def recipe_for(self, table: Table) -> Recipe:
        """The recipe, with each role that Dimred would now guess otherwise made a choice."""
        try:
            choices = resolve(table, self.recipe[Preparation])
        except DimredError:
            return self.recipe
        kept = {}
        for name in self.roles.keys() & choices.roles.keys():
            then, now = self.roles[name], choices.roles[name]
            if then is None and now is Role.INPUT and table.frame[name].nunique() > 1:
                kept[name] = Role.IGNORED
            elif then not in (None, now):
                kept[name] = Role(str(then))
        if not kept:
            return self.recipe
        preparation = with_roles_kept(table, self.recipe[Preparation], dict(sorted(kept.items())))
        return self.recipe.choose(Preparation, **preparation.as_dict())

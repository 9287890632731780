"""One table under one recipe: the only place where the workflow is put together."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from dimred_core.analyses.base import Analysis, Runner, Section, Task, run_here
from dimred_core.analyses.confirmation.analysis import ModelTest
from dimred_core.analyses.drift.analysis import Placement
from dimred_core.analyses.fitted import MethodAnalysis, is_small
from dimred_core.analyses.maps.settings import MapChoices, usual_method
from dimred_core.analyses.names import renamed
from dimred_core.analyses.registry import Analyses
from dimred_core.data.loading import Reading, load
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Table
from dimred_core.data.text.columns import is_slow_to_prepare
from dimred_core.data.text.model_files import fetch_if_asked
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.pca import PcaSettings
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result
from dimred_core.notes import Note, info, listing
from dimred_core.parameters import Settings
from dimred_core.project.archive import replacing, save_project
from dimred_core.project.options import sections_of, with_options
from dimred_core.project.origin import Origin
from dimred_core.project.project import Fitted, Project, WriteUp
from dimred_core.project.recipe import Additions, Recipe
from dimred_core.project.reproduce import reproduction
from dimred_core.project.source import Source
from dimred_core.report.review import Checks, Review
from dimred_core.report.saving import Holding, fitted_of, labelers_of, project_of

S = TypeVar("S", bound=Settings)


class Study(Analyses):
    """Every analysis of one table, each worked out when it is first used. A study never changes.

    `data` is a path, `sample:NAME`, a DataFrame, an array or a `Table`. Keywords are the flags of
    `dimred review` with underscores, such as `target="churn"` or `method="umap"`.

    >>> study = Study("sample:wine")
    >>> study.components.suggested_k
    3
    """

    recipe: Recipe
    runner: Runner  # how slow work gets done
    _table: Table
    _origin: Origin
    _memory: dict[Any, Any]

    def __init__(self, data: Any, recipe: Recipe | None = None, **options: Any) -> None:
        origin, recipe = Origin(data), _with_reading(recipe or Recipe(), options)
        self._become(origin.read(recipe[Reading]), recipe, origin, run_here, options)

    @classmethod
    def resumed(cls, table: Table, recipe: Recipe, source: Source, runner: Runner) -> Self:
        """For a host that has read the table already, and does slow work in its own way."""
        study = cls.__new__(cls)
        study._become(table, recipe, Origin(source), runner, {})
        return study

    @property
    def table(self) -> Table:
        """The table as it was read. An edit to it reaches nothing in the study."""
        if Table not in self._memory or self._memory[Table].is_edited:
            self._memory[Table] = self._table.copy()
        return self._memory[Table]

    @property
    def own_table(self) -> Table:
        """For analyses and pages, which never edit it, and ask too often to check each time."""
        if "own table" not in self._memory:
            self._memory["own table"] = self._table.copy()
        return self._memory["own table"]

    def replace(self, recipe: Recipe | None = None, /, **options: Any) -> Self:
        """A new study with other choices. Stages that they do not touch are not done again."""
        study, recipe = (
            type(self).__new__(type(self)),
            _with_reading(recipe or self.recipe, options),
        )
        is_same = recipe[Reading] == self.recipe[Reading]
        table = self._table if is_same else self._origin.read(recipe[Reading])
        study._become(table, recipe, self._origin, self.runner, options)
        return study

    def named(self, analysis: str, names: Mapping[int, str]) -> Self:
        """A new study with names for some "components", "factors" or "groups", counted from 1."""
        subject = getattr(self, analysis, None)
        if subject is None or not hasattr(type(subject), "signatures"):
            raise DimredError(f"Components, factors and groups can be named, but not {analysis}.")
        given, signatures = self.recipe.names, subject.signatures
        for number, text in names.items():
            if number not in range(1, signatures.shape[1] + 1):
                raise DimredError(f"The {analysis} are numbered from 1 to {signatures.shape[1]}.")
            given = renamed(given, subject.name_kind, signatures, number - 1, text)
        return self.replace(replace(self.recipe, names=given))

    def cfa(self, model: str | None = None, **options: Any) -> ModelTest:
        """Test a model in lavaan's syntax or, with none, the explored one on held-out rows."""
        stated = {} if model is None else {"model": model, "model_from": "typed"}
        return self.replace(**(stated | options)).confirmation

    def drift(self, new_rows: Any, method: str | None = None, **reading: Any) -> Placement:
        """Where new rows fall under a method, and whether they have shifted."""
        chosen = self.recipe[Reading].for_new_rows(**reading)
        method = method or ("ca" if self.correspondence.is_usual else "pca")
        return self.placement(load(new_rows, **chosen.changed()), method)

    def place(self, new_rows: Any, method: str | None = None, **reading: Any) -> pd.DataFrame:
        """What `dimred apply` writes for these rows."""
        return self.drift(new_rows, method, **reading).rows

    @property
    def first_look(self) -> MethodAnalysis:
        """The quickest picture that needs no choice: components, or a linear map."""
        if self.correspondence.is_offered:
            return self.correspondence
        if not self.components.obstacle:
            return self.components
        if self.prepared().text:
            return self.map
        return self.about("mds" if self.own_table.matrix else "svd")

    @property
    def review(self) -> Review:
        """Every analysis that suits the table. One that is refused is skipped, with a note."""
        self.prepared()
        done: dict[Analysis, list[Section]] = {}
        skipped: dict[str, Note] = {}
        for analysis in self.analyses:
            try:
                if analysis.is_included:
                    sections, _ = list(analysis.sections()), analysis.summary()
                    done[analysis] = sections
            except DimredError as refusal:  # What rests on a refused analysis says the same.
                text = f"“{analysis.title}” was skipped. {refusal}"
                skipped.setdefault(str(refusal), info("skipped", text, analysis.title))
        return Review(done, list(skipped.values()))

    def report(self, path: str | os.PathLike[str], **write_up: Any) -> None:
        """Write the HTML report. Keywords are `title`, `notes`, `identifiers` and `raw_rows`."""
        from dimred_core.report.document import Report

        content = Report(self.review, WriteUp(**write_up)).html().encode()
        with replacing(Path(path).expanduser()) as file:
            file.write(content)

    def slides(self, path: str | os.PathLike[str], **write_up: Any) -> None:
        """Write the report's findings as a PowerPoint deck. Keywords are those of `report`."""
        from dimred_core.report.document import Report

        content = Report(self.review, WriteUp(**write_up)).slides()
        with replacing(Path(path).expanduser()) as file:
            file.write(content)

    def save(self, path: str | os.PathLike[str], data: Holding = "all") -> None:
        """Write a project, for `dr.open`, the app and `dimred apply`.

        `data` is "all", "needed" for only the rows that a model is made of, or "none".
        """
        if data not in ("all", "needed", "none"):
            raise DimredError(f"data must be all, needed or none, not {data!r}.")
        save_project(self.project(self.review, data), Path(path).expanduser())

    def reproduce(self, analysis: str | None = None) -> tuple[str, str]:
        """The command, and the Python lines, that give an analysis again, or the whole review."""
        return reproduction(self, analysis, self._origin.as_argument)

    # What analyses and hosts build on.

    @property
    def analyses(self) -> list[Analysis]:
        return [getattr(self, name) for name in self.declared()]

    @property
    def added(self) -> list[str]:
        """The analyses that `also` names."""
        return [name.strip() for entry in self.recipe[Additions].also for name in entry.split(",")]

    def settings(self, cls: type[S]) -> S:
        """Those in force, everywhere.

        PCA's k is the advised one unless it was set, and a named unit or time is no input.
        """
        if cls is Preparation and (roles := self.kind.implied_roles):
            return self.recipe.choose(cls, roles=(*roles, *self.recipe[Preparation].roles))[cls]
        if cls is PcaSettings and "k" not in self.recipe.chosen(cls):
            return self.recipe.choose(cls, k=self.components.usual_k)[cls]
        return self.recipe[cls]

    def method_settings(self, method: str) -> Settings:
        return self.settings(find_method(method).settings)

    def prepared(self, method: str = "pca", preparation: Preparation | None = None) -> Prepared:
        """The table under the user's preparation, as this method needs it."""
        key = (method, preparation or self.settings(Preparation))
        if key not in self._memory:
            task = Task(prepare_for, (method, self.own_table, key[1]), "Reading the texts")
            is_slow = is_slow_to_prepare(self.own_table, key[1])
            self._memory[key] = self.runner(task) if is_slow else prepare_for(*task.args)
        return self._memory[key]

    def fit(self, method: str, prepared: Prepared) -> Result:
        key, settings = (method, prepared.cache_key), self.method_settings(method)
        if key not in self._memory:
            is_plain_pca = isinstance(settings, PcaSettings) and settings.rotation == "none"
            question, is_light = (prepared, method, settings), is_plain_pca and is_small(prepared)
            task = Task(fit_method, question, "Fitting", is_light, (method,))
            self._memory[key] = self.runner(task)
        return self._memory[key]

    def about(self, method: str) -> MethodAnalysis:
        """The analysis that fits a method: components, factors, or else the map."""
        method = find_method(method).name
        linear: MethodAnalysis = (
            self.components if method != "pca" or self.texts.obstacle else self.texts
        )
        own = {"pca": linear, "efa": self.factors, "ca": self.correspondence}.get(method)
        if own is None:
            is_drawn = self.map.method == method
            own = (self if is_drawn else self.replace(map_method=method)).map
        if own.obstacle or own.method != method:
            self.fit(method, self.prepared(method))  # Its refusal names the methods that can.
        return own

    def checks(self, method: str) -> Checks:
        """One method's result, with every analysis that the recipe calls for."""
        lead = self.about(method)
        asked = (one for one in self.analyses if one.is_asked or one.is_added)
        return Checks([lead, *(one for one in asked if one.name != lead.name)])

    def refit(self, saved: Fitted) -> Checks:
        """The analyses behind a saved result, on this study's table."""
        result = saved.result
        recipe = self.recipe.choose(type(result.requested), **result.requested.as_dict())
        if saved.analyses[0] == "map" or {"groups", "labels"} & set(saved.analyses):
            recipe = recipe.choose(MapChoices, map_method=result.method)
        study = self.replace(recipe)
        return Checks([getattr(study, name) for name in saved.analyses])

    def placement(self, new_rows: Table, method: str) -> Placement:
        fitted = fitted_of(Checks([self.about(method)]), "all")
        labelers = labelers_of(one for one in self.analyses if not one.obstacle)
        project = Project(self.own_table.name, self.recipe, fitted=(fitted,), labelers=labelers)
        return project.place(new_rows, runner=self.runner)

    def project(self, found: Checks, holding: Holding, write_up: WriteUp | None = None) -> Project:
        """A review or one method's checks, ready to be saved."""
        bare = Project(self.own_table.name, self.recipe, write_up=write_up or WriteUp())
        if holding == "all":
            bare = self._origin.put_in(bare, self.own_table)
        return project_of(bare.noting(self.own_table), found, holding)

    def _become(
        self, table: Table, recipe: Recipe, origin: Origin, runner: Runner, options: dict[str, Any]
    ) -> None:
        drawn = options.get("map_method") or options.get("method") or recipe[MapChoices].map_method
        in_use = ("pca", "efa", find_method(drawn or usual_method(table)).name)
        if options:
            recipe = with_options(recipe, options, sections_of(self.declared().values()), in_use)
        fetch_if_asked(options)
        vars(self).update(_table=table, recipe=recipe, runner=runner, _origin=origin, _memory={})
        if unknown := [name for name in self.added if name not in self.declared()]:
            known = listing(self.declared(), most=20)
            raise DimredError(f"There is no analysis called {listing(unknown)}. There are {known}.")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A study never changes. `replace` gives one with other choices.")

    def __repr__(self) -> str:
        rows, names = len(self.own_table.frame), ", ".join([*self.declared(), "review"])
        return f"<Study of {self.own_table.name}, {rows:,} rows. Ask for: {names}>"


def _with_reading(recipe: Recipe, options: Mapping[str, Any]) -> Recipe:
    return recipe.choose(Reading, **{x: options[x] for x in Reading.parameters() if x in options})

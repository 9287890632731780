"""The Python interface, beside `Study`: one method alone, and saved projects."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dimred_core.data.loading import Reading, load
from dimred_core.data.preparation import Preparation
from dimred_core.data.text.model_files import fetch_if_asked
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result
from dimred_core.notes import Finding
from dimred_core.parameters import refuse_unknown

if TYPE_CHECKING:
    from dimred_core.analyses.drift.analysis import Placement
    from dimred_core.project.project import Project
    from dimred_core.study import Study


def fit(data: Any, method: str = "pca", **options: Any) -> Result:
    """Fit a method to a table, path, DataFrame or array.

    Options are the command's flags with underscores, such as `scaling="none"` or `n_neighbors=15`.
    """
    settings = find_method(method).settings
    classes = (Reading, Preparation, settings)
    # Every method takes a seed, so that a loop over methods need not know which of them use it.
    refuse_unknown(options, ["seed", *(name for cls in classes for name in cls.parameters())])
    table = load(data, **Reading.pick(options).changed())
    fetch_if_asked(options)
    prepared = prepare_for(method, table, Preparation.pick(options))
    return fit_method(prepared, method, settings.pick(options))


class SavedStudy:
    """A `.dimred` file: what was found, the fitted models, and the choices behind them."""

    def __init__(self, project: "Project") -> None:
        self._project = project

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self._project.findings

    @property
    def methods(self) -> list[str]:
        """Those that can place new rows. The first is used unless another is named."""
        return [fitted.result.method for fitted in self._project.models]

    def drift(self, new_rows: Any, method: str | None = None, **reading: Any) -> "Placement":
        """Where new rows fall under a saved model, and whether they have shifted."""
        chosen = self._project.recipe[Reading].for_new_rows(**reading)
        return self._project.place(load(new_rows, **chosen.changed()), method)

    def place(self, new_rows: Any, method: str | None = None, **reading: Any) -> pd.DataFrame:
        """What `dimred apply` writes for these rows."""
        return self.drift(new_rows, method, **reading).rows

    def study(self, data: Any = None) -> "Study":
        """The saved choices on the saved data, or on `data`.

        If that is other data, choices about single rows are left out.
        """
        from dimred_core.study import Study

        project = self._project
        if data is None and project.source is None:
            raise DimredError("This project was saved without its data. Pass the data to `study`.")
        study = Study(project.source if data is None else data, project.recipe)
        recipe = project.recipe
        if data is not None and study.own_table.digest != project.data_digest:
            recipe = recipe.without_row_edits()
        return study.replace(replace(project, recipe=recipe).recipe_for(study.own_table))

    def __repr__(self) -> str:
        lines = (f"- {finding.text}" for finding in self.findings)
        return "\n".join([f"A saved study of {self._project.data_name}", *lines])


def open(path: str | os.PathLike[str]) -> SavedStudy:
    """Open a project that `Study.save`, the app or the command wrote."""
    from dimred_core.project.archive import open_project

    return SavedStudy(open_project(Path(path).expanduser()))

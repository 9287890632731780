"""`dimred run`: fit one method, check it, and write the outcome."""

import argparse
from dataclasses import replace
from pathlib import Path

from dimred_core.analyses.groups.findings import membership
from dimred_core.analyses.prediction import PredictionSettings
from dimred_core.cli import flags, output
from dimred_core.cli.run_chunked import fit_and_write
from dimred_core.data.labelling import labelled
from dimred_core.data.loading import Reading, load
from dimred_core.data.preparation import Preparation
from dimred_core.data.reading.limits import TooLarge
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.registry import NAMES, all_methods, find_method
from dimred_core.notes import Note, info
from dimred_core.parameters import Parameter, Settings, flag
from dimred_core.project.archive import save_project
from dimred_core.project.opening import project_at
from dimred_core.project.project import Project
from dimred_core.project.recipe import MapChoices, Recipe
from dimred_core.project.withholding import without_spare_rows
from dimred_core.report.checks import Checked, fit_and_check

_WRITES = ("coordinates.csv", "groups.csv", "result.json", "project.dimred")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_file_and_folder(parser)
    parser.add_argument(
        "--chunked", action="store_true", help="PCA a piece at a time; automatic for a huge file"
    )
    add_analysis_flags(parser, method="pca", seeds=1)


def add_analysis_flags(parser: argparse.ArgumentParser, method: str | None, seeds: int) -> None:
    parser.add_argument("--method", default=method, metavar="NAME", help=", ".join(NAMES))
    about_seeds = MapChoices.parameters()["seeds"].help
    parser.add_argument(
        "--seeds", default=seeds, metavar="N", help=f"{about_seeds} Default: {seeds}."
    )
    parser.add_argument("--with-data", action="store_true", help="put the file in the project")
    flags.add_scheduler(parser)
    flags.add_flags(parser, "method settings", _method_parameters().values())
    flags.add_table_flags(parser)
    flags.add_flags(parser, "predicting, with --target", PredictionSettings.parameters().values())


def run(arguments: argparse.Namespace) -> None:
    method, out = find_method(arguments.method).name, arguments.out
    if arguments.chunked and method != "pca":
        raise DimredError("Only PCA can be fitted in chunks. Leave out --chunked.")
    recipe = recipe_from(arguments, method).using(method)
    if method not in ("pca", "efa"):
        recipe = recipe.choose("map", method=method)
    output.protect_input(arguments.file, out, _WRITES)
    with output.working(out, arguments.scheduler):
        checked = None if arguments.chunked else _fit_in_memory(arguments.file, recipe, method, out)
        if checked is None:
            settings = recipe.method_settings(method)
            checked = fit_and_write(
                arguments.file, recipe.reading, recipe.preparation, settings, out
            )
    notes = (*checked.notes, *_ignored_flags(arguments, method))
    name = Path(arguments.file).name.removeprefix("sample:")
    project = Project(name, recipe, fitted=(checked.fitted,), findings=checked.findings)
    write_project(arguments, project)
    output.conclude(out, checked.fitted.summary, checked.findings, notes)


def _fit_in_memory(file: str, recipe: Recipe, method: str, out: Path) -> Checked | None:
    """Fit, and write the tables. None if the file is too large, but PCA can take it in chunks."""
    try:
        table = load(file, **recipe.reading.changed())
    except (TooLarge, MemoryError):
        if method == "pca":
            return None
        raise
    prepared = prepare_for(method, table, recipe.preparation)
    prediction = recipe.prediction if recipe.preparation.target else None
    settings = recipe.method_settings(method)
    checked = fit_and_check(prepared, method, settings, recipe.map.seeds, prediction)
    output.write_table(
        out / "coordinates.csv", labelled(prepared, checked.fitted.result.coordinates)
    )
    if checked.groups:
        output.write_table(out / "groups.csv", labelled(prepared, membership(checked.groups)))
    return checked


def write_project(arguments: argparse.Namespace, project: Project) -> None:
    if arguments.with_data:
        project = replace(project, source=project_at(arguments.file).source)
    else:
        project = without_spare_rows(project)
    save_project(project, arguments.out / "project.dimred")


def recipe_from(arguments: argparse.Namespace, *methods: str) -> Recipe:
    """The flags as a recipe. Each value is checked here, before any work is done."""
    if arguments.with_data and Path(arguments.file).is_dir():
        raise DimredError("A project can hold one file, not a folder. Leave out --with-data.")
    sections: dict[str, type[Settings]] = {
        "reading": Reading,
        "preparation": Preparation,
        "prediction": PredictionSettings,
    }
    sections |= {name: find_method(name).settings for name in methods}
    choices = {
        section: {
            name: value
            for name, value in flags.given(arguments, cls).as_dict().items()
            if name in arguments
        }
        for section, cls in sections.items()
    }
    return Recipe(choices).choose("map", seeds=MapChoices(seeds=arguments.seeds).seeds)


def _ignored_flags(arguments: argparse.Namespace, method: str) -> list[Note]:
    declared = find_method(method)
    return [
        info(
            "flag-ignored",
            f"{flag(name)} was ignored, because {declared.title} has no such setting.",
        )
        for name in _method_parameters()
        if name in arguments and name != "seed" and name not in declared.settings.parameters()
    ]


def _method_parameters() -> dict[str, Parameter]:
    """One flag for each name, whichever methods share it."""
    shared: dict[str, list[tuple[str, Parameter]]] = {}
    for method in all_methods():
        for name, parameter in method.settings.parameters().items():
            shared.setdefault(name, []).append((method.name, parameter))
    return {
        name: replace(
            users[0][1],
            help=f"{users[0][1].help} For {', '.join(method for method, _ in users)}.",
            choices={c: c for _, parameter in users for c in parameter.choices or {}} or None,
            default=users[0][1].default if len({p.default for _, p in users}) == 1 else None,
        )
        for name, users in shared.items()
    }

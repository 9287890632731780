"""`dimred run`: fit one method, check it, and write the outcome."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from dimred_core.cli import flags, output
from dimred_core.cli.folder import Folder
from dimred_core.cli.run_chunked import fit_and_write
from dimred_core.data.reading.limits import TooLarge, bytes_that_fit
from dimred_core.data.text.model_files import fetch_if_asked
from dimred_core.errors import DimredError
from dimred_core.methods.base import Method
from dimred_core.methods.registry import find_method
from dimred_core.notes import Finding, Note, info
from dimred_core.parameters import flag
from dimred_core.plain import in_words
from dimred_core.project.options import RUN_DEFAULTS, one_method_recipe, sections_of
from dimred_core.project.project import Project
from dimred_core.project.recipe import Recipe
from dimred_core.project.source import source_at
from dimred_core.report.saving import Holding
from dimred_core.study import Study

Ran = tuple[Project, dict[str, Any], tuple[Finding, ...], tuple[Note, ...]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_file_and_folder(parser)
    parser.add_argument(
        "--chunked", action="store_true", help="PCA a piece at a time; automatic for a huge file"
    )
    flags.add_study_flags(parser, RUN_DEFAULTS)


def run(arguments: argparse.Namespace) -> None:
    options, holding = flags.options(arguments), flags.holding(arguments)
    method = find_method(options.get("method", "pca"))
    if arguments.chunked and method.name != "pca":
        raise DimredError("Only PCA can be fitted in chunks. Leave out --chunked.")
    sections = sections_of(Study.declared().values())
    recipe = one_method_recipe(method.name, options, sections)
    with output.working(arguments, ("coordinates.csv", output.PROJECT)) as folder:
        fetch_if_asked(options)
        study = None if arguments.chunked else _study_if_it_fits(arguments.file, recipe, method)
        if study is None:
            project, summary, findings, notes = _in_chunks(arguments, recipe, holding, folder)
        else:
            if not {"method", "rotation"} & options.keys() and _is_for_correspondence(study):
                method = find_method("ca")
                study = study.replace(one_method_recipe(method.name, options, sections))
            project, summary, findings, notes = _in_memory(study, method, holding, folder)
        notes = (*notes, *_ignored_flags(options, method))
        output.write_project(folder, project)
        folder.finish(summary | in_words(findings, notes))
    output.announce(findings, notes, arguments.out, project)


def _study_if_it_fits(file: str, recipe: Recipe, method: Method) -> Study | None:
    """None if the file is too large, but PCA can take it in chunks."""
    try:
        return Study(file, recipe)
    except (TooLarge, MemoryError):
        if method.name == "pca":
            return None
        raise


def _is_for_correspondence(study: Study) -> bool:
    return study.replace(map_method=None).correspondence.is_usual


def _in_memory(study: Study, method: Method, holding: Holding, folder: Folder) -> Ran:
    checks = study.checks(method.name)
    for name, table in checks.files().items():
        folder.write_table(name, table)
    return study.project(checks, holding), checks.summary(), checks.findings, checks.notes


def _in_chunks(
    arguments: argparse.Namespace, recipe: Recipe, holding: Holding, folder: Folder
) -> Ran:
    if holding == "all" and not (arguments.chunked and _can_be_held(arguments.file)):
        raise DimredError(
            f"A project can hold only a single file that fits in memory, and {arguments.file} is "
            "not one. Leave out --with-data."
        )
    project, summary, notes = fit_and_write(arguments.file, recipe, holding, folder)
    if holding == "all":
        project = replace(project, source=source_at(arguments.file))
    return project, summary, (), notes


def _can_be_held(file: str) -> bool:
    """A sample can, and a missing file is reported when it is read."""
    path = Path(file).expanduser()
    return not path.is_dir() and not (path.is_file() and path.stat().st_size > bytes_that_fit())


def _ignored_flags(options: dict[str, Any], method: Method) -> list[Note]:
    ignored = options.keys() & flags.method_parameters().keys() - {"seed"}
    return [
        info(
            "flag-ignored", f"{flag(name)} was ignored, because {method.title} has no such setting."
        )
        for name in sorted(ignored - method.settings.parameters().keys())
    ]

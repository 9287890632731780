"""`dimred run`: fit one method, check it, and write the outcome."""

import argparse
from dataclasses import replace

from dimred_core.cli import flags, output
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.registry import NAMES, all_methods, find_method
from dimred_core.parameters import Parameter
from dimred_core.project.archive import save_project
from dimred_core.project.project import Fitted, Project
from dimred_core.project.recipe import Recipe
from dimred_core.report.exports import labelled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_file_and_folder(parser)
    parser.add_argument("--method", default="pca", metavar="NAME", help=", ".join(NAMES))
    flags.add_scheduler(parser)
    flags.add_flags(parser, "method settings", _method_parameters().values())
    flags.add_table_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    method = find_method(arguments.method)
    settings = flags.given(arguments, method.settings)
    with output.working(arguments.out, arguments.scheduler):
        table = flags.load_table(arguments)
        prepared = prepare_for(method.name, table, flags.given(arguments, Preparation))
        result = fit_method(prepared, method.name, settings)
    output.write_table(arguments.out / "coordinates.csv", labelled(prepared, result.coordinates))
    summary = {
        "method": method.name,
        "settings": result.settings.as_dict(),
        "rows": {"read": result.rows_read, "used": len(result.rows)},
        "columns": result.columns,
        "notes": [vars(n) for n in result.notes],
        **result.model.summary(),
    }
    output.write_json(arguments.out / "result.json", summary)
    recipe = Recipe().choose("reading", **flags.given(arguments, Reading).changed())
    save_project(
        Project(table.name, recipe, fitted=(Fitted(result),)), arguments.out / "project.dimred"
    )
    output.announce([], result.notes, arguments.out)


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

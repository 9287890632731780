"""Command flags, made from settings classes."""

import argparse
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from dimred_core.analyses.registry import Analyses
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.errors import DimredError
from dimred_core.methods.registry import NAMES, all_methods
from dimred_core.parameters import Parameter, flag
from dimred_core.project.options import qualified
from dimred_core.project.recipe import Additions
from dimred_core.report.saving import Holding

_MOST_MODEL_BYTES = 2**20
_OPTION = "option:"  # marks the flags that are a study's keywords


def add_file_and_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a path, or sample:NAME")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "reading", Reading.parameters().values())
    add_flags(parser, "preparing", Preparation.parameters().values())


def add_study_flags(parser: argparse.ArgumentParser, defaults: dict[str, Any]) -> None:
    """Every setting that a recipe can hold. `defaults` are the command's own, for the help."""
    parser.add_argument(
        "--method",
        dest=f"{_OPTION}method",
        default=argparse.SUPPRESS,
        metavar="NAME",
        help=", ".join(NAMES),
    )
    holding = parser.add_mutually_exclusive_group()
    holding.add_argument("--with-data", action="store_true", help="put the file in the project")
    holding.add_argument(
        "--without-data", action="store_true", help="keep nothing of any single row in the project"
    )
    add_scheduler(parser)
    title = "method settings (to reach one method alone, put its name first: --efa-rotation)"
    add_flags(parser, title, method_parameters().values())
    for method in all_methods():
        own = method.settings.parameters().values()
        add_flags(parser, None, (replace(p, name=qualified(method.name, p.name)) for p in own))
    add_table_flags(parser)
    for name, analysis in Analyses.declared().items():
        declared = (p for cls in analysis.declares for p in cls.parameters().values())
        add_flags(
            parser, name, (replace(p, default=defaults.get(p.name, p.default)) for p in declared)
        )
    add_flags(parser, "more analyses", Additions.parameters().values())


def add_flags(
    parser: argparse.ArgumentParser, title: str | None, parameters: Iterable[Parameter]
) -> None:
    """Flags that are left out stay out of the namespace. With no title, the help omits them."""
    group = parser.add_argument_group(title)
    for parameter in parameters:
        shape: dict[str, Any] = {"metavar": "N" if parameter.kind in (int, float) else "TEXT"}
        if parameter.kind is bool:
            shape = {"action": argparse.BooleanOptionalAction}
        elif parameter.kind is tuple:
            shape = {"action": "append", "metavar": "LIST"}
        group.add_argument(
            flag(parameter.name),
            dest=_OPTION + parameter.name,
            default=argparse.SUPPRESS,
            help=_help(parameter) if title else argparse.SUPPRESS,
            **shape,
        )


def options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as a study's keywords."""
    given = vars(arguments).items()
    found = {key.removeprefix(_OPTION): x for key, x in given if key.startswith(_OPTION)}
    return found | ({"model": _model_text(found["model"])} if "model" in found else {})


def inputs(arguments: argparse.Namespace) -> list[Any]:
    """Whatever the command may read."""
    named = (vars(arguments).get(key) for key in ("file", "project", f"{_OPTION}model"))
    return list(filter(None, named))


def holding(arguments: argparse.Namespace) -> Holding:
    if arguments.with_data and Path(arguments.file).expanduser().is_dir():
        raise DimredError("A project can hold one file, not a folder. Leave out --with-data.")
    return "all" if arguments.with_data else "none" if arguments.without_data else "needed"


def method_parameters() -> dict[str, Parameter]:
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


def _model_text(given: str) -> str:
    import chardet

    from dimred_core.analyses.confirmation.syntax import EXAMPLE

    if re.search(r"=\s?~|\s~|\n", given):
        return given
    if not (path := Path(given).expanduser()).is_file():
        raise DimredError(f"--model is neither a file nor a model such as: {EXAMPLE}")
    if path.stat().st_size > _MOST_MODEL_BYTES:
        raise DimredError(f"{path.name} is over 1 MB, which no model is. Check --model.")
    content = path.read_bytes()
    return content.decode(chardet.detect(content)["encoding"] or "utf-8", "replace")


def _help(parameter: Parameter) -> str:
    text = parameter.help
    if parameter.choices:
        text += f" One of: {', '.join(parameter.choices)}."
    if parameter.default not in (None, (), "") and parameter.kind is not bool:
        text += f" Default: {parameter.default}."
    return text.replace("%", "%%")

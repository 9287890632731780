"""Command flags, made from settings classes."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dimred_core.data.loading import Reading, load
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import Table
from dimred_core.parameters import Parameter, Settings, flag


def add_file_and_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a path, or sample:NAME")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, "reading", Reading.parameters().values())
    add_flags(parser, "preparing", Preparation.parameters().values())


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_flags(parser: argparse.ArgumentParser, title: str, parameters: Iterable[Parameter]) -> None:
    """Flags that are left out stay out of the namespace, so the class's default applies."""
    group = parser.add_argument_group(title)
    for parameter in parameters:
        shape: dict[str, Any] = {"metavar": "N" if parameter.kind in (int, float) else "TEXT"}
        if parameter.kind is bool:
            shape = {"action": argparse.BooleanOptionalAction}
        elif parameter.kind is tuple:
            shape = {"action": "append", "metavar": "LIST"}
        group.add_argument(
            flag(parameter.name), default=argparse.SUPPRESS, help=_help(parameter), **shape
        )


def given(arguments: argparse.Namespace, cls: type[Settings]) -> Any:
    return cls.pick(vars(arguments))


def load_table(arguments: argparse.Namespace) -> Table:
    return load(arguments.file, **given(arguments, Reading).changed())


def _help(parameter: Parameter) -> str:
    text = parameter.help
    if parameter.choices:
        text += f" One of: {', '.join(parameter.choices)}."
    if parameter.default not in (None, ()) and parameter.kind is not bool:
        text += f" Default: {parameter.default}."
    return text.replace("%", "%%")

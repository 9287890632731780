"""`dimred cfa`: test a factor model, in the whole table and across groups."""

import argparse
from dataclasses import replace

from dimred_core.analyses.confirmation.confirmation import CfaSettings
from dimred_core.analyses.confirmation.syntax import EXAMPLE
from dimred_core.cli import flags, output
from dimred_core.errors import DimredError
from dimred_core.plain import in_words
from dimred_core.study import Study

_MODEL_HELP = f"Required. A file, or lavaan's syntax with a line or a ; for each factor: {EXAMPLE}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_file_and_folder(parser)
    parameters = dict(CfaSettings.parameters())
    parameters["model"] = replace(parameters["model"], help=_MODEL_HELP)
    flags.add_flags(parser, "model settings", parameters.values())
    flags.add_table_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    options = flags.options(arguments)
    if "model" not in options:
        raise DimredError(f'Give the model with --model, as in: --model "{EXAMPLE}"')
    with output.working(arguments, ("parameters.csv", "modification_indices.csv")) as folder:
        tested = Study(arguments.file, **options).confirmation
        for name, table in tested.files():
            folder.write_table(name, table)
        folder.finish(tested.summary() | in_words(tested.findings, tested.notes))
    output.announce(tested.findings, tested.notes, arguments.out)

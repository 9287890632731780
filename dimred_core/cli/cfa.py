"""`dimred cfa`: test a factor model, in the whole table and across groups."""

import argparse
from dataclasses import replace

from dimred_core.analyses.confirmation.lavaan import MODEL_DATA, SCRIPT
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.analyses.confirmation.syntax import EXAMPLE
from dimred_core.analyses.factors.analysis import FactorChoices
from dimred_core.cli import flags, output
from dimred_core.data.dependence import RowSettings
from dimred_core.errors import DimredError
from dimred_core.methods.efa import EfaSettings
from dimred_core.plain import in_words
from dimred_core.study import Study

_MODEL_HELP = f"Required. A file, or lavaan's syntax with a line or a ; for each factor: {EXAMPLE}"
_GAPS_HELP = "--missing fiml says the same, and so does --missing pairwise for WLSMV."
_PAPER = "paper.docx"
_WRITES = ("parameters.csv", "modification_indices.csv", _PAPER, SCRIPT, MODEL_DATA)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_file_and_folder(parser)
    parameters = dict(CfaSettings.parameters())
    parameters["model"] = replace(parameters["model"], help=_MODEL_HELP)
    gaps = parameters["keep_gaps"]
    parameters["keep_gaps"] = replace(gaps, help=f"{gaps.help} {_GAPS_HELP}")
    parameters["reverse"] = EfaSettings.parameters()["reverse"]
    flags.add_flags(parser, "model settings", parameters.values())
    about_rows = {**RowSettings.parameters(), **FactorChoices.parameters()}
    flags.add_flags(parser, "rows that are not independent", about_rows.values())
    flags.add_table_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    options = flags.options(arguments)
    if "model" not in options:
        raise DimredError(f'Give the model with --model, as in: --model "{EXAMPLE}"')
    with output.working(arguments, _WRITES) as folder:
        tested = Study(arguments.file, **options).confirmation
        for name, table in (*tested.files(), *tested.lavaan_data.items()):
            folder.write_table(name, table)
        for name, content in {
            _PAPER: tested.paper.docx(),
            SCRIPT: tested.lavaan_script.encode(),
        }.items():
            with folder.open(name) as file:
                file.write(content)
        folder.finish(tested.summary() | in_words(tested.findings, tested.notes))
    output.announce(tested.findings, tested.notes, arguments.out)

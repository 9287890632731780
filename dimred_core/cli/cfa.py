"""`dimred cfa`: test a factor model, in the whole table and across groups."""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import chardet

from dimred_core.analyses.confirmation import findings
from dimred_core.analyses.confirmation.confirmation import CfaSettings, confirm
from dimred_core.analyses.confirmation.invariance import check_invariance
from dimred_core.analyses.confirmation.sample import for_items
from dimred_core.analyses.confirmation.syntax import EXAMPLE, parse_model
from dimred_core.cli import flags, output
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import library_versions

_WRITES = ("result.json", "parameters.csv", "modification_indices.csv", "invariance.csv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_file_and_folder(parser)
    parser.add_argument(
        "--model",
        required=True,
        metavar="TEXT_OR_FILE",
        help=f"in lavaan's syntax, with a line or a ; for each factor: {EXAMPLE}",
    )
    others = (parameter for name, parameter in CfaSettings.parameters().items() if name != "model")
    flags.add_flags(parser, "model settings", others)
    flags.add_table_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out
    settings = replace(flags.given(arguments, CfaSettings), model=_model_text(arguments.model))
    items = parse_model(settings.model).items
    output.protect_input(arguments.file, out, _WRITES)
    with output.working(out):
        table = flags.load_table(arguments)
        preparation = for_items(table, flags.given(arguments, Preparation), items)
        missing = preparation.missing or "drop"
        prepared = prepare(table, replace(preparation, missing=missing, label=settings.group))
        tested = confirm(prepared, settings)
        across = check_invariance(prepared, settings) if settings.group else None

    said = [findings.confirmation_finding(tested), findings.validity_finding(tested)]
    notes, summary = prepared.notes + tested.notes, tested.summary()
    tables = findings.confirmation_tables(tested)
    output.write_table(out / "parameters.csv", tables["Estimates"])
    output.write_table(out / "modification_indices.csv", tables["Modification indices"])
    if across:
        said.append(findings.invariance_finding(across))
        notes, summary = tuple(dict.fromkeys(notes + across.notes)), summary | across.summary()
        output.write_table(out / "invariance.csv", findings.invariance_table(across).reset_index())
    record = {
        "method": "cfa",
        "settings": settings.as_dict(),
        "rows": {"read": prepared.observations or len(table.frame), "used": tested.rows},
        "versions": library_versions(),
    }
    output.conclude(out, record | summary, said, notes)


def _model_text(given: str) -> str:
    if re.search(r"=\s?~|\s~|\n", given):
        return given
    if not Path(given).is_file():
        raise DimredError(f"--model is neither a file nor a model such as: {EXAMPLE}")
    content = Path(given).read_bytes()
    return content.decode(chardet.detect(content)["encoding"] or "utf-8", "replace")

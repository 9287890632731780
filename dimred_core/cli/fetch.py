"""`dimred fetch`: download a sentence model, as for a project that names one."""

import argparse

from dimred_core.cli.printing import say
from dimred_core.data.text.model_files import USUAL_MODEL, fetch_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", nargs="?", default=USUAL_MODEL, metavar="NAME", help=f"by default, {USUAL_MODEL}"
    )


def run(arguments: argparse.Namespace) -> None:
    say(f"The model is ready: {fetch_model(arguments.model).network}")

"""`dimred app`: start the dashboard."""

import argparse
import os
import runpy
import sys
from pathlib import Path

from dimred_core.errors import DimredError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a table, project or sample:NAME")
    parser.add_argument("--port", type=int, metavar="N", help="8501, or the next one that is free")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(arguments: argparse.Namespace) -> None:
    from dimred_core.cluster import on_cluster
    from dimred_core.project.opening import project_at

    if arguments.port is not None and not 0 < arguments.port < 65_536:
        raise DimredError("--port must be from 1 to 65535.")
    if arguments.file:
        project_at(arguments.file)  # A wrong path is reported here, not in a page.
        os.environ["DIMRED_OPEN"] = arguments.file
    if arguments.scheduler:
        with on_cluster(arguments.scheduler):
            os.environ["DIMRED_SCHEDULER"] = arguments.scheduler
    options = [f"--server.port={arguments.port}"] if arguments.port else []
    options += ["--server.headless=true"] if arguments.no_browser else []
    sys.argv = ["streamlit", "run", str(_script()), *options]
    runpy.run_module("streamlit", run_name="__main__")


def _script() -> Path:
    package = Path(__file__).parents[1]
    in_wheel = package / "_app" / "app.py"
    return in_wheel if in_wheel.exists() else package.parent / "app.py"

"""`dimred replay`: refit what a project holds, and say whether it comes out the same."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from dimred_core.cli import flags, output
from dimred_core.cli.run_chunked import fit_and_write
from dimred_core.data.labelling import labelled
from dimred_core.data.loading import load
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for
from dimred_core.project.archive import open_project
from dimred_core.project.project import Fitted, Project
from dimred_core.project.replay import compare
from dimred_core.report.checks import fit_and_check
from dimred_core.report.findings.record import replay_findings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a .dimred file")
    flags.add_file_and_folder(parser)
    flags.add_scheduler(parser)


def run(arguments: argparse.Namespace) -> int:
    project, out = open_project(arguments.project), arguments.out
    if not project.fitted:
        raise DimredError("This project holds no result to replay. Save it from the Report page.")
    output.protect_input(arguments.file, out, ("coordinates.csv", "result.json"))
    with output.working(out, arguments.scheduler):
        refitted = list(_refit(project, arguments.file, out))
    comparisons = list(map(compare, project.fitted, refitted))
    differing = {found.method: found.differing for found in comparisons if found.differing}
    verdict = {
        "data_matches": comparisons[0].same_data,
        "result_matches": not differing,
        "differences": differing,
    }
    output.write_json(out / "result.json", {**refitted[0].summary, "replay": verdict})
    output.announce(replay_findings(comparisons), (), out)
    return 1 if differing else 0


def _refit(project: Project, file: str, out: Path) -> Iterator[Fitted]:
    """Each saved result again. The first one's coordinates are written."""
    reading, first = project.recipe.reading, project.fitted[0].result
    if project.fitted[0].summary.get("chunked"):
        yield fit_and_write(file, reading, first.preparation, first.requested, out).fitted
        return
    table = load(file, **reading.changed())
    for saved in project.fitted:
        method, settings = saved.result.method, saved.result.requested
        prepared = prepare_for(method, table, saved.result.preparation)
        prediction = project.recipe.prediction if "prediction" in saved.summary else None
        again = fit_and_check(prepared, method, settings, saved.seeds, prediction).fitted
        if saved.result is first:
            output.write_table(
                out / "coordinates.csv", labelled(prepared, again.result.coordinates)
            )
        yield again

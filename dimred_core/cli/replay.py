"""`dimred replay`: refit what a project holds, and say whether it comes out the same."""

import argparse
from pathlib import Path

from dimred_core.cli import flags, output
from dimred_core.data.loading import load
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for
from dimred_core.project.archive import open_project
from dimred_core.project.replay import compare
from dimred_core.report.checks import fit_and_check
from dimred_core.report.exports import labelled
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
    comparisons = []
    with output.working(out, arguments.scheduler):
        table = load(arguments.file, **project.recipe.reading.changed())
        for saved in project.fitted:
            method, settings = saved.result.method, saved.result.requested
            prepared = prepare_for(method, table, saved.result.preparation)
            prediction = project.recipe.prediction if "prediction" in saved.summary else None
            refitted = fit_and_check(prepared, method, settings, saved.seeds, prediction).fitted
            comparisons.append(compare(saved, refitted))
            if saved is project.fitted[0]:
                summary = refitted.summary
                coordinates = labelled(prepared, refitted.result.coordinates)
    differing = {found.method: found.differing for found in comparisons if found.differing}
    verdict = {
        "data_matches": comparisons[0].same_data,
        "result_matches": not differing,
        "differences": differing,
    }
    output.write_table(out / "coordinates.csv", coordinates)
    output.write_json(out / "result.json", {**summary, "replay": verdict})
    output.announce(replay_findings(comparisons), (), out)
    return 1 if differing else 0

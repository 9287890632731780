"""`dimred replay`: refit what a project holds, and say whether it comes out the same."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.cli import flags, output
from dimred_core.cli.folder import Folder
from dimred_core.cli.run_chunked import fit_and_write
from dimred_core.errors import DimredError
from dimred_core.methods.result import Result
from dimred_core.project.archive import open_project
from dimred_core.project.project import Project
from dimred_core.project.replay import compare, replay_findings
from dimred_core.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a .dimred file")
    flags.add_file_and_folder(parser)
    flags.add_scheduler(parser)


def run(arguments: argparse.Namespace) -> int:
    project = open_project(arguments.project.expanduser())
    if not project.fitted:
        raise DimredError("This project holds no result to replay. Save it from the Report page.")
    with output.working(arguments, ("coordinates.csv",)) as folder:
        refitted = list(_refit(project, arguments.file, folder))
        found = [compare(saved, *now) for saved, now in zip(project.fitted, refitted, strict=True)]
        differing = {one.method: one.differing for one in found if one.differing}
        verdict = {
            "data_matches": found[0].same_data,
            "result_matches": not differing,
            "differences": differing,
        }
        folder.finish({**refitted[0][1], "replay": verdict})
    output.announce(replay_findings(found), (), arguments.out)
    return 1 if differing else 0


def _refit(project: Project, file: str, folder: Folder) -> Iterator[tuple[Result, dict[str, Any]]]:
    """Each saved result again, with its summary. The first one's coordinates are written."""
    if project.fitted[0].summary.get("chunked"):
        again, summary, _ = fit_and_write(file, project.recipe, "needed", folder)
        yield again.fitted[0].result, summary
        return
    study = Study(file, project.recipe)
    study = study.replace(project.recipe_for(study.own_table))
    for saved in project.fitted:
        checks = study.refit(saved)
        lead = checks.analyses[0]
        assert isinstance(lead, MethodAnalysis)
        if saved is project.fitted[0]:
            folder.write_table(*next(lead.files()))
        yield lead.result, checks.summary()

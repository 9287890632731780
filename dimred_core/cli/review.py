"""`dimred review`: the whole workflow, ending in a report."""

import argparse

from dimred_core.cli import flags, output
from dimred_core.project.project import WriteUp
from dimred_core.report.document import Report
from dimred_core.study import Study

_REPORT, _SLIDES = "report.html", "slides.pptx"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_file_and_folder(parser)
    parser.add_argument("--title", default="", help="the report's title")
    parser.add_argument("--slides", action="store_true", help=f"also write {_SLIDES}")
    parser.add_argument("--identifiers", action="store_true", help="name rows in the charts")
    parser.add_argument("--raw-rows", action="store_true", help="list the first rows at the end")
    flags.add_study_flags(parser, {})


def run(arguments: argparse.Namespace) -> None:
    options, holding = flags.options(arguments), flags.holding(arguments)
    write_up = WriteUp(
        arguments.title, identifiers=arguments.identifiers, raw_rows=arguments.raw_rows
    )
    writes = [_REPORT, "coordinates.csv", output.PROJECT] + [_SLIDES] * arguments.slides
    with output.working(arguments, writes) as folder:
        study = Study(arguments.file, **options)
        review = study.review
        report = Report(review, write_up)
        with folder.open(_REPORT) as file:
            file.write(report.html().encode())
        if arguments.slides:
            with folder.open(_SLIDES) as file:
                file.write(report.slides())
        if study.map in review.analyses:
            for name, table in study.map.files():
                folder.write_table(name, table)
        output.write_project(folder, project := study.project(review, holding, write_up))
        folder.finish(review.summary())
    warnings = [note for note in review.notes if note.level == "warning"]
    output.announce(review.findings, [*warnings, *review.skipped], arguments.out / _REPORT, project)

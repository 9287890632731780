"""`dimred review`: the whole workflow, ending in a report."""

import argparse
from dataclasses import replace

from dimred_core.cli import flags, output
from dimred_core.cli.run import add_analysis_flags, recipe_from, write_project
from dimred_core.data.labelling import labelled
from dimred_core.methods.registry import find_method
from dimred_core.notes import Finding
from dimred_core.plain import in_words
from dimred_core.project.project import Project, WriteUp
from dimred_core.report.review.document import report_html
from dimred_core.report.review.record import decisions
from dimred_core.report.review.reviewed import Reviewed
from dimred_core.report.review.sections import kept_sections, summary_sentences
from dimred_core.report.review.workflow import review
from dimred_core.report.saving import fitted_models

_WRITES = ("report.html", "coordinates.csv", "result.json", "project.dimred")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_file_and_folder(parser)
    parser.add_argument("--title", default="", help="the report's title")
    parser.add_argument("--identifiers", action="store_true", help="name rows in the charts")
    parser.add_argument("--raw-rows", action="store_true", help="list the first rows at the end")
    parser.add_argument("--all-rows", action="store_true", help="map a large table whole")
    add_analysis_flags(parser, method=None, seeds=5)


def run(arguments: argparse.Namespace) -> None:
    out, method = arguments.out, arguments.method and find_method(arguments.method).name
    recipe = recipe_from(arguments, "pca", "efa")
    output.protect_input(arguments.file, out, _WRITES)
    with output.working(out, arguments.scheduler):
        table = flags.load_table(arguments)
        method = method or recipe.map_method(is_matrix=table.matrix is not None)
        # --k counts components and factors. The map stays flat.
        of_map = {name: value for name, value in vars(arguments).items() if name != "k"}
        recipe = recipe.choose(method, **find_method(method).settings.pick(of_map).changed())
        recipe = recipe.choose("map", method=method, all_rows=arguments.all_rows)
        found = review(table, recipe)
        fitted = fitted_models(table, found)
    write_up = WriteUp(
        arguments.title, identifiers=arguments.identifiers, raw_rows=arguments.raw_rows
    )
    project = Project(table.name, recipe, write_up=write_up, fitted=fitted)
    reviewed = Reviewed(table, project, found)
    sentences = summary_sentences(reviewed, kept_sections(reviewed))
    findings = tuple(Finding("summary", text) for text in sentences)
    notes = decisions(reviewed)
    output.write_bytes(out / "report.html", report_html(reviewed).encode())
    write_project(arguments, replace(project, findings=findings))
    if found.map:
        coordinates = labelled(reviewed.prepared_for(found.map), found.map.coordinates)
        output.write_table(out / "coordinates.csv", coordinates)
    summary = {
        **in_words(findings, notes),
        "rows": {"read": len(table.frame), "used": len(reviewed.prepared.rows)},
        "results": {one.result.method: one.summary for one in fitted},
        "prediction": found.prediction and found.prediction.summary(),
    }
    output.write_json(out / "result.json", summary)
    output.announce(
        findings, [note for note in notes if note.level == "warning"], out / "report.html"
    )

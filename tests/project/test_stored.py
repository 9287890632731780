"""What a release saved must open, whole, in every later one. Never replace these files."""

from pathlib import Path

import pytest

from dimred_core.analyses.drift import place_new_rows
from dimred_core.project.archive import FORMAT_VERSION, open_project
from dimred_core.project.project import read_source
from dimred_core.report.review.document import report_html
from dimred_core.report.review.reviewed import Reviewed
from dimred_core.report.review.workflow import review

STORED = Path(__file__).with_name("stored")
pytestmark = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


def opened(version):
    project = open_project(STORED / f"format-{version}.dimred")
    return project, read_source(project.source, project.recipe.reading)


def test_every_model_still_places_its_rows_where_it_did(version):
    project, table = opened(version)
    assert len({fitted.result.method for fitted in project.fitted}) >= 11
    for fitted in project.fitted:
        result = fitted.result
        assert result.data_digest == table.digest
        assert result.transform(table).to_numpy() == pytest.approx(result.points, abs=1e-4)
        assert not place_new_rows(result, fitted.baseline, table).drift.shifted


def test_choices_names_notes_and_pins_reach_the_report(version):
    project, table = opened(version)
    html = report_html(Reviewed(table, project, review(table, project.recipe)))
    kept = ("A title", "A note", "My scree plot", "Größe", "robust", "perplexity 8")
    assert [words for words in kept if words not in html[: html.index("<script>")]] == []


def test_one_without_its_data_keeps_its_results_and_linear_models(version):
    bare, (_, table) = (
        open_project(STORED / f"format-{version}-without-data.dimred"),
        opened(version),
    )
    assert bare.source is None
    assert [fitted.result.points.shape for fitted in bare.fitted] == [(50, 2)] * 3
    assert [fitted.result.method for fitted in bare.models] == ["pca", "efa"]
    result = bare.model().result
    assert result.transform(table).to_numpy() == pytest.approx(result.points)

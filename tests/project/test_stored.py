"""What a release saved must open, whole, in every later one. Never replace these files."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import dimred_core as dr
from dimred_core.analyses.compare.analysis import CompareSettings
from dimred_core.analyses.drift import place_new_rows
from dimred_core.cli import main
from dimred_core.data.loading import Reading
from dimred_core.data.table import Role
from dimred_core.project.archive import FORMAT_VERSION, open_project
from dimred_core.project.autosave import Shelf
from dimred_core.project.desk import Desk
from dimred_core.project.source import read_source
from dimred_core.report.document import Report
from tests.support import REFERENCE_DATA

STORED = Path(__file__).with_name("stored")
every_format = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


def opened(version):
    project = open_project(STORED / f"format-{version}.dimred")
    return project, read_source(project.source, project.recipe[Reading])


@every_format
def test_every_model_still_places_its_rows_where_it_did(version):
    project, table = opened(version)
    assert len({fitted.result.method for fitted in project.fitted}) >= 11
    for fitted in project.fitted:
        result = fitted.result
        assert result.data_digest == table.digest
        assert result.transform(table).to_numpy() == pytest.approx(result.points, abs=1e-4)
        assert not place_new_rows(result, fitted.baseline, table).drift.shifted


@every_format
def test_choices_names_notes_and_pins_reach_the_report(version):
    project, _ = opened(version)
    study = dr.open(STORED / f"format-{version}.dimred").study()
    html = Report(study.review, project.write_up).html()
    kept = ("A title", "A note", "My scree plot", "Größe", "robust", "perplexity 8")
    assert [words for words in kept if words not in html[: html.index("<script>")]] == []
    assert "is left out" not in html[: html.index("<script>")]


@every_format
def test_one_without_its_data_keeps_its_results_and_linear_models(version):
    bare = open_project(STORED / f"format-{version}-without-data.dimred")
    whole, table = opened(version)
    assert bare.source is None
    assert [fitted.result.method for fitted in bare.fitted] == ["pca", "efa", "tsne"]
    assert [fitted.result.method for fitted in bare.models] == ["pca", "efa"]
    placed = bare.place(table).rows[["dim1", "dim2"]]
    assert placed.to_numpy() == pytest.approx(whole.model().result.points)
    if version == 1:  # It kept the coordinates, which later formats do not.
        assert [fitted.result.points.shape for fitted in bare.fitted] == [(50, 2)] * 3


@every_format
def test_a_project_keeps_its_inputs_when_they_would_now_be_guessed_otherwise(version):
    project, table = opened(version)
    swapped = {"x0": Role.LABEL, "side": Role.INPUT}
    columns = tuple(replace(one, role=swapped.get(one.name, one.role)) for one in table.columns)
    reguessed = replace(table, columns=columns)
    assert "x0" not in dr.Study(reguessed, project.recipe).prepared().columns
    study = dr.Study(reguessed, project.recipe_for(reguessed))
    assert study.prepared().columns == project.model().result.columns
    assert project.recipe_for(table) == project.recipe


def test_a_file_is_read_as_it_was_though_the_rules_for_reading_have_grown():
    """An autosave of 40 rows and an Average line, with a year among its columns."""
    study = dr.open(STORED / "format-1-unfitted.dimred").study()
    assert (len(study.table.frame), study.prepared().columns) == (41, ("year", "a", "b"))
    afresh = study.replace(dr.Recipe())
    assert (len(afresh.table.frame), afresh.prepared().columns) == (40, ("a", "b"))


def test_a_project_from_the_first_releases_command_replays(tmp_path):
    """From: dimred run sample:wine --method svd --k 3 --target cultivar --folds 4"""
    saved = STORED / "format-1-command.dimred"
    assert main(["replay", str(saved), "sample:wine", "--out", str(tmp_path)]) == 0
    assert json.loads((tmp_path / "result.json").read_text())["prediction"]["enough_k"] == 3


def test_an_autosave_of_the_first_release_keeps_every_choice(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMRED_STATE_DIR", str(tmp_path))
    shelf = Shelf("ann")
    shutil.copytree(STORED / "format-1-autosave", tmp_path / "visitors" / shelf.owner / ("a" * 12))
    project = Desk.find(shelf, "a" * 12).project
    study = dr.Study(project.source, project.recipe)
    assert (study.map.method, study.map.choices.seeds) == ("umap", 3)
    assert (study.prediction.method, study.prediction.settings.folds) == ("efa", 4)
    assert (study.labels.column, study.components.model.k) == ("mode", 4)
    assert study.confirmation.is_included and study.confirmation.is_explored
    assert study.confirmation.chosen.settings.group == "mode"
    assert study.settings(CompareSettings) == CompareSettings(
        "setting", ("pca", "mds"), "tsne", ("perplexity=7, 9",)
    )
    assert study.factors.names[0] == "Trust"
    assert (project.view["map.color"], project.view["map.twin"]) == ("mode", False)
    assert project.write_up.notes == "Ask about paper"


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
@pytest.mark.parametrize("suffix", ["", "-without-data"])
def test_edited_and_named_groups_are_still_given_to_new_rows(version, suffix):
    project = open_project(STORED / f"format-{version}{suffix}.dimred")
    names = project.place(opened(version)[1]).rows["group_name"]
    assert names.nunique() == 2 and "Bold" in set(names)


def test_factors_keep_the_number_that_the_first_release_counted(tmp_path):
    """From: dimred run harman74.csv --method efa --n 145"""
    saved, matrix = STORED / "format-1-counted.dimred", REFERENCE_DATA / "harman74.csv"
    assert dr.Study(matrix, n=145).factors.screening.suggested_k > 2
    assert main(["replay", str(saved), str(matrix), "--out", str(tmp_path)]) == 0


@pytest.mark.parametrize("name", ["survey", "tasks"])
def test_what_format_2_did_not_recognise_is_analysed_as_it_was(name):
    """Ratings beside a unit's number, a weight and an age; and a cross-table."""
    saved = dr.open(STORED / f"format-2-{name}.dimred")
    study, afresh = saved.study(), saved.study().replace(dr.Recipe())
    for fitted in open_project(STORED / f"format-2-{name}.dimred").fitted:
        then = fitted.result
        assert study.about(then.method).result.points == pytest.approx(then.points)
    assert not study.kind.is_asked and afresh.kind.is_asked


@pytest.mark.parametrize("version", range(3, FORMAT_VERSION + 1))
@pytest.mark.parametrize("kind", ["tasks", "weighted", "text", "cells"])
def test_models_of_other_kinds_of_table_still_place_their_rows(version, kind):
    project = open_project(STORED / f"format-{version}-{kind}.dimred")
    result, reading = project.model().result, project.recipe[Reading].for_new_rows()
    placed = result.transform(read_source(project.source, reading))
    assert placed.to_numpy() == pytest.approx(result.points, abs=1e-3)

import json
import re
import shlex
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.analyses.names import axis_signatures, renamed
from dimred_core.cli import main
from dimred_core.errors import DimredError
from dimred_core.project.archive import open_project, project_bytes
from dimred_core.project.opening import project_at, project_from_sample, project_from_upload
from dimred_core.project.project import Pin, WriteUp, read_source
from dimred_core.report.reproduce import command_line, python_lines
from dimred_core.report.review.document import report_html
from dimred_core.report.review.reviewed import Reviewed
from dimred_core.report.review.sections import all_sections, kept_sections, summary_sentences
from dimred_core.report.review.tables import export_tables
from dimred_core.report.review.workflow import review
from dimred_core.report.saving import fitted_models, with_models, without_data
from tests.support import REFERENCE_DATA, ROOT


def reviewed(project):
    table = read_source(project.source, project.recipe.reading)
    return Reviewed(table, project, review(table, project.recipe))


def written_up(original, **choices):
    return replace(original, project=replace(original.project, write_up=WriteUp(**choices)))


def words_of(html):
    return html[: html.index("<script>")]


@pytest.fixture(scope="module")
def telecom():
    return reviewed(project_from_sample("telecom"))


def test_the_summary_tells_what_was_planted_in_at_most_five_sentences(telecom):
    sentences = summary_sentences(telecom, kept_sections(telecom))
    assert len(re.findall(r"\.(?: |$)", " ".join(sentences))) == len(sentences) == 5
    for planted in ("3 underlying dimensions", "3 shared factors", "4 real groups", "churned"):
        assert planted in " ".join(sentences)
    assert all(section.chart().caption for section in kept_sections(telecom))


def test_the_record_is_complete(telecom):
    text = words_of(report_html(telecom))
    facts = [telecom.table.digest, "2025-01-01 to 2025-12-01", "5,000 read, 5,000 used", "standard"]
    facts += ["median for PCA", "perplexity 30", "3 advised", "0, 1, 2, 3, 4", "trustworthiness"]
    facts += [f"numpy {np.__version__}", "identifier", "What this cannot establish"]
    assert [fact for fact in facts if fact not in text] == []


def test_identifiers_and_cells_travel_only_when_asked_for(telecom):
    section = next(section for section in kept_sections(telecom) if section.key == "map")
    pin = Pin("Pinned map", "", section.chart().figure.to_json(), "defaults", "pin-1")
    wrong_cell = f"{telecom.table.frame['monthly_charge'].max():,.0f}"

    plain = report_html(written_up(telecom, pins=(pin,)))
    assert "Pinned map" in plain
    assert "C10020" not in plain
    assert wrong_cell not in words_of(plain)
    assert "C10020" in report_html(written_up(telecom, identifiers=True))
    with_rows = report_html(written_up(telecom, raw_rows=True))
    assert f"<td>{telecom.table.frame['day_minutes'][0]}</td>" in with_rows
    assert "C10020" not in with_rows


def test_sections_can_be_reordered_and_dropped(telecom):
    edited = written_up(telecom, order=("prediction", "map"), dropped=("factors",))
    assert [section.key for section in kept_sections(edited)][:3] == [
        "prediction",
        "map",
        "components",
    ]
    assert "factors" in [section.key for section in all_sections(edited)]
    assert "shared factors" not in words_of(report_html(edited))


def test_names_follow_into_the_report_and_the_tables_as_text(telecom):
    name = "</script><b>Usage"
    names = renamed((), "efa", axis_signatures(telecom.found.factors), 0, name)
    write_up = WriteUp(title="<i>Q3", notes="<img src=x>")
    named = replace(telecom, project=replace(telecom.project, names=names, write_up=write_up))
    html = report_html(named)
    assert not any(markup in html for markup in (name, "<i>Q3", "<img src=x>"))
    assert "&lt;b&gt;Usage" in words_of(html)
    tables = export_tables(named, selected=np.array([4, 9]))
    assert name in tables["Factor scores"]
    assert list(tables["Selection"]["customer_id"]) == ["C10005", "C10010"]
    assert list(tables["Coordinates"]) == ["row", *telecom.table.frame, "dim1", "dim2"]


def test_a_project_saved_without_its_data_holds_no_rows_but_still_places_new_ones(telecom):
    project = with_models(telecom.project, fitted_models(telecom.table, telecom.found), "tsne")
    assert open_project(project_bytes(project)).model().result.method == "tsne"

    content = project_bytes(without_data(project))
    with ZipFile(BytesIO(content)) as zipped:
        arrays = [np.load(BytesIO(zipped.read(name))) for name in zipped.namelist()[1:]]
    row = telecom.prepared.values
    assert not any(array.shape == row.shape and np.allclose(array, row) for array in arrays)
    opened = open_project(content)
    placed = opened.model().result.transform(telecom.table)
    assert placed.to_numpy() == pytest.approx(telecom.found.components.points)
    with pytest.raises(DimredError, match="saved with its data"):
        opened.model("tsne")


def test_factors_of_embeddings_are_not_forced_on_the_reader():
    products = reviewed(project_from_sample("products"))
    sentences = summary_sentences(products, kept_sections(products))
    assert products.found.factors is None
    assert "The groups largely coincide with category, which the map never saw." in sentences
    assert len(export_tables(products)["Suspect labels"]) == 60


def test_a_tested_model_and_its_invariance_reach_the_report():
    project = project_from_sample("survey")
    recipe = project.recipe.choose("factors", step="Compare groups").choose("cfa", group="mode")
    survey = reviewed(replace(project, recipe=recipe))
    assert survey.found.confirmation.rows == 600
    text = words_of(report_html(survey))
    assert "Whether the factor model holds" in text
    assert "ease3" in text[text.index("Whether the items mean the same") :][:600]


def test_three_rows_are_too_few_to_say_that_there_is_no_structure():
    tiny = reviewed(project_from_upload("tiny.csv", b"a,b\n1.5,2.1\n2.5,0.3\n0.1,1.1\n"))
    assert "no structure" not in " ".join(summary_sentences(tiny, kept_sections(tiny)))


def test_subscribers_gets_a_report_that_says_there_is_no_structure(tmp_path):
    assert main(["review", "sample:subscribers", "--out", str(tmp_path)]) == 0
    assert json.loads((tmp_path / "result.json").read_text())["findings"][0].startswith(
        "There is no structure here"
    )
    text = words_of((tmp_path / "report.html").read_text())
    assert "There is no structure here" in text
    assert "What lies behind the columns" not in text


@pytest.mark.parametrize(
    "file",
    [
        *(ROOT / "tests" / "inputs").glob("*_*.csv"),
        ROOT / "tests" / "inputs" / "similarities.csv",
        REFERENCE_DATA / "harman74.csv",
    ],
    ids=lambda path: path.name,
)
def test_every_awkward_file_gets_a_report_or_a_refusal(file, tmp_path):
    status = main(["review", str(file), "--seeds", "2", "--out", str(tmp_path)])
    assert status == (2 if file.name == "identical_rows.csv" else 0)
    if status == 0:
        assert 1 <= len(json.loads((tmp_path / "result.json").read_text())["findings"]) <= 5
        assert not re.search(r"\bnan\b", words_of((tmp_path / "report.html").read_text()))


def test_the_command_and_the_python_lines_reproduce_a_result(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame = dr.load("sample:wine").frame.rename(columns={"ash": "-ash, 'total'"})
    frame.to_csv("my wine.csv", index=False, sep=";")
    project = project_at("my wine.csv")
    chosen = {"scaling": "robust", "exclude": ["-ash, 'total'", "hue"], "drop_repeats": True}
    recipe = project.recipe.choose("preparation", where="alcohol > 12", **chosen)
    project = replace(project, recipe=recipe.choose("tsne", perplexity=12, seed=3))
    for result in reviewed(project).found.results:
        assert main(shlex.split(command_line(project, result))[1:]) == 0
        written = pd.read_csv("results/coordinates.csv").filter(like="dim").to_numpy()
        assert written == pytest.approx(result.points, rel=1e-6)
        namespace = {}
        exec(python_lines(project, result), namespace)
        assert np.array_equal(namespace["result"].points, result.points)

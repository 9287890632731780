"""The page, the command, Python and the report give the same numbers for the same recipe."""

import json
import shlex
from html import unescape

import pytest

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.plain import plain_values
from dimred_core.project.archive import open_project
from tests.support import EVERY_CHOICE, customers, study_of_its_kind

OWN_KINDS = {"correspondence": "Components", "texts": "Data"}  # with their pages


def test_every_analysis_is_the_same_everywhere(app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers().to_csv("customers.csv", index=False)
    study = dr.Study("customers.csv", **EVERY_CHOICE)
    assert [x.name for x in study.analyses if x not in study.review.analyses] == list(OWN_KINDS)
    study.save("recipe.dimred")

    app.upload("recipe.dimred")
    on_pages = app.text()
    for title in ("Data", "Components", "Factors"):
        app.go(title)
        on_pages += app.text()
    for step in ("Next: test this model", "Next: compare groups"):
        app.click(step)
        on_pages += app.text()
    for title in ("Map", "Compare", "Predict", "Groups"):
        app.go(title)
        on_pages += app.text()
    app.tab("Label check")
    on_pages += app.text()
    app.go("Predict")
    app.tab("What goes with it")
    on_pages += app.text()
    app.go("Report")
    with app.acting() as page:
        page.get_by_text("How use2 divides among the groups").click()
    on_pages += app.text()
    from_the_page = app.download("Download the report").decode()
    app.tab("Reproduce")
    command = app.page.locator("code").first.inner_text()
    app.tab("Save the project")
    saved = open_project(app.download("Download the project"))

    assert main(shlex.split(command)[1:]) == 0
    study.report("report.html")
    result = json.loads((tmp_path / "results" / "result.json").read_text())
    del result["files"]
    assert result == study.review.summary()
    assert {one.result.method: plain_values(one.summary) for one in saved.fitted} == result[
        "results"
    ]

    files = (tmp_path / "report.html", tmp_path / "results" / "report.html")
    reports = [from_the_page, *(file.read_text() for file in files)]
    (words,) = {unescape(html[: html.index("<script>")]) for html in reports}
    for analysis in study.review.analyses:
        # The Map page gives its fidelity as scores, under the verdict on groups.
        said = analysis.findings[0].text
        assert (
            f"{study.map.fidelity.neighbors_kept:.0%}" if analysis.name == "map" else said
        ) in on_pages
        assert said in words or analysis.name == "audit"


@pytest.mark.parametrize("name", OWN_KINDS)
def test_so_is_each_that_needs_a_table_of_its_own_kind(app, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    study = study_of_its_kind(name)
    study.save("recipe.dimred")
    said = getattr(study, name).findings[0].text

    app.upload("recipe.dimred")
    app.go(OWN_KINDS[name])
    assert said in app.text()
    app.go("Report")
    assert said in unescape(app.download("Download the report").decode())
    app.tab("Reproduce")
    assert main(shlex.split(app.page.locator("code").first.inner_text())[1:]) == 0
    result = json.loads((tmp_path / "results" / "result.json").read_text())
    del result["files"]
    assert result == study.review.summary()

"""Tabs, downloads, undo and other data: no work is lost."""

from io import BytesIO

import pandas as pd
from playwright.sync_api import expect

import dimred_core as dr
from dimred_core.project.archive import open_project
from scripts.driver import ROOT, Server, Visitor
from tests.support import REFERENCE_DATA

ARRESTS = REFERENCE_DATA / "usarrests.csv"


def saved_files(server):
    return {file: file.stat().st_mtime_ns for file in server.folder.rglob("*.dimred")}


def test_two_tabs_keep_each_others_work_and_forget_together(app, server):
    app.upload(ARRESTS)
    other = app.new_tab()
    app.go("Data")
    app.type("Row filter", "Murder > 2")
    app.go("Components")
    with app.acting():
        app.chart("scree").get_by_role("button", name="Pin").click()
    app.go("Report")
    app.type("Notes", "Ask about Alaska")

    before = saved_files(server)
    for title in ("Factors", "Map", "Groups", "Report", "Components"):
        other.go(title)
    assert saved_files(server) == before
    other.choose("Scaling", "Robust")
    app.type("Title", "Crime")

    app.visit(app.page.url)
    expect(app.page.get_by_role("textbox", name="Notes")).to_have_value("Ask about Alaska")
    report = app.download("Download the report").decode()
    kept = ("Crime", "Murder &gt; 2", "robust", "Pinned by the analyst")
    assert [words for words in kept if words not in report] == []

    app.go("Overview")
    app.page.get_by_role("button", name="Forget this data").click()
    app.click("Forget it")
    expect(other.page.get_by_text("This data was forgotten in another tab.")).to_be_visible()
    assert "Murder" not in other.text()


def test_a_download_has_what_was_just_typed(app):
    def typing(label, text):
        box = app.page.get_by_role("textbox", name=label).first
        box.click()
        box.press_sequentially(text)

    app.upload(ARRESTS)
    app.go("Components")
    typing("Name for Component 1", "Violence")
    assert "Violence" in pd.read_csv(BytesIO(app.download("Download CSV")))
    app.go("Report")
    typing("Notes", "Ask about Alaska")
    assert b"Ask about Alaska" in app.download("Download the report")
    app.tab("Save the project")
    typing("Title", "Crime")
    assert open_project(app.download("Download the project")).write_up.title == "Crime"


def test_a_typo_a_reset_and_another_sheet_can_all_be_taken_back(app, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as workbook:
        pd.read_csv(ARRESTS).to_excel(workbook, sheet_name="Now", index=False)
        pd.read_csv(ARRESTS).head(30).to_excel(workbook, sheet_name="Before", index=False)
    app.upload(path)
    app.go("Data")
    app.type("Row filter", "Murder > 2")
    assert "49 used" in app.text()

    app.choose("Sheet", "Before")
    assert "30 used" in app.text()
    app.choose("Sheet", "Now")
    assert "49 used" in app.text()

    app.type("Row filter", "Murdr > 3")
    app.click("Undo the last change")
    assert "49 used" in app.text()
    app.click("Reset preparation")
    assert "50 used" in app.text()
    app.click("Undo")
    assert "49 used" in app.text()
    app.click("Redo")
    assert "50 used" in app.text()


def test_a_project_without_its_data_knows_its_own_file_from_another(app, tmp_path):
    study = dr.Study(ARRESTS, scaling="robust", drop_rows="0,1", seeds=1)
    study.save(project := tmp_path / "bare.dimred", data="none")
    pd.read_csv(ARRESTS).tail(40).to_csv(other := tmp_path / "other.csv", index=False)
    app.upload(project)
    app.upload(other)
    assert "not the data that this project was made from" in app.text()
    app.click("Use the recipe on this file")
    assert "40 rows read, 40 used" in app.text()
    app.go("Data")
    expect(app.page.get_by_role("combobox", name="Scaling")).to_have_value("Robust")

    app.go("Overview")
    app.upload(project)
    app.upload(ARRESTS)
    assert "50 rows read, 48 used" in app.text()


def test_work_goes_on_without_a_state_folder_and_the_page_says_so(browser, tmp_path):
    (tmp_path / "state").touch()
    with Server(tmp_path, env={"PYTHONPATH": str(ROOT)}) as server:
        app = Visitor(browser, server.address)
        app.upload(ARRESTS)
        assert "Your work is not being saved" in app.text() and app.finding().startswith("Keep")
        app.context.close()
    assert "Traceback" not in server.log.read_text()

"""From the demo sample to a report in a stakeholder's hands."""

from io import BytesIO

import openpyxl
from playwright.sync_api import expect
from pptx import Presentation

from scripts.driver import Visitor


def test_the_whole_job(app, browser, server, tmp_path):
    app.open_sample("telecom")
    app.click("Review everything")
    assert "entry error" in app.text()

    app.go("Data")
    assert "monthly_charge" in app.finding()
    app.click("Treat it as missing")
    app.go("Components")
    assert "Keep 3 components" in app.finding()
    app.go("Factors")
    for number, name in enumerate(("Usage", "Mood", "Spend"), start=1):
        app.type(f"Name for Factor {number}", name)
    app.go("Groups")
    assert "All 4 groups hold" in app.finding()
    app.go("Predict")
    assert "3 components do about as well" in app.finding()

    app.go("Map")
    app.choose("Colour by", "churned")
    assert "as a diagnostic" in app.text()
    with app.acting():
        app.chart("map").get_by_role("button", name="Pin").click()
    app.toggle("Present")
    expect(app.page.get_by_test_id("stSidebar")).to_be_hidden()
    app.toggle("Present")

    app.go("Report")
    app.type("Title", "Churn review")
    app.choose("Total by group", "monthly_charge")
    expect(app.page.locator(".card")).to_have_count(4)
    app.tab("Sections")
    with app.acting() as page:
        page.locator(".st-key-section-factors").get_by_role("button", name="Up").click()
    app.toggle("Whether reducing helps a model")
    (tmp_path / "report.html").write_bytes(app.download("Download the report"))
    deck = Presentation(BytesIO(app.download("Download the slides")))
    assert deck.slides[0].shapes.title.text == "Churn review"
    assert sum("of the rows;" in slide.shapes.title.text for slide in deck.slides) == 4
    app.tab("Tables")
    workbook = openpyxl.load_workbook(BytesIO(app.download("Excel workbook")), read_only=True)
    assert "Usage" in next(workbook["Factor scores"].values)
    app.tab("Save the project")
    (tmp_path / "churn.dimred").write_bytes(app.download("Download the project"))

    reader = app.context.new_page()
    reader.goto((tmp_path / "report.html").as_uri())
    expect(reader.locator("h1")).to_have_text("Churn review")
    expect(reader.locator(".summary")).to_contain_text("Usage, Mood and Spend")
    expect(reader.locator("section h3")).to_have_text(
        [
            "Which groups are real",
            "How the groups differ in churned",
            "How monthly_charge divides among the groups",
            "What lies behind the columns",
            "What goes with churned",
            "How many dimensions there are",
            "What sets the groups apart",
            "t-SNE map",
        ]
    )
    expect(reader.locator(".js-plotly-plot")).to_have_count(9)
    assert "C10020" not in (tmp_path / "report.html").read_text("utf-8")

    colleague = Visitor(browser, server.address)
    colleague.upload(tmp_path / "churn.dimred")
    assert "Usage, Mood and Spend" in colleague.text()
    colleague.context.close()

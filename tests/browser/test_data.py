import numpy as np
import pandas as pd

from benchmarks.dependent_tables import NOTHING_SHARED
from tests.support import ROOT


def test_the_entry_error_is_fixed_and_undone_with_a_click(app):
    app.open_sample("telecom")
    app.go("Data")
    assert "monthly_charge is 7,490 in row 1729" in app.finding()
    app.click("Treat it as missing")
    assert "nothing to fix" in app.finding()
    app.click("Undo")
    assert "entry error" in app.finding()
    for tab, text in [
        ("Outliers", "extreme but consistent"),
        ("Missing cells", "Dropping keeps 57% of rows"),
        ("Correlations", "The closest pair"),
        ("Distances", "nearest neighbour"),
    ]:
        app.tab(tab)
        assert text in app.text()


def test_a_role_changes_in_place_and_a_bad_filter_can_be_mended(app):
    app.upload(ROOT / "tests" / "inputs" / "heywood.csv")
    app.go("Data")
    grid, option = (
        app.page.get_by_test_id("stDataFrame"),
        app.page.get_by_role("option", name="label"),
    )
    for pause in (300, 600, 1_200, 2_400, 4_800):  # The grid is a canvas, with nothing to wait for.
        grid.first.click(position={"x": 20, "y": 50})
        for key in ("ArrowRight", "Enter"):
            app.page.wait_for_timeout(pause)
            app.page.keyboard.press(key)
        app.page.wait_for_timeout(pause)
        if option.is_visible():
            break
        app.page.keyboard.press("Escape")
    with app.acting():
        option.click()
    assert "3 columns" in app.text()
    app.type("Row filter", "t9 > 40")
    assert "no column called 't9'" in app.text()
    app.type("Row filter", "t2 > 40")
    assert "120 rows read" in app.text()
    assert "120 used" not in app.text()


def test_another_sheet_with_a_hostile_name(app, tmp_path):
    name = "<img src=//example.invalid/a> ![x](//example.invalid/b)"
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("abc"))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        frame.to_excel(book, sheet_name="First", index=False)
        frame.assign(**{name: frame["a"]}).to_excel(book, sheet_name="Second", index=False)
    app.upload(tmp_path / "book.xlsx")
    app.go("Data")
    app.choose("Sheet", "Second")
    assert f"{name} nearly copies a" in app.finding()
    app.tab("Decisions")
    assert "Read sheet Second" in app.text()


def test_an_ambiguous_decimal_mark_is_asked_about(app, tmp_path):
    (tmp_path / "t.tsv").write_text("a\tb\n1,286\t2\n2,500\t3\n3,100\t9\n")
    app.upload(tmp_path / "t.tsv")
    app.go("Data")
    app.click("Comma: 1.234,5")
    assert "3 rows and 2 columns are ready" in app.finding()


def test_the_overview_says_what_the_table_was_taken_to_be_and_one_click_changes_it(app, tmp_path):
    NOTHING_SHARED["repeated visits"](np.random.default_rng(0)).to_csv(
        file := tmp_path / "visits.csv", index=False
    )
    app.upload(file)
    assert "from 40 values of patient_id" in app.text() and "Keep 0 components" in app.text()
    app.click("Treat rows as independent")
    assert "values of patient_id" not in app.text() and "Keep 0 components" not in app.text()

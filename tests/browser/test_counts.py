from benchmarks.cell_tables import annotated, planted_counts
from tests.support import REFERENCE_DATA


def test_a_cross_table_is_mapped_and_one_click_changes_that(app):
    app.upload(REFERENCE_DATA / "housetasks.csv")
    assert "Taken as a cross-table" in app.text() and "3 axes beat chance" in app.text()
    app.go("Components")
    assert all(name in app.chart("correspondence").inner_text() for name in ("Wife", "Laundry"))
    app.type("Name for Axis 1", "<b>Who</b>")
    assert "<b>Who</b> (49%)" in app.chart("correspondence").inner_text()
    app.tab("Cells")
    assert app.traces("residuals")
    app.go("Overview")
    app.click("Treat as measurements")
    assert "Keep 0 components" in app.text()
    app.click("Let Dimred choose")
    assert "3 axes beat chance" in app.text()


def test_single_cells_open_from_an_upload(app, tmp_path):
    annotated(*planted_counts(300, 400, types=3, depth=1_500)).write_h5ad(tmp_path / "cells.h5ad")
    app.upload(tmp_path / "cells.h5ad")
    assert "Taken as 300 cells" in app.text() and "Brought each cell" in app.text()

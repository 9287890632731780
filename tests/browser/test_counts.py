import numpy as np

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
    data = annotated(*planted_counts(300, 400, types=3, depth=1_500))
    data.obsm["X_pca"] = np.random.default_rng(0).normal(size=(300, 5))
    data.write_h5ad(tmp_path / "cells.h5ad")
    app.upload(tmp_path / "cells.h5ad")
    assert "300 cells on 5 principal components, stored" in app.text()
    app.click("Start from the genes")
    assert "300 cells on 50" in app.text() and "Brought each cell" in app.text()
    app.go("Components")
    assert "with G" in app.text()

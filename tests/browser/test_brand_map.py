"""A brand manager with a triangle of ratings in Excel gets a labelled map for a slide."""

from itertools import combinations

import numpy as np
import xlsxwriter

BRANDS = {
    "Cola Classic": (0, 0),
    "Cola & Lime": (0.15, 0.1),
    "Diet Cola": (0.3, 2),
    "Cola Zero": (0.2, 1.7),
    "Lemon Fizz": (3, 0.6),
    "Lime Fizz": (3.3, 0.9),
    "Orangeade": (2.8, -0.1),
    "Tonic <dry>": (3.6, 2),
    "$1 Energy": (1.6, -1.6),
}


def ratings_workbook(path):
    """As it comes from a survey: a title, the lower triangle, and dashes on the diagonal."""
    places = np.array(list(BRANDS.values()))
    ratings = (9 - 1.7 * np.linalg.norm(places[:, None] - places, axis=2)).round(1)
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write(0, 0, "Average ratings, wave 3")
        sheet.write_row(2, 1, list(BRANDS))
        for at, brand in enumerate(BRANDS):
            sheet.write_row(3 + at, 0, [brand, *ratings[at, :at], "-"])
    return path


def test_from_a_triangle_in_excel_to_a_picture_for_a_slide(app, tmp_path):
    app.upload(ratings_workbook(tmp_path / "drinks.xlsx"))
    app.click("More alike")
    app.go("Map")
    assert "close picture" in app.finding()
    assert "more alike than Cola Classic and Cola & Lime" in app.finding()

    labels = app.chart("map").locator(".textpoint text").all()
    assert sorted(label.text_content() for label in labels) == sorted(BRANDS)
    for a, b in combinations([label.bounding_box() for label in labels], 2):
        assert any(
            a[start] + a[size] <= b[start] or b[start] + b[size] <= a[start]
            for start, size in (("x", "width"), ("y", "height"))
        )
    dots = app.traces("map")[0]
    drawn, true = np.column_stack([dots["x"], dots["y"]]), np.array(list(BRANDS.values()))
    distances = [np.linalg.norm(at[:, None] - at, axis=2).ravel() for at in (drawn, true)]
    assert np.corrcoef(distances)[0, 1] > 0.99

    assert app.download("PNG").startswith(b"\x89PNG")
    assert b"Orangeade" in app.download("SVG")
    app.go("Report")
    assert b"Orangeade" in app.download("Download the report")

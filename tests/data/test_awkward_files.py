"""Every file of tests/inputs against the result that its README gives."""

import numpy as np
import pytest

import dimred_core as dr
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.data.table import Role
from tests.support import ROOT

INPUTS = ROOT / "tests" / "inputs"


def prepared(name, **choices):
    return prepare(dr.load(INPUTS / name), Preparation(**choices))


def told(data):
    return " ".join(note.text for note in data.notes)


@pytest.mark.parametrize(
    ("name", "choices", "shape", "ratio", "words"),
    [
        ("semicolon_decimal_comma.csv", {}, (60, 5), 0.4558, "Probe"),
        ("report_formatted.csv", {}, (48, 5), 0.4648, "Source: synthetic"),
        ("qualtrics_export.csv", {}, (120, 8), 0.2959, "Duration (in seconds)"),
        ("r_row_names.tsv", {}, (50, 6), 0.3915, "row names"),
        ("codes_and_repeated_headers.csv", {}, (70, 5), 0.4538, "score_2"),
        ("workbook_notes_first.xlsx", {}, (45, 5), 0.4632, "sheet Data"),
        ("spss_user_missing.sav", {"missing": "drop"}, (131, 8), 0.3027, "19 missing cells in 19"),
        ("spss_user_missing.sav", {"missing": "mean"}, (150, 8), 0.2998, "declares 19 cells"),
        ("missing_codes.csv", {"missing": "drop"}, (128, 8), 0.3842, "34 missing cells in 32 rows"),
        ("missing_codes.csv", {"missing": "mean"}, (160, 8), 0.3715, "-999 in q5, q6, q7 and q8"),
        ("missing_codes.csv", {"keep_codes": "all"}, (160, 8), 0.1590, ""),
        ("likert_text.csv", {}, (180, 8), 0.3327, "1 (Strongly disagree) to 5 (Strongly agree)"),
        ("offsets_id_constant.csv", {}, (200, 5), 0.4005, "(a row counter): id"),
        ("offsets_id_constant.csv", {"scaling": "none"}, (200, 5), 0.6923, "empty): gain"),
        ("few_rows_many_columns.csv", {}, (12, 60), 0.3041, "sample"),
        ("infinite_values.csv", {"missing": "drop"}, (56, 5), 0.4573, "log_b, log_d and log_e"),
        ("infinite_values.csv", {"missing": "mean"}, (60, 5), 0.4534, "4 missing cells in 4 rows"),
        ("total_score.csv", {}, (150, 9), 0.3648, ""),
        ("heywood.csv", {}, (120, 4), 0.7089, ""),
        ("repeated_and_zero_rows.csv", {}, (200, 8), 0.3044, ""),
    ],
)
def test_shape_and_first_component(name, choices, shape, ratio, words):
    data = prepared(name, **choices)
    variances = np.linalg.eigvalsh(np.cov(data.values.T))
    assert data.values.shape == shape
    assert variances[-1] / variances.sum() == pytest.approx(ratio, abs=5e-5)
    assert words in told(data)


def test_cells_keep_their_meaning():
    german = dr.load(INPUTS / "semicolon_decimal_comma.csv").frame
    assert german.iloc[0, :3].tolist() == ["P1", 1.297, 1331.5]
    assert german.columns[3] == "Länge, cm"
    assert dr.load(INPUTS / "r_row_names.tsv").frame.iloc[0, :2].tolist() == ["s1", 5.637]
    report = dr.load(INPUTS / "report_formatted.csv").frame
    assert report.iloc[0].tolist() == ["Store 1", 132619, -4899, 3586, 10.2, 57.0]
    coded = dr.load(INPUTS / "codes_and_repeated_headers.csv").frame
    assert coded["zip"][0] == "06839"
    assert coded["region"].value_counts(dropna=False)["NA"] == 24
    survey = dr.load(INPUTS / "qualtrics_export.csv")
    assert survey.by_name["Q1_2"].description == "How much do you agree? - Statement 2"
    assert survey.by_name["StartDate"].role is Role.DATE


def test_new_rows_are_matched_by_name():
    result = dr.fit(INPUTS / "offsets_id_constant.csv", "pca")
    placed = result.transform(INPUTS / "offsets_new_rows.csv")
    assert len(placed) == 6
    np.testing.assert_allclose(placed[:3], result.coordinates[:3], atol=1e-9)


def test_identical_rows_are_refused():
    with pytest.raises(dr.DimredError, match="All columns are constant"):
        prepared("identical_rows.csv")


def test_a_lower_triangle_is_mirrored():
    data = prepared("distances_lower_triangle.csv")
    assert (data.matrix, data.values.shape, data.values[1, 7]) == ("dissimilarity", (10, 10), 0)
    centering = np.eye(10) - 0.1
    eigenvalues = np.linalg.eigvalsh(-centering @ data.values**2 @ centering / 2)
    assert eigenvalues[:-3:-1] == pytest.approx([143200.1, 45162.1], abs=0.1)


def test_similarities_are_never_taken_for_distances():
    assert prepared("similarities.csv").matrix == "similarity"
    with pytest.raises(dr.DimredError, match="non-zero diagonal"):
        dr.load(INPUTS / "similarities.csv", input="dissimilarity")

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.methods.regular_rows import outlier_distances
from tests.methods.fits import examined, frame_of
from tests.support import REFERENCE_DATA, expected

HBK, R = REFERENCE_DATA / "hbk.csv", expected("hbk_robust_pca")


@pytest.mark.parametrize("scaling", ["standard", "robust", "none"])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_it_flags_the_fourteen_outliers_of_hbk(scaling, k):
    flagged = dr.fit(HBK, "robust-pca", scaling=scaling, k=k).model.summary()["flagged_rows"]
    assert (flagged + 1).tolist() == R["hubert"]["flagged_rows"]


def test_its_distances_are_those_of_rrcov_but_for_a_consistency_factor():
    axes = dr.fit(HBK, "robust-pca", scaling="none").model.regular
    along, off = outlier_distances(axes, pd.read_csv(HBK).to_numpy()).T
    np.testing.assert_allclose(off, R["mcd"]["orthogonal_distance"], rtol=1e-5)
    factor = np.sqrt(axes.eigenvalues[0] / R["mcd"]["eigenvalues"][0])
    np.testing.assert_allclose(along * factor, R["mcd"]["score_distance"], rtol=1e-5)


def test_flags_are_row_numbers_of_the_file():
    result, examination = examined(HBK, "robust-pca", drop_rows=("0", "3"))
    wanted = [1, 2, *range(4, 14)]
    assert result.model.flagged_rows.tolist() == wanted
    assert frame_of(examination, "Outlier map")["Flagged"].dropna().index.tolist() == wanted
    assert sorted(frame_of(examination, "Flagged rows")["Row"]) == wanted


@pytest.mark.parametrize(("count", "width"), [(300, 10), (100, 300), (30_000, 6)])
def test_a_fifth_of_the_rows_in_a_clump_do_not_turn_the_axes(count, width):
    rng = np.random.default_rng(0)
    plane = np.linalg.qr(rng.normal(size=(width, 3)))[0].T
    values = rng.normal(size=(count, 2)) * [8, 5] @ plane[:2] + rng.normal(0, 0.5, (count, width))
    values[: count // 5] += 30 * plane[2]
    model = dr.fit(values, "robust-pca", scaling="none").model
    assert model.flagged_rows.tolist() == list(range(count // 5))
    assert np.abs(plane[2] @ model.regular.weights).max() < 0.05
    assert np.abs(plane[2] @ dr.fit(values, "pca", scaling="none").model.weights).max() > 0.9


@pytest.mark.parametrize("shape", [(12, 60), (30, 4), (200, 10), (3_000, 5)], ids=str)
def test_normal_tables_seldom_have_a_flag(shape):
    tables = (np.random.default_rng(seed).normal(size=shape) for seed in range(20))
    assert sum(dr.fit(table, "robust-pca").model.flagged_rows.size > 0 for table in tables) <= 2


def test_with_no_outliers_it_is_pca_and_no_finding():
    values = np.random.default_rng(0).normal(size=(300, 6))
    result, examination = examined(values, "robust-pca")
    np.testing.assert_allclose(result.points, dr.fit(values, "pca").points, atol=1e-9)
    assert examination.finding.tone == "nothing"


def test_an_entry_error_neither_silences_its_column_nor_hides_a_smaller_one():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 1)) + 0.5 * rng.normal(size=(500, 5))
    values[[0, 1], 0] = 1e9, 200
    model = dr.fit(values, "robust-pca").model
    assert model.flagged_rows.tolist() == [0, 1]
    clean = dr.fit(values[2:], "pca").model
    np.testing.assert_allclose(model.regular.weights, clean.weights, atol=0.02)


def test_one_rare_yes_is_not_an_outlier():
    answers = np.random.default_rng(0).random((1_000, 6)) < 0.05
    flagged = dr.fit(answers * 1.0, "robust-pca").model.flagged_rows
    assert (answers[flagged].sum(axis=1) > 1).all()

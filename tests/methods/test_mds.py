import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform

import dimred_core as dr
from dimred_core.data.preparation import Preparation
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for
from dimred_core.methods.proximity.distances import fit_ruler
from dimred_core.methods.proximity.stress import Pairs
from tests.methods.fits import examined, frame_of, said
from tests.support import REFERENCE_DATA, ROOT, expected

EURODIST, INPUTS = REFERENCE_DATA / "eurodist.csv", ROOT / "tests" / "inputs"
R = expected("eurodist_mds")
every_variant = pytest.mark.parametrize("variant", ["classical", "metric", "nonmetric"])


def matrix(pairs, diagonal=0.0):
    square = squareform(pairs, checks=False)
    np.fill_diagonal(square, diagonal)
    names = [f"item {number}" for number in range(len(square))]
    return pd.DataFrame(square, names, names)


def flat_points(count, seed=0):
    return np.random.default_rng(seed).uniform(0, 10, (count, 2))


def measured(frame, metric, **options):
    prepared = prepare_for("mds", dr.load(frame), Preparation(**options))
    return squareform(fit_ruler(prepared, metric)[0].among(prepared.values), checks=False)


def test_classical_matches_cmdscale_with_its_negative_eigenvalues():
    result = dr.fit(EURODIST, "mds", variant="classical")
    points = np.array(R["classical"]["points"])
    np.testing.assert_allclose(
        result.points * np.sign(result.points[0] * points[0]), points, atol=1e-3
    )
    eigenvalues = result.model.summary()["eigenvalues"]
    np.testing.assert_allclose(eigenvalues, R["classical"]["eigenvalues"], atol=0.1)


def test_metric_reaches_the_stress_of_smacof_in_the_matrix_units():
    result = dr.fit(EURODIST, "mds")
    assert result.model.summary()["stress"] == pytest.approx(R["metric"]["stress1"], abs=1e-6)
    given = squareform(pd.read_csv(EURODIST, index_col=0))
    raw = np.sum((pdist(result.points) - given) ** 2)
    assert raw == pytest.approx(R["metric"]["raw_stress"], rel=1e-5)


def test_nonmetric_reaches_the_stress_of_monomds():
    stress = dr.fit(EURODIST, "mds", variant="nonmetric").model.stress
    assert stress == pytest.approx(R["nonmetric"]["monomds_stress1"], abs=1e-5)


@given(st.integers(0, 1_000), st.booleans(), st.booleans())
def test_the_gradient_is_that_of_the_loss_with_gaps_and_ties(seed, by_rank, ties):
    rng = np.random.default_rng(seed)
    given = rng.integers(1, 5, 21).astype(float) if ties else rng.uniform(1, 5, 21)
    given[rng.integers(21)] = np.nan
    pairs, points = Pairs(squareform(given, checks=False), by_rank), rng.normal(size=(7, 2))
    numeric = approx_fprime(points.ravel(), lambda flat: pairs.loss(flat.reshape(7, 2))[0])
    np.testing.assert_allclose(pairs.loss(points)[1].ravel(), numeric, atol=1e-5)


def test_a_triangle_with_two_towns_in_one_place():
    result = dr.fit(INPUTS / "distances_lower_triangle.csv", "mds", variant="classical")
    np.testing.assert_allclose(result.model.eigenvalues[:2], [143200.1, 45162.1], atol=0.1)
    lower = pd.read_csv(INPUTS / "distances_lower_triangle.csv", index_col=0).fillna(0).to_numpy()
    np.testing.assert_allclose(pdist(result.points), squareform(lower + lower.T), atol=0.2)


@every_variant
def test_a_zero_distance_is_not_a_missing_one(variant):
    points = dr.fit(INPUTS / "distances_lower_triangle.csv", "mds", variant=variant).points
    assert np.linalg.norm(points[1] - points[7]) < 0.5


@every_variant
def test_similar_brands_are_drawn_close(variant):
    result = dr.fit(INPUTS / "similarities.csv", "mds", variant=variant)
    names = [
        f"{a[-1]}{b[-1]}" for i, a in enumerate(result.columns) for b in result.columns[i + 1 :]
    ]
    distances = pdist(result.points)
    assert (names[distances.argmin()], names[distances.argmax()]) == ("FG", "EH")
    assert "similarity s became the distance 1 - s" in said(result)


def test_correlations_become_the_distances_between_standardised_columns():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("abcd"))
    result = dr.fit(values.corr(), "mds", k=3, variant="classical", input="correlation")
    standard = (values - values.mean()) / values.std() / np.sqrt(29)
    np.testing.assert_allclose(pdist(result.points), pdist(standard.T))


@every_variant
def test_missing_pairs_are_recovered_from_the_others(variant):
    true = pdist(flat_points(25))
    known = np.where(np.random.default_rng(1).random(len(true)) < 0.3, np.nan, true)
    result, examination = examined(matrix(known), "mds", variant=variant)
    assert np.corrcoef(pdist(result.points), true)[0, 1] > 0.999
    assert len(frame_of(examination, "Shepard diagram")) == np.isfinite(known).sum()


def test_an_item_with_no_known_pair_is_named():
    square = matrix(pdist(flat_points(6)))
    square.iloc[2, :] = square.iloc[:, 2] = np.nan
    square.iloc[2, 2] = 0
    with pytest.raises(DimredError, match="links item 2"):
        dr.fit(square, "mds", input="dissimilarity")


def test_nonmetric_undoes_a_distortion_that_metric_cannot():
    true = pdist(flat_points(30))
    nonmetric = dr.fit(matrix(true**3), "mds", variant="nonmetric")
    assert np.corrcoef(pdist(nonmetric.points), true)[0, 1] > 0.999
    assert dr.fit(matrix(true**3), "mds").model.stress > 0.2 > 0.001 > nonmetric.model.stress


def test_one_far_row_does_not_shrink_a_nonmetric_map_to_a_dot():
    values = np.random.default_rng(0).normal(size=(200, 6))
    values[0] = 12
    result = dr.fit(values, "mds", variant="nonmetric", scaling="none")
    assert np.median(pdist(result.points[1:])) > 0.5 * np.median(pdist(values[1:]))
    assert "given some weight" in said(result)


@pytest.mark.parametrize("scaling", ["standard", "robust", "minmax", "none"])
def test_bray_curtis_and_gower_ignore_the_scaling(scaling):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson([0.5, 3, 20, 8], (40, 4)), columns=list("abcd"))
    counts.iloc[:2] = 0
    with np.errstate(invalid="ignore"):
        wanted = np.nan_to_num(pdist(counts, "braycurtis"))
    np.testing.assert_allclose(measured(counts, "braycurtis", scaling=scaling), wanted, atol=1e-12)

    kinds = rng.integers(3, size=40)
    mixed = counts.assign(kind=np.array(["x", "y", "z"])[kinds])
    wanted = pdist(counts / np.ptp(counts.to_numpy(), axis=0), "cityblock") + pdist(
        kinds[:, None], "hamming"
    )
    gower = measured(mixed, "gower", scaling=scaling, categorical=("kind",))
    np.testing.assert_allclose(gower, wanted / 5, atol=1e-12)


@pytest.mark.parametrize(
    ("ours", "scipys"), [("euclidean",) * 2, ("cosine",) * 2, ("manhattan", "cityblock")]
)
def test_plain_distances_match_scipy_under_an_offset(ours, scipys):
    values = np.random.default_rng(0).normal(size=(20, 4)) + (1 if ours == "cosine" else 1.7e9)
    np.testing.assert_allclose(measured(values, ours, scaling="none"), pdist(values, scipys))


def test_bray_curtis_refuses_negative_values():
    with pytest.raises(DimredError, match="negative"):
        dr.fit(flat_points(20) - 5, "mds", metric="braycurtis")


@every_variant
def test_landmarks_are_stated_and_cost_little_stress(variant):
    values = np.random.default_rng(0).normal(size=(500, 5)) * [4, 3, 1, 1, 1]
    options = {"variant": variant, "scaling": "none", "metric": "manhattan"}
    full, few = (dr.fit(values, "mds", landmarks=most, **options) for most in (None, 150))
    assert few.model.stress < 1.1 * full.model.stress
    assert "150 random rows" in said(few) and "landmarks" not in said(full)


@every_variant
def test_a_near_copy_lands_beside_its_twin_and_a_wild_row_far_out(variant):
    values = np.random.default_rng(0).normal(size=(150, 8))
    result = dr.fit(values, "mds", variant=variant)
    moved = np.linalg.norm(result.transform(values + 1e-3) - result.points, axis=1)
    assert moved.max() < 0.1 * result.points.std()
    assert np.linalg.norm(result.transform(values[:1] * 100)) > 3 * np.abs(result.points).max()


def test_a_matrix_cannot_place_rows():
    with pytest.raises(DimredError, match="matrix"):
        dr.fit(EURODIST, "mds").transform(EURODIST)


def test_the_evidence_shows_the_true_dimensions_and_the_item_that_fits_nowhere():
    solid = np.random.default_rng(0).normal(size=(20, 3))
    curve = frame_of(examined(matrix(pdist(solid)), "mds")[1], "Stress against dimensions")
    assert (curve["Stress-1"] < 1e-3).tolist() == [False, False, True, True, True, True]

    square = matrix(pdist(flat_points(15)))
    square.iloc[4, :] = square.iloc[:, 4] = np.where(np.arange(15) == 4, 0, 1.0)
    _, examination = examined(square, "mds")
    assert frame_of(examination, "Stress for each point")["Item"][0] == "item 4"
    assert "item 4 fits worst" in examination.finding.detail


@every_variant
@pytest.mark.parametrize("seed", range(2))
def test_noise_is_no_finding(variant, seed):
    rng = np.random.default_rng(seed)
    for noise in (matrix(rng.uniform(1, 9, 28)), rng.normal(size=(40, 3))):
        assert examined(noise, "mds", variant=variant)[1].finding.tone == "nothing"

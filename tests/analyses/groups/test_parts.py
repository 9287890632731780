"""The gap test, the reading of a map, and the noise twin, each against a planted truth."""

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import multivariate_t
from sklearn.cluster import KMeans

from benchmarks.group_tables import WITHOUT_GROUPS
from dimred_core.analyses.groups.copula import one_population
from dimred_core.analyses.groups.gap import NO_GAP, measure_gap
from dimred_core.analyses.groups.grading import WeakestBorder
from dimred_core.analyses.groups.islands import find_terrain
from dimred_core.analyses.groups.judge import verdict_for
from dimred_core.analyses.groups.k_means import centers_of, k_means
from dimred_core.analyses.groups.matching import overlaps_in
from dimred_core.analyses.groups.mixture import fit_mixtures
from dimred_core.analyses.groups.space import group_space
from dimred_core.analyses.groups.twins import against_twins
from dimred_core.analyses.maps.stand_ins import noise_twin
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import prepare_for


@pytest.fixture
def rng():
    return np.random.default_rng(4)


def test_a_gap_is_measured_in_standard_deviations(rng):
    second = np.arange(1_000) < 300
    features = rng.normal(size=(1_000, 10)) + np.outer(second, np.full(10, 7 / np.sqrt(10)))
    gap = measure_gap(features, second)
    assert gap.found
    assert gap.separation == pytest.approx(7, abs=0.4)
    assert gap.density < 0.1


def test_a_line_fitted_to_wide_noise_earns_no_gap(rng):
    # With as many columns as rows, some line parts any two sets perfectly.
    gap = measure_gap(rng.normal(size=(64, 64)), np.arange(64) < 32)
    assert not gap.found
    assert gap.separation < 1


def test_the_halves_of_a_ring_have_no_gap(rng):
    angle = rng.uniform(0, 2 * np.pi, 4_000)
    gap = measure_gap(np.c_[np.sin(angle), np.cos(angle)], angle < np.pi)
    assert gap.strength > 4  # From afar, they seem to.
    assert not gap.found


def test_copies_count_once_but_natural_ties_all_count(rng):
    assert gap_space(np.repeat(rng.normal(size=(50, 4)), 10, axis=0)).counted.sum() == 50
    assert gap_space(rng.integers(3, size=(500, 2)).astype(float)).counted.all()


def test_discrete_columns_are_told_from_rounded_ones(rng):
    measure = rng.normal(50, 10, 2_000)
    columns = [measure, measure.round(), measure > 50, measure * (rng.random(2_000) < 0.6)]
    assert gap_space(np.column_stack(columns)).discrete.tolist() == [2, 3]


def test_islands_are_found_and_specks_are_not(rng):
    centers = np.repeat([[0, 0], [20, 0], [0, 20], [30, 30]], [300, 200, 100, 3], axis=0)
    islands = find_terrain(centers + rng.uniform(-3, 3, centers.shape)).islands
    assert islands.tolist() == np.repeat([0, 1, 2, -1], [300, 200, 100, 3]).tolist()


def gap_space(values):
    return group_space(values, tuple(map(str, range(values.shape[1]))))


def twin_test(values, second):
    return against_twins(values, values, np.zeros(values.shape[1]), np.isfinite(values), second)


def test_touching_clouds_beat_their_twins_and_the_halves_of_one_do_not(rng):
    second, noise = np.arange(800) < 400, rng.normal(size=(800, 10))
    touching = twin_test(noise + np.outer(second, np.full(10, 3.5 / np.sqrt(10))), second)
    assert touching.found
    assert touching.separation == pytest.approx(3.6, abs=0.3)
    # A normal cloud's halves have means of +-sqrt(2 / pi) and a variance of 1 - 2 / pi.
    assert touching.expected == pytest.approx(np.sqrt(8 / (np.pi - 2)), abs=0.15)
    even = rng.random((800, 1)) + 0.02 * noise
    assert not twin_test(even, even.mean(axis=1) > 0.5).found


def test_twins_keep_shapes_and_correlations_but_have_one_hump(rng):
    common = rng.normal(size=(1_000, 1))
    latent = 0.8 * common + 0.6 * rng.normal(size=(1_000, 3))
    humps = rng.normal(size=1_000) + 8 * (latent[:, 2] > 0)
    values = np.c_[np.exp(0.6 * latent[:, 0]), latent[:, 1] > 0.5, humps]
    population = one_population(values, np.array([False, True, False]), np.isfinite(values))
    twin = np.vstack(population.draws(rng, 10, np.eye(values.shape[1]))) + values.mean(axis=0)
    assert np.corrcoef(twin.T) == pytest.approx(np.corrcoef(values.T), abs=0.04)
    assert np.median(twin[:, 0]) == pytest.approx(np.median(values[:, 0]), abs=0.06)
    assert len(np.unique(twin[:, 1].round(4))) == 2
    assert np.mean(np.abs(values[:, 2] - 4) < 1) < 0.02 < 0.1 < np.mean(np.abs(twin[:, 2] - 4) < 1)


def test_the_mixture_density_is_scipys_multivariate_t(rng):
    points = rng.normal(size=(300, 3)) + 4 * (np.arange(300) % 2)[:, None]
    mixture = fit_mixtures(points, [np.arange(300) % 2], 5)[0].mixture
    parts = zip(mixture.shares, mixture.centers, mixture.covariances, strict=True)
    expected = [
        np.log(p) + multivariate_t(m, c, df=mixture.freedom).logpdf(points) for p, m, c in parts
    ]
    assert mixture.log_densities(points) == pytest.approx(np.array(expected), abs=1e-3)


def test_k_means_is_as_tight_as_scikit_learns(rng):
    points = rng.normal(size=(900, 4)) + 2 * rng.normal(size=(6, 4))[np.arange(900) % 6]
    labels = k_means(points, 6, 0, tries=4, settle=True)
    within = np.sum((points - centers_of(points, labels)[labels]) ** 2)
    assert within < 1.02 * KMeans(6, n_init=10, random_state=0).fit(points).inertia_


def test_a_group_that_a_map_scatters_has_no_overlap_there(rng):
    labels = np.repeat([1, 2, 3], 100)
    points = rng.normal(size=(300, 2)) + 20 * (labels == 1)[:, None]
    apart, *mixed = overlaps_in(labels, points)
    assert apart == 1
    assert max(mixed) < 0.5


@pytest.mark.parametrize(
    ("grade", "by_columns", "steady", "expected"),
    [
        ("gap", True, True, "holds"),
        ("touching", False, True, "overlaps"),
        ("none", True, False, "one-column"),
        ("none", False, True, "slice"),
        ("none", False, False, "fragile"),
    ],
)
def test_verdicts_follow_the_evidence(grade, by_columns, steady, expected):
    assert verdict_for(WeakestBorder(0, grade, NO_GAP), by_columns, steady) == expected


@pytest.mark.parametrize("family", ["correlated", "Likert items", "yes-or-no items"])
def test_the_twin_keeps_values_and_correlations(family):
    rng = np.random.default_rng(2)
    values = WITHOUT_GROUPS[family](rng, 4_000, 6) + 0.0
    prepared = prepare_for("tsne", load(values), Preparation())
    real, twin = prepared.values, noise_twin(prepared).values
    assert np.array_equal(np.sort(real, axis=0), np.sort(twin, axis=0))
    assert np.abs(np.corrcoef(real.T) - np.eye(6)).max() > 0.3
    assert np.abs(np.corrcoef(real.T) - np.corrcoef(twin.T)).max() < 0.07
    assert abs(np.corrcoef(real[:, 0], twin[:, 0])[0, 1]) < 0.06


def test_wide_gappy_and_sparse_tables_have_twins(rng):
    wide = prepare_for("tsne", load(rng.normal(size=(20, 60))), Preparation())
    assert np.array_equal(np.sort(wide.values, axis=0), np.sort(noise_twin(wide).values, axis=0))
    holes = np.where(rng.random((80, 5)) < 0.1, np.nan, rng.normal(size=(80, 5)))
    gappy = prepare_for("ppca", load(holes), Preparation())
    assert np.array_equal(np.isnan(noise_twin(gappy).values), np.isnan(gappy.values))
    thin = prepare_for(
        "svd", load(sparse.random_array((90, 40), density=0.2, rng=0)), Preparation()
    )
    real, twin = thin.values.toarray(), noise_twin(thin).values.toarray()
    assert np.array_equal(np.sort(real, axis=0), np.sort(twin, axis=0))
    assert not np.array_equal(real, twin)

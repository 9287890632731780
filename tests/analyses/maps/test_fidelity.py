from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

import dimred_core as dr
from dimred_core.analyses.maps.fidelity import measure_fidelity, true_neighbors
from dimred_core.analyses.maps.seeds import across_seeds, align
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.mds import MdsSettings
from dimred_core.methods.pca import PcaSettings
from dimred_core.methods.tsne import TsneSettings


def fitted(values, method="pca", settings=None):
    prepared = prepare_for(method, dr.load(values), Preparation(scaling="none"))
    return prepared, fit_method(prepared, method, settings or PcaSettings())


def neighbors(values, metric="euclidean"):
    return NearestNeighbors(n_neighbors=15, metric=metric).fit(values).kneighbors()[1]


@pytest.mark.parametrize(
    ("width", "metric"), [(6, "euclidean"), (300, "euclidean"), (6, "cosine"), (6, "manhattan")]
)
def test_scores_match_scikit_learn(width, metric):
    values = np.random.default_rng(0).normal(size=(400, width)) * np.linspace(1, 3, width)
    prepared, result = fitted(values, "tsne", TsneSettings(metric=metric))
    fidelity, points = measure_fidelity(prepared, result), result.points.astype(float)
    pairs = zip(neighbors(values, metric), neighbors(points), strict=True)
    kept = np.array([len(set(true) & set(seen)) / 15 for true, seen in pairs])

    assert fidelity.neighbors_kept == pytest.approx(kept.mean(), abs=1e-3)
    expected = trustworthiness(values, points, n_neighbors=15, metric=metric)
    assert fidelity.trustworthiness == pytest.approx(expected, abs=1e-3)
    lengths = pdist(values, metric.replace("manhattan", "cityblock"))
    assert fidelity.distances_kept == pytest.approx(spearmanr(lengths, pdist(points))[0], abs=0.02)
    if metric == "euclidean":
        expected = trustworthiness(points, values, n_neighbors=15)
        assert fidelity.continuity == pytest.approx(expected, abs=1e-3)
    if width == 6:
        assert np.abs(fidelity.by_row - kept).mean() < 1e-3
        assert list(true_neighbors(prepared, result, 7)) == list(neighbors(values, metric)[7])


def test_a_map_is_scored_under_its_own_distance():
    counts = np.random.default_rng(0).gamma(1, size=(120, 5)) * [1, 1, 3, 10, 30]
    prepared, result = fitted(counts, "mds", MdsSettings(metric="braycurtis"))
    expected = trustworthiness(counts, result.points, n_neighbors=15, metric="braycurtis")
    assert measure_fidelity(prepared, result).trustworthiness == pytest.approx(expected, abs=1e-3)


def test_a_perfect_map_scores_one_and_a_shuffled_one_scores_chance():
    prepared, result = fitted(np.random.default_rng(1).normal(size=(3_000, 2)) + 1.7e9)
    perfect = measure_fidelity(prepared, result)
    shuffled = np.random.default_rng(2).permutation(result.points)
    bad = measure_fidelity(prepared, replace(result, points=shuffled, cache_key="shuffled"))

    for score in ("neighbors_kept", "trustworthiness", "continuity", "distances_kept"):
        assert getattr(perfect, score) > 0.995
    assert bad.neighbors_kept == pytest.approx(bad.neighbors_by_chance, abs=0.002)
    assert (bad.trustworthiness, bad.continuity) == pytest.approx((0.5, 0.5), abs=0.02)
    assert abs(bad.distances_kept) < 0.05
    assert bad.ranked_rows < 3_000


def test_copies_of_rows_do_not_flatter_a_map():
    values = np.random.default_rng(3).normal(size=(200, 10))
    once = measure_fidelity(*fitted(values))
    repeated = measure_fidelity(*fitted(np.repeat(values, 20, axis=0)))
    assert repeated.neighbors_kept == pytest.approx(once.neighbors_kept, abs=0.01)
    assert len(repeated.by_row) == 4_000


def test_aligning_undoes_a_turn_a_mirror_and_a_scale():
    points = np.random.default_rng(4).normal(size=(50, 2))
    moved, agreement = align(points @ np.array([[0.6, 0.8], [0.8, -0.6]]) * 7 + 3, points)
    assert moved == pytest.approx(points)
    assert agreement == pytest.approx(1)


def test_seeds_really_differ_on_noise_and_agree_on_a_plane():
    rng = np.random.default_rng(5)
    tables = [fitted(rng.normal(size=(400, width)))[0] for width in (30, 2)]
    noise, plane = (across_seeds(table, "tsne", TsneSettings(seed=3), 3) for table in tables)
    assert noise.seeds == (3, 4, 5)
    for seed, points in zip(noise.seeds, noise.aligned, strict=True):
        own = fit_method(tables[0], "tsne", TsneSettings(seed=seed)).points
        assert align(own, points)[1] == pytest.approx(1)
    assert noise.layout_agrees < 0.5
    assert noise.neighbors_by_chance < noise.neighbors_agree < 0.5 < plane.neighbors_agree

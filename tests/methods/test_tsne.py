import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.stats import entropy
from sklearn.datasets import load_digits, load_wine
from sklearn.manifold import TSNE
from sklearn.preprocessing import scale

import dimred_core as dr
from dimred_core.errors import DimredError
from dimred_core.methods.engines.affinities import attention, joint_affinities
from dimred_core.methods.engines.mesh import FINE_CELL
from dimred_core.methods.engines.tsne_layout import Forces
from dimred_core.methods.neighbors import nearest
from dimred_core.methods.tsne import MOST_ROWS_IN_3D
from dimred_core.work import ThreadMap


def divergence(affinities, points):
    """Kullback-Leibler, from its definition."""
    weights = squareform(1 / (1 + pdist(points, "sqeuclidean")))
    return entropy(affinities.toarray().ravel().astype(float), weights.ravel())


def repulsion(points):
    weights = squareform(1 / (1 + pdist(points, "sqeuclidean")))
    sums = (weights**2).sum(axis=1)[:, None] * points - weights**2 @ points
    return sums / weights.sum()


def our_gradient(affinities, points, exact, cell=FINE_CELL):
    count, k = points.shape
    lines = np.zeros((3, count), np.float32)
    lines[:k] = points.T
    forces = Forces(affinities, lines, k, exact)
    share = forces.update(cell, ThreadMap(1))
    return (forces.pull[:k] - share * forces.push[:k]).T * 4 / count


@pytest.mark.parametrize(("k", "exact"), [(1, True), (2, True), (3, True), (1, False), (2, False)])
def test_the_gradient_is_the_slope_of_the_divergence(k, exact):
    random = np.random.default_rng(0)
    affinities = joint_affinities(nearest(random.normal(size=(60, 5)), 24), 8)
    points = random.normal(size=(60, k))
    nudges = 1e-5 * np.eye(points.size).reshape(-1, *points.shape)
    slopes = [
        (divergence(affinities, points + nudge) - divergence(affinities, points - nudge)) / 2e-5
        for nudge in nudges
    ]
    error = our_gradient(affinities, points, exact).ravel() - slopes
    assert np.linalg.norm(error) < (1e-5 if exact else 5e-3) * np.linalg.norm(slopes)


@pytest.fixture(scope="module")
def digits_map():
    return dr.fit(load_digits().data, "tsne", scaling="none").points


@pytest.mark.parametrize(
    ("size", "allowed"), [(1e-6, 0.002), (0.03, 0.005), (0.3, 0.02), (1, 0.06)]
)
def test_the_mesh_repels_as_every_pair_would_at_each_stage_of_a_map(digits_map, size, allowed):
    points = digits_map * size
    no_attraction = joint_affinities(nearest(points, 3), 1) * np.float32(0)
    true = -4 * repulsion(points)
    error = our_gradient(no_attraction, points, exact=False) - true
    assert np.linalg.norm(error) < allowed * np.linalg.norm(true)


@given(
    perplexity=st.floats(1.5, 25),
    spread=st.floats(0.01, 3),
    offset=st.sampled_from([0, 100]),
    unit=st.sampled_from([1e-12, 1, 1e12]),
)
def test_each_row_reaches_the_perplexity(perplexity, spread, offset, unit):
    distances = np.sort(np.random.default_rng(0).lognormal(0, spread, (40, 75))) + offset
    shares = attention(distances * unit, perplexity)
    np.testing.assert_allclose(np.exp(entropy(shares, axis=1)), perplexity, rtol=2e-3)


def test_equally_near_neighbours_share_equally():
    shares = attention(np.array([[1.0] * 12, [1.0] * 8 + [2.0] * 4]), 4)
    np.testing.assert_allclose(shares, [[1 / 12] * 12, [1 / 8] * 8 + [0] * 4], atol=1e-6)


def test_the_divergence_is_as_low_as_scikit_learns():
    values = scale(load_wine().data)
    affinities = joint_affinities(nearest(values, 90), 30)
    ours = divergence(affinities, dr.fit(values, "tsne").points)
    theirs = TSNE(random_state=0).fit(values)
    assert ours < 1.05 * theirs.kl_divergence_
    assert divergence(affinities, theirs.embedding_) == pytest.approx(theirs.kl_divergence_, 0.03)


def test_a_tight_clump_among_many_columns_is_not_flung_out_of_the_map():
    random = np.random.default_rng(0)
    values = (random.random((2_400, 150)) < 0.25).astype(float)
    values[:40] = values[0] + random.normal(0, 0.05, (40, 150))
    points = dr.fit(values, "tsne", scaling="none").points
    radii = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    assert radii.max() < 3 * np.median(radii)


def test_three_dimensions_are_refused_for_a_large_table():
    values = np.random.default_rng(0).normal(size=(MOST_ROWS_IN_3D + 1, 3))
    with pytest.raises(DimredError, match="Set k to 2"):
        dr.fit(values, "tsne", k=3)

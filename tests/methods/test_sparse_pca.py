import numpy as np
import pandas as pd
from sklearn.decomposition import SparsePCA

import dimred_core as dr
from tests.methods.fits import examined, frame_of


def blocks(count=400):
    """Columns 0 to 4 share one factor and 5 to 8 another. The last six are noise."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(count, 15))
    values[:, :9] += 1.5 * np.repeat(rng.normal(size=(count, 2)), [5, 4], axis=1)
    return values


def test_it_finds_the_planted_columns_at_any_size_and_in_any_units():
    for values, scaling in ((blocks(), "standard"), (blocks(20_000) * 1e3, "none")):
        result, examination = examined(values, "sparse-pca", scaling=scaling)
        used = [np.flatnonzero(column).tolist() for column in result.model.weights.T]
        assert used == [[0, 1, 2, 3, 4], [5, 6, 7, 8]]
        assert len(frame_of(examination, "Sparse loadings")) == 9


def test_it_matches_scikit_learn():
    values = blocks()
    standard = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    theirs = SparsePCA(2, alpha=0.2 * np.sqrt(399), tol=1e-12, random_state=0).fit(standard)
    ours = dr.fit(values, "sparse-pca", sparsity=0.2).model.weights
    np.testing.assert_allclose(np.abs(ours.T), np.abs(theirs.components_), atol=1e-3)


def test_with_no_sparsity_it_is_pca():
    ours, pca = dr.fit(blocks(), "sparse-pca", k=3, sparsity=0), dr.fit(blocks(), "pca", k=3)
    np.testing.assert_allclose(ours.points, pca.points, atol=1e-8)
    np.testing.assert_allclose(ours.model.shares, pca.model.variance_shares()[:3])


def test_shares_are_what_the_scores_can_rebuild():
    result = dr.fit(blocks(), "sparse-pca", k=4, scaling="none")
    lost = np.var(blocks() - result.model.reconstruct(result.points), axis=0).sum()
    assert np.isclose(result.model.shares.sum(), 1 - lost / np.var(blocks(), axis=0).sum())


def test_no_component_is_empty_and_noise_is_no_finding():
    strict = dr.fit(blocks(), "sparse-pca", k=5, sparsity=0.95)
    assert np.linalg.matrix_rank(strict.points) == 5
    for shape in ((500, 20), (40, 30), (12, 60)):
        noise = np.random.default_rng(0).normal(size=shape)
        assert examined(noise, "sparse-pca")[1].finding.tone == "nothing"


def test_the_levels_of_one_category_are_not_a_correlation():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 5))).add_prefix("x")
    frame["side"] = rng.choice(["left", "right"], 500)
    study = dr.Study(frame, categorical="side", map_method="sparse-pca")
    assert study.map.examination.finding.code == "columns-unrelated"

import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.decomposition import KernelPCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import dimred_core as dr
from dimred_core.errors import DimredError
from tests.methods.fits import said


def separation(points, labels):
    return LogisticRegression().fit(scale(points), labels).score(scale(points), labels)


@pytest.mark.parametrize(("count", "ratio", "k"), [(400, 0.3, 2), (400, 0.4, 3), (4_000, 0.3, 2)])
def test_the_default_width_separates_rings_and_pca_does_not(count, ratio, k):
    values, ring = make_circles(count, factor=ratio, noise=0.05, random_state=0)
    result = dr.fit(values, "kernel-pca", k=k)
    assert separation(result.points, ring) > 0.99
    assert separation(dr.fit(values, "pca").points, ring) < 0.7
    assert ("landmark" in said(result)) == (count > 2_000)


@pytest.mark.parametrize("count", [60, 400])
def test_it_matches_scikit_learn_on_old_and_new_rows(count):
    rng = np.random.default_rng(0)
    values, new = rng.normal(size=(count, 4)) * [3, 2, 1, 1], rng.normal(size=(10, 4))
    result = dr.fit(values, "kernel-pca", k=3, width=4, scaling="none")
    theirs = KernelPCA(3, kernel="rbf", gamma=1 / 16, eigen_solver="dense").fit(values)
    signs = np.sign(np.sum(theirs.transform(values) * result.points, axis=0))
    np.testing.assert_allclose(result.points * signs, theirs.transform(values), atol=1e-8)
    np.testing.assert_allclose(result.transform(new) * signs, theirs.transform(new), atol=1e-8)


def test_a_width_of_zero_is_refused_with_one_to_try():
    with pytest.raises(DimredError, match="try a value near"):
        dr.fit("sample:wine", "kernel-pca", width=0)

"""What holds for both t-SNE and UMAP."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import KNeighborsClassifier

import dimred_core as dr
from dimred_core.errors import Cancelled, DimredError
from dimred_core.methods import maps
from dimred_core.methods.maps import lay_out_rows
from dimred_core.methods.neighbors import nearest
from dimred_core.methods.registry import find_method
from dimred_core.work import fan_out, work_context
from tests.support import ROOT

pytestmark = pytest.mark.parametrize("method", ["tsne", "umap"])

DIGITS, DIGIT_LABELS = load_digits(return_X_y=True)


def noise(rows, columns=10):
    return np.random.default_rng(rows).normal(size=(rows, columns))


def groups_on_a_grid(rows):
    centers = np.pad(12.0 * np.array([*np.ndindex(4, 3)]), ((0, 0), (0, 8)))
    return make_blobs(rows, centers=centers, random_state=0)[0]


def lay_out(method, values, **settings):
    return lay_out_rows(values, find_method(method).settings(**settings))


def kept(values, points):
    true, seen = nearest(values, 15).indices, nearest(points, 15).indices
    return (true[:, :, None] == seen[:, None]).any(axis=2).mean()


def purity(points, labels):
    return (labels[nearest(points, 5).indices] == labels[:, None]).mean()


def said(result):
    return " ".join(note.text for note in result.notes)


def test_digits_keep_as_many_neighbours_as_in_other_libraries(method):
    # scikit-learn's t-SNE and umap-learn, less 0.01.
    floor = {"tsne": 0.585, "umap": 0.489}[method]
    assert kept(DIGITS, dr.fit(DIGITS, method, scaling="none").points) > floor


def test_planted_groups_come_out_whole_in_a_table_large_enough_for_the_mesh(method):
    values, labels = make_blobs(2_400, 10, centers=6, random_state=0)
    points = lay_out(method, values)
    centers = np.array([points[labels == label].mean(axis=0) for label in range(6)])
    assert (np.linalg.norm(points[:, None] - centers, axis=2).argmin(1) == labels).mean() > 0.99


def test_noise_is_drawn_as_one_round_cloud(method):
    points = lay_out(method, noise(2_100, 24))
    widths = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    assert widths[1] > 0.5 * widths[0]
    assert np.ptp(points, axis=0).max() < 8 * points.std(axis=0).max()


def in_common(method, values):
    """The mean share of their arrangement that two of four seeds have in common."""
    drawn = fan_out(lambda seed: lay_out(method, values, seed=seed), range(4), text="")
    return np.mean([1 - procrustes(*pair)[2] for pair in combinations(drawn, 2)])


@pytest.mark.parametrize(("rows", "columns"), [(300, 10), (1_500, 24)])
def test_seeds_disagree_on_noise(method, rows, columns):
    assert in_common(method, noise(rows, columns)) < 0.5  # From a PCA start it is over 0.9.


def test_seeds_agree_where_the_table_has_an_arrangement(method):
    assert in_common(method, groups_on_a_grid(600)) > 0.8


@pytest.mark.parametrize("rows", [600, 2_400])
def test_groups_that_share_no_neighbours_keep_their_arrangement(method, rows):
    values = groups_on_a_grid(rows)
    some = slice(300)
    assert spearmanr(pdist(values[some]), pdist(lay_out(method, values)[some]))[0] > 0.9


def test_far_islands_stay_far(method):
    random = np.random.default_rng(0)
    values = np.vstack([random.uniform(size=(1_400, 2)), random.normal(0, 0.02, (120, 2))])
    values[1_400:] += np.repeat([[8, 0], [0, 8]], 60, axis=0)
    floor = {"tsne": 0.94, "umap": 0.968}[method]  # umap-learn keeps 0.988.
    assert spearmanr(pdist(values[::4]), pdist(lay_out(method, values)[::4]))[0] > floor


def test_a_strand_is_unfolded(method):
    walk = np.random.default_rng(0).normal(size=(2_000, 6)).cumsum(axis=0)
    floor = {"tsne": 0.859, "umap": 0.802}[method]  # scikit-learn's and umap-learn's, less 0.01.
    assert kept(walk, lay_out(method, walk)) > floor


@pytest.mark.parametrize("rows", [200, 2_100])
def test_a_seed_gives_one_map_whatever_the_threads(method, rows):
    with work_context(threads=3):
        spread = lay_out(method, noise(rows))
    with work_context(threads=2):
        at_once = fan_out(lambda _: lay_out(method, noise(rows)), range(2), text="")
    for points in at_once:
        np.testing.assert_array_equal(points, spread)


def test_the_map_can_be_watched_without_changing_it(method, monkeypatch):
    monkeypatch.setattr(maps, "_FRAME_SECONDS", 0)
    monkeypatch.setattr(maps, "_FRAME_COST", 0)
    values, reports = noise(90)[np.arange(100) % 90], []
    with work_context(listener=lambda done, text, preview: reports.append((done, preview))):
        result = dr.fit(values, method, scaling="none")
    shares = [done for done, _ in reports]
    frames = [preview for _, preview in reports if preview is not None]
    assert shares == sorted(shares)
    assert shares[-1] > 0.99
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {((100, 2), "float32")}
    assert procrustes(frames[-1], result.points)[2] < 1e-3 < procrustes(frames[0], frames[-1])[2]
    np.testing.assert_array_equal(result.points, lay_out(method, values))


def test_a_layout_can_be_stopped_midway(method, monkeypatch):
    def stop(done, text, preview):
        if done > 0.5:
            raise Cancelled

    monkeypatch.setattr(maps, "_FRAME_SECONDS", 0)
    with work_context(listener=stop), pytest.raises(Cancelled):
        lay_out(method, noise(400))


@pytest.mark.parametrize(("rows", "columns"), [(2, 2), (3, 1), (4, 200), (12, 60)])
def test_tiny_tables_give_distinct_points_with_the_setting_lowered(method, rows, columns):
    result = dr.fit(noise(rows, columns), method)
    assert np.isfinite(result.points).all()
    assert len(np.unique(result.points, axis=0)) == rows
    assert "was lowered" in said(result)
    assert result.settings != result.requested


@pytest.mark.parametrize("k", [1, 3])
def test_other_numbers_of_dimensions(method, k):
    points = lay_out(method, DIGITS[:400], k=k)
    assert np.linalg.matrix_rank(points, tol=1) == k
    assert purity(points, DIGIT_LABELS[:400]) > 0.9


def test_far_islands_and_a_wild_row_get_places(method):
    values, labels = make_blobs([150, 150, 3, 1], 4, center_box=(-1e6, 1e6), random_state=0)
    points = lay_out(method, values)
    assert np.isfinite(points).all()
    assert purity(points, labels) > 0.97


@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e9), (1e-25, 0)])
def test_offsets_and_tiny_units_do_no_harm(method, scale, offset):
    points = dr.fit(DIGITS[:300] * scale + offset, method, scaling="none").points
    assert kept(DIGITS[:300], points) > 0.65


def test_equal_rows_share_a_point_and_zero_rows_are_named(method):
    file = ROOT / "tests" / "inputs" / "repeated_and_zero_rows.csv"
    result = dr.fit(file, method)
    assert (len(result.points), len(np.unique(result.points, axis=0))) == (200, 141)
    assert "the commonest stands for 56 rows" in said(result)
    assert "direction" not in said(result)
    by_cosine = dr.fit(file, method, metric="cosine", scaling="none")
    assert "5 rows are all zero, with no direction" in said(by_cosine)
    assert np.isfinite(by_cosine.points).all()


def test_rows_that_all_point_one_way_are_refused_under_cosine(method):
    with pytest.raises(DimredError, match="all rows are the same"):
        dr.fit(np.outer(noise(30, 1) ** 2, [1, 2.7]), method, metric="cosine", scaling="none")


def test_too_many_links_are_refused(method, monkeypatch):
    monkeypatch.setattr(maps, "MOST_LINKS", 1_000)
    with pytest.raises(DimredError, match="take a sample"):
        dr.fit(noise(101), method)


@pytest.mark.parametrize(
    ("metric", "form"),
    [
        ("euclidean", lambda values: np.tile(values, 4)),
        ("manhattan", np.asarray),
        ("cosine", np.asarray),
        ("cosine", sparse.csr_matrix),
    ],
    ids=["wide", "manhattan", "cosine", "sparse"],
)
def test_new_rows_land_among_their_kind(method, metric, form):
    old, new = form(DIGITS[:800:2]), form(DIGITS[1:800:2])
    result = dr.fit(old, method, metric=metric, scaling="none")
    np.testing.assert_array_equal(result.transform(old), result.points)
    placed = result.transform(new).to_numpy()
    voters = KNeighborsClassifier(3).fit(result.points, DIGIT_LABELS[:800:2])
    on_nearest_row = result.points[pairwise_distances_argmin(new, old, metric=metric)]
    ours, simple = (voters.score(at, DIGIT_LABELS[1:800:2]) for at in (placed, on_nearest_row))
    assert ours > max(0.85, simple - 0.025)
    np.testing.assert_allclose(result.transform(new[5:7]), placed[5:7], atol=1e-6)


def test_a_row_between_two_islands_is_not_put_in_the_sea(method):
    values, _ = make_blobs(200, centers=[[-30, 0], [30, 0]], random_state=0)
    result = dr.fit(values, method, scaling="none")
    between = result.transform(np.column_stack([np.linspace(-1, 1, 41), np.zeros(41)])).to_numpy()
    to_land = np.linalg.norm(between[:, None] - result.points, axis=2).min(axis=1)
    assert to_land.max() < 0.05 * np.ptp(result.points, axis=0).max()

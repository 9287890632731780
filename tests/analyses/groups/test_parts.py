"""The gap test, the reading of a map, and the noise twin, each against a planted truth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from benchmarks.group_tables import WITHOUT_GROUPS
from dimred_core.analyses.groups.candidates import Candidate, find_candidates
from dimred_core.analyses.groups.evidence import Recurrence
from dimred_core.analyses.groups.gap import NO_GAP, measure_gap
from dimred_core.analyses.groups.islands import Terrain, find_terrain
from dimred_core.analyses.groups.judge import verdicts_for
from dimred_core.analyses.groups.matching import match, matched_labels
from dimred_core.analyses.groups.space import gap_space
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


@given(
    arrays(np.int8, st.tuples(st.integers(2, 90), st.integers(1, 4)), elements=st.integers(-9, 9))
)
def test_any_table_gives_candidates_that_do_not_overlap(values):
    terrain = find_terrain(values.astype(float))
    candidates = find_candidates(gap_space(values.astype(float)), terrain)
    assert len(candidates) != 1
    assert np.max(sum(one.members.astype(int) for one in candidates)) <= 1
    assert all(0 <= one.nearest < len(candidates) for one in candidates)


def test_a_group_that_scatters_vanishes_from_the_panel():
    first = np.repeat([0, 1, 2], [60, 20, 20])
    other = np.r_[np.ones(60, int), np.zeros(20, int), np.ones(20, int)]
    members = [first == number for number in range(3)]
    matches = [match(one, Terrain(other, other), in_pieces=False) for one in members]
    assert set(matched_labels(members, matches)) == {1, 2}


@pytest.mark.parametrize(
    ("parted", "columns", "seeds", "resamples", "expected"),
    [
        (True, (), (0.9, 0.9), (0.8, 0.9, 0.5), "holds"),
        (True, (), (0.9, 0.5), (0.9, 0.9, 0.9), "fragile"),
        (True, (), (0.9, 0.9), (0.9, 0.5, 0.5), "fragile"),
        (False, (), (0.9, 0.9), (0.9, 0.9, 0.9), "slice"),
        (False, (0,), (0.9, 0.9), (0.9, 0.9, 0.9), "one-column"),
    ],
)
def test_verdicts_follow_the_evidence(parted, columns, seeds, resamples, expected):
    candidate = Candidate(np.ones(9, bool), parted, 0, NO_GAP, 1, columns, False)
    recurrences = (Recurrence(seeds), Recurrence(resamples))
    assert verdicts_for([candidate] * 2, [recurrences] * 2) == [expected] * 2


def test_the_rest_of_the_table_does_not_hold_against_a_fragile_scrap():
    candidate = Candidate(np.ones(9, bool), True, 0, NO_GAP, 1, (), False)
    steady, unsteady = (Recurrence((1.0,)),) * 2, (Recurrence((0.2,)),) * 2
    assert verdicts_for([candidate] * 2, [steady, unsteady]) == ["fragile"] * 2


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

"""Verdicts on tables whose groups are known. The full rates are in benchmarks/calibration.py."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from benchmarks.calibration import cases, holding, recovered
from benchmarks.group_tables import PLANTED_SHARES, WITHOUT_GROUPS, planted
from dimred_core.analyses.groups import judge, judge_groups, overlaps_in
from dimred_core.analyses.groups.findings import (
    group_finding,
    group_names,
    groups_finding,
    membership,
    named_labels,
    verdict_table,
)
from dimred_core.analyses.groups.matching import overlap
from dimred_core.analyses.maps.stand_ins import noise_twin
from dimred_core.data.loading import load
from dimred_core.data.preparation import Preparation
from dimred_core.data.telecom import telecom_with_truth
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.registry import find_method
from tests.support import ROOT


def prepared_for(data, method="tsne", **choices):
    return prepare_for(method, load(data), Preparation(**choices))


def judged(data, method="tsne", seeds=3, **choices):
    settings = find_method(method).settings()
    return judge_groups(prepared_for(data, method, **choices), method, settings, seeds)


def verdicts(groups):
    return [group.verdict for group in groups.groups]


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.mark.parametrize("family", WITHOUT_GROUPS)
def test_nothing_holds_in_a_table_without_groups(family, rng):
    for rows, columns in ((500, 3), (400, 12)):
        assert holding(WITHOUT_GROUPS[family](rng, rows, columns).astype(float), "tsne") == []


@pytest.mark.parametrize("kind", PLANTED_SHARES)
def test_groups_six_deviations_apart_hold(kind, rng):
    values, truth = planted(rng, 1_000, 8, kind, 6)
    assert recovered(truth, holding(values, "tsne")).all()


def test_calibration_cases_span_the_stated_sizes():
    shapes = np.array([case[1:] for case in cases("any", 0, 5, (20_000,))])
    assert shapes.min(axis=0).tolist() == [300, 2]
    assert shapes.max(axis=0).tolist() == [20_000, 200]


@pytest.mark.parametrize(("name", "fewest"), [("digits", 8), ("wine", 2)])
def test_real_groups_hold(name, fewest):
    assert len(judged(f"sample:{name}", seeds=2).having("holds")) >= fewest


def test_nothing_holds_among_subscribers():
    assert holding("sample:subscribers", "tsne", Preparation(sample=2_000)) == []


def test_the_telecom_segments_hold():
    rows = prepared_for("sample:telecom", sample=1_200).rows
    held = holding("sample:telecom", "tsne", Preparation(sample=1_200))
    assert len(held) == 4
    assert recovered(telecom_with_truth().segments[rows], held).all()


def test_a_binary_column_is_named_and_not_credited(rng):
    frame = pd.DataFrame(rng.normal(size=(500, 3))).assign(plan=rng.integers(2, size=500))
    groups = judged(frame)
    assert [(one.verdict, one.columns) for one in groups.groups] == [("one-column", ("plan",))] * 2
    assert groups_finding(groups).tone == "nothing"
    assert "plan" in groups_finding(groups).detail


def test_real_groups_that_a_binary_column_splits_hold_whole(rng):
    values, truth = planted(rng, 600, 3, "equal", 8)
    groups = judged(pd.DataFrame(values).assign(plan=rng.integers(2, size=600)))
    assert verdicts(groups) == ["holds"] * 4
    assert recovered(truth, [groups.labels == number for number in range(1, 5)]).all()
    assert "only plan divides" in group_finding(groups.groups[0], group_names(groups)).detail


def test_islands_in_a_continuum_are_slices_or_fragile(rng):
    groups = judged(rng.random((600, 1)))
    assert len(groups.groups) > 2
    assert "fragile" in verdicts(groups)
    assert set(verdicts(groups)) <= {"slice", "fragile"}
    assert groups_finding(groups).text.startswith("No real groups")


def test_one_ring_inside_another_holds(rng):
    angle, inner = rng.uniform(0, 2 * np.pi, 700), np.arange(700) % 2
    rings = np.c_[np.sin(angle), np.cos(angle)] * (1 - 0.55 * inner[:, None])
    assert recovered(inner, holding(rings + rng.normal(0, 0.03, rings.shape), "tsne")).all()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda values, rng: (2 * values).round(),
        lambda values, rng: np.exp(values / 5),
        lambda values, rng: np.where(rng.random(values.shape) < 0.03, np.nan, values),
        lambda values, rng: 1e9 + values,
    ],
    ids=["rounded", "skewed", "gaps", "offset"],
)
def test_groups_hold_in_untidy_columns(spoil, rng):
    values, truth = planted(rng, 400, 6, "equal", 8)
    assert recovered(truth, holding(spoil(values, rng), "tsne")).all()


def test_groups_hold_in_sparse_rows(rng):
    truth = rng.integers(3, size=300)
    counts = rng.poisson(rng.gamma(0.1, 0.8, (3, 400))[truth])
    assert recovered(truth, holding(sparse.csr_array(counts.astype(float)), "tsne")).all()


def test_groups_keep_their_numbers_across_seeds_and_maps(rng):
    values, _ = planted(rng, 400, 5, "unequal", 9)
    groups = judged(values)
    assert [group.size for group in groups.groups] == [220, 100, 48, 32]
    assert len(groups.labels_by_seed) == 3
    for labels in groups.labels_by_seed:
        assert all(overlap(labels == n, groups.labels == n) > 0.95 for n in range(1, 5))
    points = fit_method(prepared_for(values), "tsne", find_method("tsne").settings(seed=9)).points
    assert min(overlaps_in(groups, points)) > 0.95
    assert max(overlaps_in(groups, rng.permutation(points))) < 0.6


def test_a_large_table_is_judged_on_a_sample_and_labelled_in_full(rng):
    values, truth = planted(rng, 3 * judge.ROWS_JUDGED, 2, "one of 3%", 9)
    groups = judged(values, "pca")
    assert recovered(truth, [groups.labels == one.number for one in groups.having("holds")]).all()
    assert sum(group.size for group in groups.groups) > 0.99 * len(values)
    assert "5,000 of the 15,000 rows" in groups.notes[0].text


def test_the_twin_of_a_table_with_groups_has_none(rng):
    prepared = prepared_for(planted(rng, 600, 30, "equal", 8)[0])
    twin = noise_twin(prepared)
    assert twin.cache_key != prepared.cache_key
    assert judge_groups(twin, "tsne", find_method("tsne").settings(), 2).having("holds") == []


def test_no_groups_is_a_result(rng):
    groups = judged(rng.normal(size=(300, 20)))
    assert (groups.groups, groups.summary()) == ((), [])
    assert (groups.labels == -1).all()
    assert groups_finding(groups).text.startswith("No groups")
    assert verdict_table(groups).empty
    assert "too few rows" in groups_finding(judged(rng.normal(size=(12, 3)))).text


def test_a_matrix_is_refused():
    with pytest.raises(DimredError, match="original rows"):
        judged(ROOT / "tests" / "inputs" / "distances_lower_triangle.csv", "mds")


def test_names_reach_the_colours_and_the_export():
    groups = judged("sample:wine", seeds=2)
    names = ["Dry", "Dry", ""][: len(groups.groups)]
    assert list(named_labels(groups, names).categories[:2]) == ["Dry #1 (holds)", "Dry #2 (holds)"]
    exported = membership(groups, names)
    assert exported["group"].fillna(-1).tolist() == groups.labels.tolist()
    assert (exported["group_name"] == "Dry").sum() == sum(one.size for one in groups.groups[:2])

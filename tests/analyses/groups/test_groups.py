"""Verdicts on tables whose groups are known. The full rates are in benchmarks/calibration.py."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.metrics import adjusted_rand_score

import dimred_core as dr
from benchmarks.calibration import cases, claimed, recovered
from benchmarks.group_tables import PLANTED_SHARES, WITHOUT_GROUPS, planted
from dimred_core.analyses.groups.findings import group_finding, group_names, groups_finding
from dimred_core.analyses.groups.hierarchy import ROWS_JUDGED
from dimred_core.analyses.groups.judge import find_groups
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.analyses.maps.stand_ins import noise_twin
from dimred_core.data.preparation import Preparation
from dimred_core.data.telecom import telecom_with_truth
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for
from tests.support import ROOT


def prepared_for(data, method="tsne", **choices):
    return prepare_for(method, dr.load(data), Preparation(**choices))


def judged(data, count=None, **choices):
    return find_groups(prepared_for(data, **choices), GroupChoices(groups=count))


def verdicts(groups):
    return [group.verdict for group in groups.groups]


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.mark.parametrize("family", WITHOUT_GROUPS)
def test_nothing_is_claimed_in_a_table_without_groups(family, rng):
    for rows, columns in ((500, 3), (400, 12)):
        assert claimed(WITHOUT_GROUPS[family](rng, rows, columns).astype(float)) == []


@pytest.mark.parametrize("kind", PLANTED_SHARES)
def test_groups_six_deviations_apart_hold(kind, rng):
    values, truth = planted(rng, 1_000, 8, kind, 6)
    assert recovered(truth, claimed(values, verdicts=("holds",))).all()


def test_calibration_cases_span_the_stated_sizes():
    shapes = np.array([case[1:] for case in cases("any", 0, 5, (20_000,))])
    assert shapes.min(axis=0).tolist() == [300, 2]
    assert shapes.max(axis=0).tolist() == [20_000, 200]


@pytest.mark.parametrize(("name", "fewest"), [("digits", 8), ("wine", 2)])
def test_real_groups_hold(name, fewest):
    assert len(judged(f"sample:{name}").having("holds")) >= fewest


def test_nothing_holds_among_subscribers():
    assert claimed("sample:subscribers", Preparation(sample=2_000)) == []


def test_the_telecom_segments_hold():
    rows = prepared_for("sample:telecom", sample=1_200).rows
    held = claimed("sample:telecom", Preparation(sample=1_200))
    assert len(held) == 4
    assert recovered(telecom_with_truth().segments[rows], held).all()


def test_one_ring_inside_another_holds(rng):
    angle, inner = rng.uniform(0, 2 * np.pi, 700), np.arange(700) % 2
    rings = np.c_[np.sin(angle), np.cos(angle)] * (1 - 0.55 * inner[:, None])
    assert recovered(inner, claimed(rings + rng.normal(0, 0.03, rings.shape))).all()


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
    assert recovered(truth, claimed(spoil(values, rng))).all()


def test_groups_hold_in_sparse_rows(rng):
    truth = rng.integers(3, size=300)
    counts = rng.poisson(rng.gamma(0.1, 0.8, (3, 400))[truth])
    assert recovered(truth, claimed(sparse.csr_array(counts.astype(float)))).all()


def test_groups_that_touch_overlap(rng):
    values, truth = planted(rng, 900, 12, "stretched", 3.4)
    groups = judged(values)
    assert verdicts(groups) == ["overlaps"] * 3
    assert groups_finding(groups).code == "groups-overlap"
    assert recovered(truth, [groups.labels == number for number in (1, 2, 3)]).all()
    is_right = pd.crosstab(groups.labels, truth).idxmax(axis=1)[groups.labels] == truth
    assert groups.sureness.mean() == pytest.approx(is_right.mean(), abs=0.04)
    assert groups.sureness[~is_right].mean() < groups.sureness[is_right].mean() - 0.1


def test_tumours_are_two_populations_and_the_benign_ones_are_one():
    tumours = load_breast_cancer()
    groups = judged(tumours.data)
    assert verdicts(groups) == ["overlaps"] * 2
    assert adjusted_rand_score(tumours.target, groups.labels) > 0.7
    assert not judged(tumours.data[tumours.target == 1]).supported


def test_three_irises_are_found_when_asked_for_and_only_setosa_holds():
    iris = load_iris()
    assert verdicts(judged(iris.data)) == ["holds"] * 2
    three = judged(iris.data, 3)
    assert adjusted_rand_score(iris.target, three.labels) > 0.85
    assert verdicts(three) == ["holds", "slice", "slice"]
    assert ((three.labels == 1) == (iris.target == 0)).all()


def test_fewer_groups_join_whole_ones_and_more_never_cross_a_gap(rng):
    values, truth = planted(rng, 600, 6, "equal", 9)
    two, six = judged(values, 2), judged(values, 6)
    assert verdicts(two) == ["holds"] * 2
    assert (pd.crosstab(truth, two.labels) > 0).sum(axis=1).max() == 1
    assert (pd.crosstab(six.labels, truth) > 0).sum(axis=1).max() == 1
    assert len(six.groups) == 6
    assert len(six.supported) == len(six.having("holds")) in (2, 3)


def test_one_population_gets_segments_and_no_claim(rng):
    values = rng.normal(size=(600, 1)) + 0.5 * rng.normal(size=(600, 6))
    offered = judged(values)
    assert groups_finding(offered).code == "only-segments"
    assert set(verdicts(offered)) == {"slice"}
    five = judged(values, 5)
    assert (len(five.groups), five.supported) == (5, [])
    assert "fragile" in verdicts(judged(rng.normal(size=(400, 20)), 4))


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


def test_many_yes_or_no_columns_that_agree_are_real_groups(rng):
    party = rng.integers(2, size=400)
    votes = party[:, None] ^ (rng.random((400, 14)) < 0.17)
    assert recovered(party, claimed(votes.astype(float))).all()


def test_one_fact_in_many_columns_counts_once(rng):
    offline = rng.random(600) < 0.3
    services = {
        name: np.where(offline, "No internet service", rng.choice(["Yes", "No"], 600))
        for name in ("backup", "security", "support", "tv", "films")
    }
    frame = pd.DataFrame(rng.normal(size=(600, 4))).add_prefix("x")
    assert not judged(frame.assign(**services), categorical=tuple(services)).supported
    copies = {f"flag{at}": offline * (at + 1.0) for at in range(6)}
    assert verdicts(judged(frame.assign(**copies))) == ["one-column"] * 2


@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_a_row_like_no_other_belongs_to_no_group(scaling, rng):
    kinds = np.arange(240) % 3
    tags = np.repeat(np.eye(3), 12, axis=1)[kinds] * (rng.random((240, 36)) < 0.65)
    table = np.block([[tags, np.zeros((240, 4))], [np.zeros((1, 36)), np.ones((1, 4))]])
    groups = judged(table, scaling=scaling)
    assert np.flatnonzero(groups.labels < 0).tolist() == [240]
    assert [group.size for group in groups.having("holds")] == [80] * 3


def test_the_map_on_show_has_no_say_in_the_groups(rng):
    values, _ = planted(rng, 400, 5, "unequal", 9)
    study = dr.Study(values, seeds=3)
    assert [group["size"] for group in study.groups.summary()["groups"]] == [220, 100, 48, 32]
    assert all(one.returns == 2 for one in study.groups.on_other_maps)
    for other in (study.replace(map_method="pca"), study.replace(perplexity=5)):
        assert other.groups.membership.equals(study.groups.membership)


def test_a_large_table_is_judged_on_a_sample_and_labelled_in_full(rng):
    values, truth = planted(rng, 5 * ROWS_JUDGED, 3, "one of 3%", 9)
    groups = dr.Study(values, map_method="pca").groups
    assert len(groups.prepared.rows) < len(groups.membership) == len(values)
    assert adjusted_rand_score(truth, groups.membership["group"].fillna(0)) > 0.99
    sizes = groups.membership["group"].value_counts().sort_index().tolist()
    assert [group.size for group in groups.judged.having("holds")] == sizes
    assert "judged-on-sample" in [note.code for note in groups.notes]


def test_the_twin_of_a_table_with_groups_has_none(rng):
    twin = noise_twin(prepared_for(planted(rng, 600, 30, "equal", 8)[0]))
    assert not find_groups(twin, GroupChoices()).supported


def test_no_groups_is_a_result(rng):
    groups = dr.Study(rng.normal(size=(300, 20)), seeds=2).groups
    assert (groups.summary()["groups"], groups.labeler) == ([], None)
    assert groups.membership["group"].isna().all()
    assert groups.findings[0].code == "no-groups"
    assert groups.verdict_table.empty
    assert groups_finding(judged(rng.normal(size=(12, 3)))).code == "too-few-rows"


def test_the_chart_of_numbers_peaks_at_the_true_one(rng):
    by_count = dr.Study(planted(rng, 400, 12, "equal", 9)[0]).groups.by_count
    assert by_count.loc[[2, 3, 4], "holds"].tolist() == [2, 3, 4]
    assert by_count.loc[5:, "holds"].max() < 4
    assert by_count.loc[8, "steady"] < 8


def test_what_cannot_be_divided_is_refused(rng):
    matrix = prepared_for(ROOT / "tests" / "inputs" / "distances_lower_triangle.csv", "mds")
    with pytest.raises(DimredError, match="original rows"):
        find_groups(matrix, GroupChoices())
    with pytest.raises(DimredError, match="too few different rows for 5 groups"):
        judged(rng.normal(size=(12, 3)), 5)
    with pytest.raises(DimredError, match="These allow 2"):
        judged(np.repeat([[0.0, 1], [3, 2]], 30, axis=0), 3)


@settings(max_examples=25, deadline=None)
@given(
    arrays(np.int8, st.tuples(st.integers(12, 70), st.integers(2, 4)), elements=st.integers(-9, 9)),
    st.sampled_from([None, 2, 3, 4]),
)
def test_any_table_gives_the_number_asked_for_or_a_refusal(values, count):
    try:
        groups = judged(values.astype(float), count)
    except DimredError:
        return
    assert len(groups.groups) == count if count else len(groups.groups) != 1
    sizes = np.bincount(groups.labels[groups.labels > 0], minlength=1)[1:]
    assert [group.size for group in groups.groups] == sizes.tolist()
    assert all(0 < one.nearest != one.number and one.size for one in groups.groups)

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import dimred_core as dr
from dimred_core import load
from dimred_core.analyses.drift import Placer, drift_baseline, place_new_rows
from dimred_core.analyses.drift.figures import new_rows_chart, shift_chart
from dimred_core.analyses.drift.findings import check_table, column_table, drift_finding
from dimred_core.analyses.drift.quantile_test import excess_chance
from dimred_core.cache import size_of
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.registry import find_method
from tests.support import shoppers

SHAPES = {
    "normal": lambda frame, rng: frame,
    "skewed": lambda frame, rng: np.exp(1.5 * frame),
    "discrete": lambda frame, rng: frame.round().clip(-1, 2),
    "mostly zero": lambda frame, rng: (frame - 0.5).clip(lower=0),
    "gappy": lambda frame, rng: frame.mask(rng.random(frame.shape) < 0.15),
    "written thrice": lambda frame, rng: frame.iloc[np.arange(len(frame)) // 3],
}


def draw(rng, rows, columns=12):
    """Columns that follow three factors."""
    factors = rng.normal(size=(rows, 3))[:, np.arange(columns) % 3]
    return pd.DataFrame(0.8 * factors + 0.6 * rng.normal(size=(rows, columns))).add_prefix("x")


def train(data, method="pca", **choices):
    prepared = prepare_for(method, load(data), Preparation(**choices))
    result = fit_method(prepared, method, find_method(method).settings())
    return result, drift_baseline(prepared, result)


def check(model, data):
    return place_new_rows(*model, load(data)).drift


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module", params=["with rows", "without rows"])
def model(request):
    result, baseline = train(draw(np.random.default_rng(99), 1_500))
    return result, baseline if request.param == "with rows" else baseline.without_rows()


@given(st.integers(1, 10**6), st.integers(1, 5_000), st.floats(0, 1), st.floats(0, 1))
def test_the_tail_bounds_fishers_exact_test_closely(rows, old_rows, share, old_share):
    hits, old_hits = round(share * rows), round(old_share * old_rows)
    exact = stats.hypergeom.sf(hits - 1, rows + old_rows, hits + old_hits, rows)
    bound = excess_chance(*map(np.array, (hits, rows, old_hits, old_rows)))
    assert bound >= exact * (1 - 1e-6) - 1e-300
    assert exact > 0.01 or bound <= 1.25 * exact + 1e-300


@pytest.mark.parametrize("shape", SHAPES)
def test_false_alarms_are_at_most_five_percent(shape, rng):
    alarms = []
    for rows, columns in [(15, 4), (40, 40), (600, 6)] * 7:
        fitted = train(SHAPES[shape](draw(rng, rows, columns), rng))
        for batch in (6, 60, 1_500):
            alarms.append(check(fitted, SHAPES[shape](draw(rng, batch, columns), rng)).shifted)
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize("missing", ["drop", "knn", "mean"])
def test_the_way_gaps_were_filled_raises_no_alarm(missing, rng):
    fitted = train(SHAPES["gappy"](draw(rng, 1_000, 6), rng), missing=missing)
    assert not check(fitted, SHAPES["gappy"](draw(rng, 1_000, 6), rng)).shifted


@pytest.mark.parametrize("size", [(300, 10), (60, 400)])
def test_the_training_rows_have_not_shifted(size, rng):
    frame = pd.DataFrame(rng.normal(size=size)).add_prefix("x")
    result, baseline = train(frame)
    assert not check((result, baseline), frame).shifted
    assert not check((result, baseline.without_rows()), frame).shifted


def test_a_shift_of_one_deviation_is_caught_and_its_columns_named(model, rng):
    for _ in range(5):
        new = draw(rng, 80)
        new[["x1", "x5"]] += [1, -1]
        drift = check(model, new)
        assert set(drift.moved) == {"x1", "x5"}
        assert drift.columns.loc["x5", "shift"] == pytest.approx(-1, abs=0.35)
    assert "deviations lower" in drift_finding(drift).detail
    assert set(shift_chart(drift).figure.layout.yaxis.ticktext[:2]) == {"x1", "x5"}
    assert check_table(drift)["Result"][0] == "Shifted"


def test_a_broken_correlation_is_caught_though_no_column_moves(model, rng):
    for _ in range(5):
        new = draw(rng, 200)
        new["x4"] = rng.permutation(new["x4"])
        drift = check(model, new)
        assert drift.moved[0] == "x4"
        assert "values" not in drift.alarms
    assert "no longer follows" in column_table(drift).loc["x4", "Change"]


def test_a_change_of_spread_or_of_gaps_is_caught(model, rng):
    new = draw(rng, 200)
    new["x2"] *= 2.5
    new.loc[:60, "x7"] = np.nan
    drift = check(model, new)
    assert (drift.changed("values"), drift.changed("gaps")) == (["x2"], ["x7"])
    assert "times the spread" in drift_finding(drift).detail
    assert "x7 is missing in 30% of rows" in drift_finding(drift).detail


def test_wild_rows_are_flagged_and_fresh_ones_seldom(model, rng):
    new = draw(rng, 1_000)
    new.loc[3, "x0"], new.loc[4, "x1"] = 40, 1e100
    found = place_new_rows(*model, load(new))
    assert found.placed.unusual[[3, 4]].all()
    assert found.drift.unusual_rows == found.placed.unusual.sum() < 15
    assert not found.drift.shifted
    crossed = new_rows_chart(model[0], found.placed).figure.data[-1]
    assert list(crossed.customdata) == list(np.flatnonzero(found.placed.unusual))


def test_a_row_between_two_clusters_is_unlike_any_training_row(rng):
    frame = pd.DataFrame(rng.normal(size=(400, 6)) + rng.choice([-9, 9], (400, 1))).add_prefix("x")
    assert check(train(frame), 0 * frame.head(1)).unusual_rows == 1


def test_an_entry_error_in_training_does_not_blind_the_check(rng):
    frame, new = draw(rng, 1_500), draw(rng, 100)
    frame.loc[:1, "x0"] = 1e5
    new["x0"] += 1
    new.loc[0, "x0"] = 40
    found = place_new_rows(*train(frame), load(new))
    assert found.drift.moved == ["x0"]
    assert found.placed.unusual[0]


def test_a_new_category_is_a_shift_unless_rare_ones_were_to_be_expected(rng):
    def rows(count, shops):
        return draw(rng, count, 3).assign(
            shop=[f"shop {x}" for x in rng.integers(shops, size=count)]
        )

    assert check(train(rows(300, 3), categorical=("shop",)), rows(200, 4)).shifted
    assert not check(train(rows(120, 90), categorical=("shop",)), rows(1_000, 90)).shifted


def test_sparse_rows(rng):
    def words(rows, boost=0.0):
        rates = np.r_[0.05 + boost, np.full(199, 0.05)]
        return sparse.csr_array(rng.poisson(rates, (rows, 200)).astype(float))

    fitted = train(words(600), "svd")
    assert not check(fitted, words(300)).shifted
    assert check(fitted, words(300, boost=0.5)).moved == [fitted[0].columns[0]]


@given(st.integers(1, 149))
def test_the_verdict_does_not_depend_on_how_rows_are_batched(model, cut):
    table = load(draw(np.random.default_rng(5), 150) + 0.3)
    whole, placer = place_new_rows(*model, table), Placer(*model)
    parts = [placer.place(table.take(rows)) for rows in np.split(np.arange(150), [cut])]
    remoteness = np.concatenate([part.remoteness for part in parts])
    assert remoteness == pytest.approx(whole.placed.remoteness)
    assert placer.drift().p_values == pytest.approx(whole.drift.p_values)


def test_a_baseline_is_small_and_can_do_without_rows(rng):
    _, baseline = train(draw(rng, 30_000, 30))
    assert baseline.keeps_rows
    assert size_of(baseline) < 400_000
    bare = baseline.without_rows()
    assert not bare.keeps_rows
    assert not bare.geometry.anchors.any()
    assert size_of(bare) < 60_000


@pytest.mark.parametrize("cells", [[[0], [0], [0], [0], [1]], [[1, 2], [1, 2], [1, 2], [1, 3]]])
def test_a_table_that_barely_varies_still_gets_a_baseline(cells):
    frame = pd.DataFrame(cells, dtype=float).add_prefix("x")
    fitted = train(frame)
    assert not check(fitted, frame).shifted
    assert check(fitted, frame + 50).unusual_rows == len(frame)


def test_three_training_rows_place_without_checking(rng):
    found = place_new_rows(*train(draw(rng, 3)), load(draw(rng, 5)))
    assert found.placed.points.shape == (5, 2)
    assert "not checked" in drift_finding(found.drift).text


def test_a_baseline_needs_no_heavy_library():
    script = """
import sys, numpy as np, dimred_core as dr
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import prepare_for
from dimred_core.analyses.drift import drift_baseline
table = dr.load(np.random.default_rng(0).normal(size=(50, 4)))
assert drift_baseline(prepare_for("pca", table, Preparation()), dr.fit(table))
assert not {"sklearn", "numba", "scipy.stats", "scipy.special"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_new_category_is_reported_once_and_not_as_missing_cells():
    frame = shoppers()
    study, is_changed = dr.Study(frame, categorical="region"), np.arange(600) % 4 == 0
    new = study.drift(frame.assign(region=frame["region"].mask(is_changed, "east")))
    assert new.summary()["columns"] == ["region"]
    assert new.findings[0].detail.startswith("region has a new category in 25% of rows.")
    gappy = study.drift(frame.assign(region=frame["region"].mask(is_changed)))
    assert gappy.summary()["columns"] == ["region"]
    assert gappy.findings[0].detail.startswith("region is missing in 25% of rows (it was 0%).")
    assert new.figures and new.tables


def test_rows_that_were_not_checked_are_not_said_to_be_unshifted():
    frame = pd.DataFrame({"a": [1.5, 2.5, 4.1], "b": [2.2, 1.1, 7.3]})
    assert dr.Study(frame).drift(frame).summary()["shifted"] is None

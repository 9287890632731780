import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import dimred_core as dr
from dimred_core.analyses.correlates import ranking
from dimred_core.analyses.correlates.bands import bands
from dimred_core.data.table import Column, Role


def noise(rows, seed, columns=8):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x").round(4), rng


def found_in(frame, **options):
    return dr.Study(frame, target="y", **options).correlates


def test_shares_and_their_test_are_those_of_a_cross_table():
    frame, rng = noise(900, 0)
    frame["plan"] = rng.choice(["basic", "gold", "trial"], 900)
    risk = frame["plan"].map({"basic": 0.2, "gold": 0.1, "trial": 0.6})
    frame["y"] = np.where(rng.random(900) < risk, "left", "stayed")
    correlates = found_in(frame)
    (plan,) = correlates.ranking.found
    table = pd.crosstab(frame["plan"], frame["y"])
    shares = table["left"] / table.sum(axis=1)
    assert (plan.highest.name, plan.lowest.name) == ("trial", "gold")
    assert [plan.highest.figure, plan.lowest.figure] == pytest.approx(shares[["trial", "gold"]])
    tests = [stats.chi2_contingency(table, lambda_=kind) for kind in ("pearson", "log-likelihood")]
    assert plan.chance == pytest.approx(max(test.pvalue for test in tests))
    assert plan.strength == pytest.approx(stats.contingency.association(table), abs=0.01)
    assert "not cause" in next(correlates.sections()).sentence


def test_an_amount_is_tested_on_ranks_and_a_curve_counts():
    frame, rng = noise(600, 1)
    frame["rating"] = rng.integers(1, 6, 600)
    frame["y"] = 3 * frame["x2"] ** 2 + frame["rating"] + rng.normal(size=600)
    frame.loc[0, "y"] = 1e6
    curve, rating = found_in(frame).ranking.found
    assert (curve.column, rating.column) == ("x2", "rating")
    expected = stats.kruskal(*(part for _, part in frame.groupby("rating")["y"]))
    assert np.log(rating.chance) == pytest.approx(np.log(expected.pvalue))


def test_noise_has_no_correlates():
    claims = 0
    for seed in range(30):
        frame, rng = noise(200, seed, 20)
        frame["y"] = rng.choice(["a", "b", "c"], 200) if seed % 2 else rng.lognormal(size=200)
        claims += bool(found_in(frame).ranking.found)
    assert claims <= 1


@pytest.mark.parametrize("seed", range(3))
def test_rows_that_hang_together_are_not_counted_as_evidence_many_times(seed):
    people, rng = noise(40, seed)
    visits = people.loc[people.index.repeat(9)].reset_index(names="patient")
    visits.iloc[:, 1:] += rng.normal(0, 0.3, (360, 8))
    visits["patient"] = "P" + visits["patient"].astype(str)
    visits["y"] = np.repeat(rng.choice(["ill", "well"], 40), 9)
    walks = noise(400, seed)[0].cumsum().rename(columns={"x0": "y"})
    walks["day"] = pd.date_range("2020-01-01", periods=400)
    for frame in (visits, walks):
        assert not found_in(frame).ranking.found
        assert found_in(frame, group_column="none", time_column="none").ranking.found


def test_a_band_of_a_few_rows_is_never_named():
    frame, rng = noise(300, 2)
    frame["team"] = np.r_[["board"] * 3, rng.choice(["sales", "stores"], 297)]
    frame["y"] = frame["team"].map({"board": 900, "sales": 60, "stores": 30}) + frame["x0"]
    assert found_in(frame).ranking.found[0].highest.name == "sales"


def test_a_wide_table_is_screened_on_a_sample_and_measured_on_every_row(monkeypatch):
    monkeypatch.setattr(ranking, "_SCREENED_CELLS", 1)
    frame, rng = noise(3_000, 3, 40)
    frame["y"] = frame["x31"] + rng.normal(size=3_000)
    (found,) = found_in(frame).ranking.found
    edge = float(found.highest.name.removeprefix("over "))
    assert found.highest.figure == pytest.approx(frame["y"][frame["x31"] > edge].mean())


@given(
    st.lists(st.integers(-40, 40) | st.sampled_from([0, 40]) | st.none(), min_size=1, max_size=80),
    st.sampled_from([1e-6, 0.1, 1, 1e7]),
)
def test_every_number_lies_in_the_band_that_names_it(cells, unit):
    cells = (pd.Series(cells, dtype=float) * unit).map(lambda x: float(f"{x:.10g}"))
    parts, names = bands(Column("x", "number", Role.INPUT), cells, False)
    for cell, name in zip(cells, np.array(names)[parts], strict=True):
        assert np.isnan(cell) == (name == "missing")
        for limit in name.split(", "):
            word, _, edge = limit.replace(",", "").rpartition(" ")
            if word:
                assert (cell > float(edge)) == (word == "over")

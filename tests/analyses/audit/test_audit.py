from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dimred_core as dr
from dimred_core.analyses.audit import findings as words
from dimred_core.analyses.audit.checks import audit
from dimred_core.analyses.audit.columns import profile_columns
from dimred_core.analyses.audit.figures import concentration_chart, correlation_chart, gap_chart
from dimred_core.analyses.audit.relations import correlate, describe_gaps, measure_concentration
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.data.telecom import telecom_with_truth
from tests.support import REFERENCE_DATA, ROOT

INPUTS = ROOT / "tests" / "inputs"
NOISE = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(0, 1.5, shape),
    "left-skewed": lambda rng, shape: -rng.lognormal(0, 1, shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(3, shape),
    "counts": lambda rng, shape: rng.poisson(0.7, shape),
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
}


def prepared(data, **choices):
    return prepare(dr.load(data), Preparation(**choices))


def after(data, issue):
    return prepare(data.table, replace(data.preparation, **issue.changes))


def normal(rows=300, columns="abcde"):
    values = np.random.default_rng(0).normal(size=(rows, len(columns)))
    return pd.DataFrame(values, columns=list(columns))


def test_the_entry_error_is_told_from_the_heavy_users():
    truth, data = telecom_with_truth(), prepared("sample:telecom")
    outliers = audit(data).outliers
    assert [(x.row, x.column, x.slip) for x in outliers.errors] == [(*truth.entry_error, 2)]
    extreme = {x.row for x in outliers.ranked if x.kind == "extreme"}
    assert len(extreme) >= 8
    assert extreme <= set(truth.heavy_users)
    assert "monthly_charge is 7,490 in row 1729" in words.data_finding(audit(data)).text

    fixed = after(data, words.leading_issue(audit(data)))
    assert len(fixed.rows) == 5_000
    assert np.isnan(fixed.frame["monthly_charge"][1729])
    assert words.data_finding(audit(fixed)).tone == "nothing"
    np.testing.assert_array_equal(
        fixed.preparer.apply(fixed.table, np.array([1729]))[0], fixed.values[[1729]]
    )


@pytest.mark.parametrize("zeros", [0.5, 0.8, 0.95])
def test_a_long_tail_over_many_zeros_is_no_entry_error(zeros):
    for seed in range(16):
        rng, shape = np.random.default_rng(seed), [(30, 5), (300, 10)][seed % 2]
        values = rng.pareto(1.5, shape) * (rng.random(shape) > zeros)
        assert not audit(prepared(values)).outliers.errors, seed


def test_a_group_of_outliers_does_not_hide_itself():
    ranked = audit(prepared(REFERENCE_DATA / "hbk.csv")).outliers.ranked
    assert {x.row for x in ranked if x.kind != "ordinary"} == set(range(14))


@pytest.mark.parametrize("family", NOISE)
def test_noise_has_nothing_to_fix(family):
    rng = np.random.default_rng(0)
    for shape in [(12, 60), (30, 5), (100, 4), (300, 20), (2_000, 10), (60, 1), (3, 2)]:
        data = prepared(NOISE[family](rng, shape))
        assert words.data_finding(audit(data)).tone == "nothing", shape
        if family in ("normal", "ratings"):
            assert words.correlation_finding(correlate(data)).tone == "nothing", shape


@pytest.mark.parametrize(
    ("data", "choices", "text"),
    [
        (INPUTS / "total_score.csv", {}, "total is the sum of q1"),
        (
            normal().assign(a=lambda x: x[list("bcd")].mean(axis=1).round(2)),
            {},
            "a is the mean of b",
        ),
        (normal().assign(f=lambda x: x["a"] * -2.54), {}, "f nearly copies a"),
        (INPUTS / "repeated_and_zero_rows.csv", {}, "59 rows repeat"),
        (normal() * [1, 1, 100, 1, 1], {"scaling": "none"}, "Unscaled, c holds"),
        (INPUTS / "missing_codes.csv", {"keep_codes": "all"}, "taken as numbers: 99 in q1"),
        (normal(41).assign(q=[1, 2, 3, 4, 5] * 8 + [9]), {}, "Possible missing codes: 9 in q"),
    ],
)
def test_one_click_fixes_each_finding(data, choices, text):
    data = prepared(data, **choices)
    (issue,) = [x for x in words.data_issues(audit(data)) if text in x.finding.text]
    assert issue.finding.tone == "caution"
    assert words.leading_issue(audit(after(data, issue))) is None


def test_missing_codes_can_be_undone():
    data = prepared(INPUTS / "missing_codes.csv")
    (issue,) = words.data_issues(audit(data))
    assert after(data, issue).frame["q1"].max() == 99 > data.frame["q1"].max()


def test_column_profiles_match_pandas_and_scipy():
    table = dr.load("sample:telecom")
    found, numbers = profile_columns(table, {}), table.frame.select_dtypes("number")
    assert found["distinct"].tolist() == table.frame.nunique().tolist()
    np.testing.assert_allclose(found["missing"], table.frame.isna().mean(), atol=1e-12)
    assert [sum(bars) for bars in found["histogram"][numbers.columns]] == numbers.count().tolist()
    np.testing.assert_allclose(
        found["skew"][numbers.columns], stats.skew(numbers, nan_policy="omit")
    )
    low, high = numbers["data_gb"].quantile([0.25, 0.75])
    assert found["outliers"]["data_gb"] == (numbers["data_gb"] > high + 3 * (high - low)).sum() > 0


def test_the_cost_of_dropping_is_known_before_and_after():
    for missing in ("median", "drop"):
        gaps = describe_gaps(prepared(INPUTS / "missing_codes.csv", missing=missing))
        assert words.dropping_cost(gaps) == "Dropping keeps 80% of rows (128 of 160)."
        assert (gaps.pattern_rows[0], gaps.patterns[0].any()) == (128, False)


def test_inflation_and_blocks():
    data = prepared("sample:survey")
    found = correlate(data)
    np.testing.assert_allclose(
        found.columns["inflation"], np.diag(np.linalg.inv(np.corrcoef(data.values.T)))
    )
    scales = [name[:-1] for name in found.drawn.index]
    assert [len(set(scales[at : at + 5])) for at in (0, 5, 10)] == [1, 1, 1]


def test_distances_concentrate_in_many_dimensions():
    rng = np.random.default_rng(0)
    few, many = (measure_concentration(prepared(rng.normal(size=(300, p)))) for p in (2, 300))
    assert few.nearest < 0.1 < 0.85 < many.nearest


def test_names_stay_text_in_charts():
    frame = normal().mask(normal() > 2).rename(columns={"a": "<b>%{x}</b>"})
    data = prepared(frame)
    charts = [
        gap_chart(describe_gaps(data)),
        correlation_chart(correlate(data)),
        concentration_chart(measure_concentration(data)),
    ]
    assert not any("<b>" in str(chart.figure.to_dict()) for chart in charts)
    assert "&lt;b&gt;" in str(charts[1].figure.to_dict())


def test_a_columns_figures_follow_a_mend():
    table = dr.load(pd.DataFrame({"x": [1.5, 2.5, 900.0, 3.5], "y": [4.0, 1.5, 2.0, 77.0]}))
    assert list(profile_columns(table, {})["highest"]) == [900, 77]
    mended = profile_columns(table, {}, {"x": (2,)}, np.arange(3))
    assert list(mended["highest"]) == [2.5, 4]
    assert list(mended["missing"]) == pytest.approx([1 / 3, 0])

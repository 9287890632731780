"""SPSS, Stata and SAS files, and folders of Parquet that keep columns in their paths."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dimred_core as dr
from dimred_core.data.chunks import read_chunks
from dimred_core.data.loading import Reading
from dimred_core.data.table import Role
from tests.data.reading_support import codes
from tests.support import ROOT

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
SPSS_DAY = (
    pd.Timestamp(2025, 1, 31).to_pydatetime() - pd.Timestamp(1582, 10, 14).to_pydatetime()
).days
DAY = (pd.Timestamp(2025, 1, 31) - pd.Timestamp(1960, 1, 1)).days


@pytest.fixture
def saved(tmp_path):
    def save(kind, columns, **about):
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(columns), tmp_path / "t", **about)
        return tmp_path / "t"

    return save


@pytest.mark.parametrize("kind", ["por", "xport"])
def test_portable_files(kind, saved):
    frame = pd.DataFrame({"N": ["Al", "Bo", "Cy"], "A": [1.5, np.nan, -4.125]})
    assert dr.load(saved(kind, frame)).digest == dr.load(frame).digest


def test_a_sas_data_set():
    frame = dr.load(ROOT / "tests" / "inputs" / "three_rows.sas7bdat.gz").frame
    assert frame.iloc[:2].to_numpy().tolist() == [
        ["Al", 1.5, pd.Timestamp(2025, 1, 31)],
        ["Bo", 2.5, pd.Timestamp(1959, 12, 31)],
    ]


@pytest.mark.parametrize(
    ("kind", "shown", "number", "date"),
    [
        ("dta", "%tdDD/NN/CCYY", DAY, "2025-01-31"),
        ("dta", "%tc", DAY * 86_400_000 + 1_500, "2025-01-31 00:00:01.5"),
        ("dta", "%tw", 65 * 52 + 2, "2025-01-15"),
        ("dta", "%tm", 65 * 12 + 1, "2025-02-01"),
        ("dta", "%tq", -1, "1959-10-01"),
        ("dta", "%th", 131, "2025-07-01"),
        ("sav", "EDATE10", SPSS_DAY * 86_400, "2025-01-31"),
        ("sav", "MOYR8", SPSS_DAY * 86_400, "2025-01-31"),
        ("xport", "DDMMYY10", DAY, "2025-01-31"),
        ("xport", "DATETIME20", DAY * 86_400 + 60, "2025-01-31 00:01"),
    ],
)
def test_dates_in_any_display_format(kind, shown, number, date, saved):
    columns = {"a": [number, 1e18, np.nan], "b": [number, 2.0, 3]}
    table = dr.load(saved(kind, columns, variable_format={"a": shown}))
    assert table.frame["a"][0] == pd.Timestamp(date)
    assert table.frame["a"][1:].isna().all()
    assert codes(table) == ["dates-out-of-range"]
    assert [column.kind for column in table.columns] == ["date", "number"]


@pytest.mark.parametrize(
    ("kind", "shown", "unit"),
    [("sav", "TIME8", 1), ("sav", "DTIME11", 1), ("dta", "%tcHH:MM", 1_000)],
)
def test_durations_do_not_wrap_at_a_day(kind, shown, unit, saved):
    columns = {"a": np.array([169_159.0, 60]) * unit, "start": np.array([33_300.0, 60]) * unit}
    frame = dr.load(saved(kind, columns, variable_format=dict.fromkeys(columns, shown))).frame
    assert frame.to_dict("list") == {"a": [169_159, 60], "start": ["09:15:00", "00:01:00"]}


@pytest.mark.parametrize(
    ("numbered", "scores"),
    [
        ([[6, 2, 3, 4, 5], [1, 2, 3, 4, 5]], [1, 2, 3, 4, 5]),
        ([[1, 2, 3, 11, 12], [1, 2, 3, 4, 5]], [1, 2, 3, 4, 5]),
        ([[5, 4, 3, 2, 1], [1, 2, 3, 4, 5]], [1, 2, 3, 4, 5]),
        ([[5, 4, 3, 2, 1], [5, 4, 3, 2, 1]], [5, 4, 3, 2, 1]),
        ([[-2, -1, 0, 1, 2], [-2, -1, 0, 1, 2]], [-2, -1, 0, 1, 2]),
    ],
)
def test_value_labels_give_the_order(numbered, scores, saved):
    columns = dict(zip("ab", numbered, strict=True))
    labels = {name: dict(zip(x, AGREEMENT, strict=True)) for name, x in columns.items()}
    table = dr.load(path := saved("dta", columns, variable_value_labels=labels), input="rows")
    assert table.frame["a"].tolist() == scores
    assert table.by_name["a"].word_by_number[scores[0]] == "Strongly disagree"
    assert ("labels-scored" in codes(table)) == (scores != numbered[0])
    assert dr.load(path, rules_off="label-order").frame["a"].tolist() == numbered[0]


def test_labels_that_are_no_scale_leave_the_codes(saved):
    labels = {
        "a": dict(enumerate([*AGREEMENT, "Don't know"], 1)),
        "visits": {0: "Never", 12: "Monthly", 52: "Weekly"},
        "ends": {1: "Strongly agree", 4: "Neutral", 7: "Strongly disagree"},
    }
    columns = {"a": [1, 5, 6], "visits": [52, 0, 12], "ends": [1, 2, 7], "x": [0.5, 1, 2]}
    frame = dr.load(saved("sav", columns, variable_value_labels=labels)).frame
    pd.testing.assert_frame_equal(frame, pd.DataFrame(columns | {"a": [1, 5, np.nan]}))


def test_nominal_columns_are_labels_unless_they_are_plainly_items(saved):
    rng = np.random.default_rng(0)
    columns = {x: rng.integers(1, 6, 30) for x in ("region", "plan", "trust", "q1", "q2", "q3")}
    columns |= {"weight": rng.normal(size=30), "id": rng.permutation(30) * 3}
    about = {
        "variable_measure": dict.fromkeys(columns, "nominal"),
        "variable_value_labels": {"trust": dict(enumerate(AGREEMENT, 1)), "plan": {1: "Basic"}},
    }
    table = dr.load(saved("sav", columns | {"visits": columns["plan"]}, **about))
    assert {x.name: x.role for x in table.columns if x.role is not Role.INPUT} == {
        "region": Role.LABEL,
        "plan": Role.LABEL,
        "id": Role.IDENTIFIER,
    }


def test_partitioned_parquet_keeps_its_partition_columns(tmp_path):
    frame = pd.DataFrame(
        {"a": [1.5, 2, 3, 4], "region": ["A/B", "A/B", "São Paulo", None], "shop": [1, 2, 10, 1]}
    )
    frame.to_parquet(folder := tmp_path / "x=1", partition_cols=["region", "shop"])
    table = dr.load(folder)
    pd.testing.assert_frame_equal(table.frame, frame.astype({"shop": "str"}))
    assert [column.role for column in table.columns] == [Role.INPUT, Role.LABEL, Role.LABEL]
    parts = pd.concat(chunk.frame for chunk in read_chunks(folder, Reading()))
    pd.testing.assert_frame_equal(parts, table.frame)

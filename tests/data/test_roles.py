"""Numbers that are no measurements, and measurements that only resemble them."""

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.data.table import Role

RNG = np.random.default_rng(0)
YEARS = RNG.integers(2007, 2010, 60)
SIX_DIGITS = RNG.integers(100_000, 999_999, 60)
DAYS = RNG.integers(45_000, 45_400, 60)
MONTH_STARTS = RNG.choice([45_931, 45_962, 45_992, 46_023], 60)


def loaded(name, values, **options):
    return dr.load(pd.DataFrame({name: values, "x": np.linspace(0, 1, len(values))}), **options)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("year", YEARS, Role.DATE),
        ("Fiscal Year", [*YEARS, np.nan, 9999], Role.DATE),
        ("Jahr", YEARS, Role.DATE),
        ("year", YEARS - 1930, Role.DATE),
        ("time", YEARS + 0.25, Role.DATE),
        ("month", YEARS * 100 + 3, Role.DATE),
        ("Customer", SIX_DIGITS, Role.IDENTIFIER),
        ("Policy #", SIX_DIGITS, Role.IDENTIFIER),
        ("Kundennummer", np.repeat(SIX_DIGITS, 2), Role.LABEL),
        ("patient", np.repeat(np.arange(1, 21), 3), Role.LABEL),
    ],
)
def test_no_measurements(name, values, role):
    assert loaded(name, values).columns[0].role is role


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("mass", YEARS),
        ("YearBuilt", YEARS),
        ("cost per year", YEARS),
        ("year", YEARS - 2006),
        ("time", RNG.integers(300, 2_500, 60)),
        ("salary", DAYS),
        ("month_sales", DAYS),
        ("Customer", RNG.integers(1, 11, 60)),
        ("Customer value", SIX_DIGITS),
        ("Customers", SIX_DIGITS),
        ("Employee", np.unique(RNG.lognormal(6, 1.5, 60).round())),
        ("Account", SIX_DIGITS + 0.25),
        ("Area", SIX_DIGITS),
    ],
)
def test_measurements(name, values):
    assert loaded(name, values).columns[0].role is Role.INPUT


@pytest.mark.parametrize(
    ("name", "days"), [("month", DAYS), ("created_at", DAYS), ("a", MONTH_STARTS)]
)
def test_spreadsheet_dates(name, days):
    table = loaded(name, days)
    assert table.frame[name][0] == pd.Timestamp(1899, 12, 30) + pd.Timedelta(days=days[0])
    assert table.columns[0].role is Role.DATE
    assert loaded(name, days, rules_off="times").columns[0].role is Role.INPUT

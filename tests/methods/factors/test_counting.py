import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dimred_core as dr
from benchmarks.factor_count import Design
from dimred_core.data.preparation import Preparation
from dimred_core.methods.factors.attenuation import Attenuation
from dimred_core.methods.factors.screening import screen
from dimred_core.methods.fitting import prepare_for
from tests.support import REFERENCE_DATA


def screened(data, **choices):
    return screen(prepare_for("efa", dr.load(data), Preparation(**choices)))


def draws(design, count=8):
    return [design.table(np.random.default_rng(seed)) for seed in range(count)]


@pytest.mark.parametrize("scale", ["continuous", "5 steps", "4 steps, skewed"])
def test_correlated_factors_that_parallel_analysis_misses_are_counted(scale):
    found = [screened(table) for table in draws(Design(4, 4, 0.7, 0.8, 400, scale))]
    assert [each.suggested_k for each in found] == [4] * 8
    assert max(each.parallel.count for each in found) < 4


@pytest.mark.parametrize(
    "design",
    [
        Design(1, 12, 0.0, 0.6, 400, "continuous"),
        Design(1, 20, 0.0, 0.8, 3_000, "2 steps"),
        Design(2, 6, 0.3, 0.8, 3_000, "4 steps, skewed"),
    ],
)
def test_no_factor_is_invented(design):
    assert [screened(table).suggested_k for table in draws(design)] == [design.factors] * 8


def test_noise_has_no_factor_but_for_the_one_table_in_a_hundred_that_beats_every_shuffle():
    counts = [
        screened(table).suggested_k for table in draws(Design(0, 16, 0, 0, 400, "5 steps"), 40)
    ]
    assert sum(counts) <= 2


def test_heavy_tails_and_gaps_invent_no_factor():
    rng, counts = np.random.default_rng(0), []
    for table in draws(Design(1, 15, 0.0, 0.7, 500, "continuous")):
        table *= np.exp(rng.normal(0, 0.5, (500, 1)))
        counts.append(screened(np.where(rng.random(table.shape) < 0.1, np.nan, table)).suggested_k)
    assert counts == [1] * 8


def test_a_real_but_minor_factor_is_not_counted():
    found = screened(REFERENCE_DATA / "bfi.csv", columns="A1:O5").counted
    assert (found.count, found.has_minor_factor) == (5, True)


def test_a_correlation_matrix_is_counted_too(tmp_path):
    table = pd.DataFrame(draws(Design(3, 5, 0.7, 0.7, 500, "continuous"), 1)[0]).add_prefix("q")
    table.corr().to_csv(path := tmp_path / "correlations.csv")
    assert screened(dr.load(path, input="correlation", n=500)).suggested_k == 3


@settings(max_examples=10)
@given(st.floats(-0.8, 0.8), st.floats(-1.2, 1.2), st.integers(0, 100))
def test_attenuation_predicts_the_correlation_of_cut_variables(rho, cut, seed):
    underlying = np.array([[1, rho], [rho, 1]])
    values = np.random.default_rng(seed).multivariate_normal([0, 0], underlying, 50_000)
    answers = np.c_[values[:, 0] > cut, np.searchsorted([-1, 0, 0.5], values[:, 1])].astype(float)
    attenuation = Attenuation.of(answers)
    assert_allclose(attenuation.observed(underlying), np.corrcoef(answers.T), atol=0.02)
    assert_allclose(attenuation.underlying(attenuation.observed(underlying)), underlying, atol=1e-3)

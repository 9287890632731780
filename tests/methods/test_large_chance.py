import numpy as np
import pytest

from dimred_core.methods import parallel_analysis as horn

NOISE = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "far-out cells": lambda rng, shape: rng.lognormal(0, 2, shape),
}


def compared(values):
    observed = horn.descending_eigenvalues(np.corrcoef(values.T))
    return horn.compare_with_chance(observed, horn.shuffled_spectra(values))


@pytest.fixture(autouse=True)
def smaller_miniature(monkeypatch):
    monkeypatch.setattr(horn, "_MINIATURE", 200)


@pytest.mark.parametrize("shape", [(450, 900), (5_000, 450)])
@pytest.mark.parametrize("family", NOISE)
def test_a_miniature_gives_a_large_tables_chance_level(family, shape):
    found = compared(NOISE[family](np.random.default_rng(0), shape))
    assert found.count == 0
    assert found.chance[30:200] == pytest.approx(found.observed[30:200], rel=0.04)


def test_weak_components_of_a_large_table_are_found():
    rng = np.random.default_rng(0)
    shared = 0.09 * rng.normal(size=(450, 3)) @ rng.normal(size=(3, 900))
    assert compared(shared + rng.normal(size=shared.shape)).count == 3

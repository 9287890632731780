import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.data.samples import SAMPLES
from dimred_core.data.table import Role
from dimred_core.data.telecom import FACTOR_CORRELATIONS, telecom_with_truth

SHAPES = {
    "telecom": (5_000, 42),
    "wine": (178, 13),
    "digits": (1_797, 64),
    "subscribers": (50_000, 24),
    "products": (3_000, 128),
    "survey": (1_200, 15),
}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_sample_is_the_same_each_time_and_has_the_size_that_it_claims(sample):
    pd.testing.assert_frame_equal(sample.make(), sample.make())
    table = dr.load(f"sample:{sample.name}")
    inputs = sum(column.role is Role.INPUT for column in table.columns)
    assert (len(table.frame), inputs) == SHAPES[sample.name]
    assert f"{len(table.frame):,}" in sample.teaches


def test_telecoms_factors_correlate_as_planted():
    assert np.corrcoef(telecom_with_truth().factors.T) == pytest.approx(
        FACTOR_CORRELATIONS, abs=0.02
    )

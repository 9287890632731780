import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from dimred_core import DimredError
from tests.analyses.confirmation.support import ABILITIES, BFI, LAVAAN, PUPILS, fitted, scales


def test_omega_of_a_second_order_model_matches_semtools():
    found = fitted(structure="second_order")
    assert found.fit.chisq == pytest.approx(LAVAAN["models"]["second_order"]["fit"]["chisq"], 1e-5)
    assert found.general.omega_hierarchical == pytest.approx(LAVAAN["omega"]["second_order"], 1e-4)
    assert list(found.loadings) == list(found.validity.index) == ["visual", "textual", "speed"]


@pytest.mark.parametrize("identification", ["marker", "variance"])
def test_omega_of_a_bifactor_model_matches_semtools(identification):
    found = fitted(BFI, scales("ACE"), structure="bifactor", identification=identification)
    general, wanted = found.general, LAVAAN["omega"]["bifactor"]
    assert found.fit.chisq == pytest.approx(LAVAAN["models"]["bifactor"]["fit"]["chisq"], 1e-5)
    assert general.is_bifactor
    assert general.omega_hierarchical == pytest.approx(wanted["g"], 1e-4)
    assert general.omega_total == pytest.approx(wanted["total"], 1e-4)
    assert_allclose(general.subscales["omega_specific"], [wanted[x] for x in "ACE"], atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("structure", ["second_order", "bifactor"])
def test_a_planted_general_factor_is_recovered(structure, seed):
    rng = np.random.default_rng(seed)
    own = rng.normal(size=(3_000, 3)).repeat(4, axis=1)
    values = 0.6 * rng.normal(size=(3_000, 1)) + 0.48 * own + 0.64 * rng.normal(size=own.shape)
    names = [f"{stem}{number}" for stem in "abc" for number in range(1, 5)]
    frame = pd.DataFrame(values * rng.choice([-1, 1], 12), columns=names)
    general = fitted(frame, scales("abc", 4), structure=structure).general
    total = 144 * 0.36 + 3 * 16 * 0.48**2 + 12 * 0.64**2
    assert general.omega_hierarchical == pytest.approx(144 * 0.36 / total, abs=0.03)
    assert general.explained_common_variance == pytest.approx(0.36 / (0.36 + 0.48**2), abs=0.04)


def test_correlated_or_separate_factors_have_no_general_one():
    assert fitted().general is None
    separate = fitted(structure="uncorrelated")
    assert (separate.general, separate.fit.df) == (None, 27)


@pytest.mark.parametrize(
    ("model", "structure", "message"),
    [
        (
            f"{ABILITIES}\ng =~ {' + '.join(PUPILS.loc[:, 'x1':'x9'])}",
            "as_written",
            r"g ~~ 0\*other",
        ),
        ("f =~ x1 + x2 + x3\nh =~ x4 + x5 + x6\ng =~ f + h", "as_written", "needs three factors"),
        ("f =~ x1 + x2 + x3\nh =~ x4 + x5 + x6", "second_order", "added to 3 or more factors"),
        (f"{ABILITIES}\ng =~ visual + textual + speed", "bifactor", "that have none yet"),
    ],
)
def test_a_general_factor_that_cannot_be_told_apart_is_refused(model, structure, message):
    with pytest.raises(DimredError, match=message):
        fitted(model=model, structure=structure)

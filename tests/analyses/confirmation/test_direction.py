import pytest
from numpy.testing import assert_allclose

from dimred_core import DimredError
from tests.analyses.confirmation.support import BFI, compared, fitted, scales

KEY = "A1,C4,C5,E1,E2"


def codes(outcome):
    return {note.code for note in outcome.notes}


@pytest.mark.parametrize("identification", ["marker", "variance"])
@pytest.mark.parametrize("structure", ["as_written", "second_order"])
def test_a_key_turns_the_factors_and_changes_nothing_else(identification, structure):
    choice = {"identification": identification, "structure": structure}
    plain, keyed = (fitted(BFI, scales("ACE"), reverse=key, **choice) for key in ("", KEY))
    assert "factor-upside-down" in codes(plain) - codes(keyed)
    assert keyed.fit.chisq == pytest.approx(plain.fit.chisq)
    assert_allclose(keyed.loadings, plain.loadings * [-1, 1, -1], atol=1e-9)
    assert_allclose(keyed.parameters["se"], plain.parameters["se"], atol=1e-9)
    assert (keyed.correlations > 0).all(axis=None)
    assert (keyed.higher_loadings >= 0).all(axis=None)


@pytest.mark.parametrize("estimator", ["ml", "wlsmv"])
def test_group_means_do_not_depend_on_which_item_is_listed_first(estimator):
    def women(model, **choice):
        return compared(BFI, model, "gender", estimator=estimator, **choice).means["A"].iloc[1]

    higher = women("A =~ A2 + A3 + A4 + A5 + A1")
    assert 0.3 < higher < 0.6
    assert women(scales("A")) == pytest.approx(higher, abs=1e-4)
    assert women(scales("A"), reverse="A1") == pytest.approx(higher, abs=1e-4)
    assert women(scales("A"), reverse="A2:A5") == pytest.approx(-higher, abs=1e-4)


def test_an_even_split_is_said_to_be_undecided_until_the_key_is_stated():
    model = "C =~ C4 + C5 + C1 + C2"
    assert "direction-undecided" in codes(fitted(BFI, model))
    keyed = fitted(BFI, model, reverse=KEY)
    assert not codes(keyed) & {"direction-undecided", "key-contradicted"}
    assert keyed.loadings.loc["C1", "C"] > 0


def test_a_key_that_the_answers_contradict_is_pointed_out():
    (note,) = [x for x in fitted(BFI, scales("C"), reverse="C4").notes if x.level == "warning"]
    assert note.code == "key-contradicted" and "C5" in note.text
    with pytest.raises(DimredError, match="no column called 'C9'"):
        fitted(BFI, scales("C"), reverse="C9")

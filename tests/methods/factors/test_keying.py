import numpy as np
import pandas as pd
import pytest

import dimred_core as dr

RNG = np.random.default_rng(0)
TRUTH = RNG.normal(size=(600, 2))
# The reverse-keyed half of trust is the stronger, so the sum of its loadings points the wrong way.
LOADINGS = [-0.8, -0.8, 0.6, -0.8, 0.6, 0.6, 0.7, 0.7, 0.7, -0.7]
SURVEY = pd.DataFrame(
    TRUTH.repeat([6, 4], axis=1) * LOADINGS + 0.6 * RNG.normal(size=(600, 10)),
    columns=[*(f"trust{n}" for n in range(1, 7)), *(f"ease{n}" for n in range(1, 5))],
)
KEY = "trust1,trust2,trust4"


def with_truth(result):
    """The correlation of each planted trait with the factor that is most like it."""
    cells = np.corrcoef(TRUTH.T, result.points.T)[:2, 2:]
    return cells[[0, 1], np.abs(cells).argmax(axis=1)]


def notes(result):
    return {note.code: note.text for note in result.notes}


def test_an_even_split_claims_no_key():
    found = dr.fit(SURVEY, "efa")
    assert found.model.undecided.tolist() == [True, False]
    assert "trust1" in notes(found)["direction-undecided"]
    assert "trust" not in notes(found)["reverse-keyed"] and "ease4" in notes(found)["reverse-keyed"]


@pytest.mark.parametrize("dropped", [(), "trust3", "trust1", "trust3,trust5", "trust1,trust2"])
def test_a_stated_key_sets_the_direction_whatever_is_dropped(dropped):
    found = dr.fit(SURVEY, "efa", reverse=KEY, exclude=dropped, k=2)
    assert np.all(with_truth(found) > 0.8)
    assert not notes(found).keys() & {"direction-undecided", "key-contradicted"}
    turned = set(np.array(found.columns)[found.model.reverse_keyed])
    assert turned == {*KEY.split(","), "ease4"} & set(found.columns)


def test_the_other_key_gives_the_other_direction_and_the_same_reliability():
    one, other = (dr.fit(SURVEY, "efa", reverse=key) for key in (KEY, "trust3,trust5,trust6"))
    assert with_truth(other) == pytest.approx(with_truth(one) * [-1, 1])
    assert other.model.phi[0, 1] == pytest.approx(-one.model.phi[0, 1])
    assert other.model.scales[0].alpha == pytest.approx(one.model.scales[0].alpha)


def test_a_rating_with_a_name_of_its_own_is_not_taken_for_an_item():
    ratings = SURVEY.clip(-2, 2).round().assign(education=RNG.integers(-2, 3, 600))
    assert "education" not in dr.fit(ratings, "efa").columns
    assert "(education)" in notes(dr.fit(ratings, "efa", factor_items="all"))["not-all-ratings"]


def test_a_wrong_key_is_pointed_out():
    assert "trust3" in notes(dr.fit(SURVEY, "efa", reverse=f"{KEY},trust3"))["key-contradicted"]

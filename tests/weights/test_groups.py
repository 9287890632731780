import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core.analyses.groups.profiles import profile
from tests.weights.support import BFI, ITEMS, codes, counted_and_expanded


def test_counts_give_the_profile_of_the_rows_written_out():
    counted, expanded = counted_and_expanded(BFI.loc[:150, ITEMS])
    ours = profile(dr.Study(counted, weight="freq").prepared(), (counted["N1"] > 3).to_numpy())
    wanted = profile(dr.Study(expanded).prepared(), (expanded["N1"] > 3).to_numpy())
    pd.testing.assert_frame_equal(ours.effects, wanted.effects)
    assert_allclose(ours.quantiles["N2"], wanted.quantiles["N2"])
    assert ours.luck == pytest.approx(wanted.luck)


def test_a_groups_share_and_its_figures_are_weighted():
    rng, kind = np.random.default_rng(0), np.arange(300) % 2
    frame = pd.DataFrame(rng.normal(size=(300, 4)) + 9 * kind[:, None], columns=list("abcd"))
    frame["plan"] = np.where(frame["a"] - 9 * kind > 0, "gold", "basic")
    frame["survey_weight"] = (1 + 2 * kind) * np.where(frame["plan"] == "gold", 4.5, 1)
    study = dr.Study(frame, seeds=1, groups=2, target="plan")
    groups = study.groups
    for line in groups.summary()["groups"]:
        own = frame[groups.membership["group"] == line["number"]]
        weights = own["survey_weight"]
        assert line["weighted_share"] == pytest.approx(weights.sum() / frame["survey_weight"].sum())
        gold = groups.associations()[0].table.loc[line["number"], "gold"]
        assert gold == pytest.approx(np.average(own["plan"] == "gold", weights=weights))
        median = np.quantile(own["a"], 0.5, weights=weights, method="inverted_cdf")
        typical = groups.judged.portraits.typical.loc[line["number"], "a"]
        assert typical == pytest.approx(median, abs=0.05)
    for outcome in (groups, study.map, study.prediction):
        assert "weights-not-used" in codes(outcome)

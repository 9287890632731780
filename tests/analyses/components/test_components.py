import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core.analyses.components.across import across_groups
from dimred_core.analyses.components.bootstrap import loading_intervals
from dimred_core.analyses.components.findings import (
    across_finding,
    intervals_finding,
    meaning_findings,
)
from dimred_core.analyses.components.how_many import advise
from dimred_core.analyses.components.meaning import meaning_of, row_contributions, row_cos2
from dimred_core.analyses.components.reconstruction import reconstruction
from dimred_core.data.preparation import Preparation
from dimred_core.data.strata import strata
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.pca import PcaSettings
from tests.support import REFERENCE_DATA, expected

UNEQUAL = np.array([[0.85] * 6 + [0.0] * 4, [0.0] * 6 + [0.7] * 4]).T
EQUAL = np.kron(np.eye(2), np.full((5, 1), 0.8))


def fitted(data, k, rotation="none", **options):
    prepared = prepare_for("pca", dr.load(data), Preparation(**options))
    return prepared, fit_method(prepared, "pca", PcaSettings(k, rotation))


def following(loadings, rows, seed=0):
    rng, unique = np.random.default_rng(seed), np.sqrt(1 - (loadings**2).sum(axis=1))
    values = rng.normal(size=(rows, 2)) @ loadings.T + rng.normal(size=(rows, 10)) * unique
    return pd.DataFrame(values, columns=list("abcdefghij"))


@pytest.mark.parametrize(("case", "scaling"), [("scaled", "standard"), ("unscaled", "none")])
def test_contributions_and_cos2_match_factominer(case, scaling):
    r = expected("usarrests_pca")[case]
    prepared, result = fitted(REFERENCE_DATA / "usarrests.csv", 4, scaling=scaling)
    meaning = meaning_of(result.model, result.columns)
    assert_allclose(meaning.contributions, r["variable_contributions"], rtol=1e-6)
    assert_allclose(meaning.cos2, r["variable_cos2"], rtol=1e-6)
    assert_allclose(row_contributions(result.points)[:5], r["first_row_contributions"], rtol=1e-6)
    assert_allclose(row_cos2(result.model, prepared.values)[:5], r["first_row_cos2"], rtol=1e-6)


@pytest.mark.parametrize("rotation", ["varimax", "oblimin", "promax"])
def test_a_rotation_finds_simple_structure_and_loses_nothing(rotation):
    prepared, plain = fitted("sample:survey", 3)
    turned = fitted("sample:survey", 3, rotation)[1]
    model, meaning = turned.model, meaning_of(turned.model, turned.columns)
    scales = {frozenset(x[:-1] for x in meaning.top_columns(at, 5).index) for at in range(3)}
    assert scales == {frozenset([name]) for name in ("trust", "ease", "value")}
    both = np.corrcoef(prepared.values.T, turned.points.T)
    assert_allclose(meaning.correlations, both[:15, 15:], atol=1e-9)
    assert_allclose(model.phi, np.cov(turned.points.T), atol=1e-9)
    assert meaning.is_oblique == (rotation != "varimax")
    assert_allclose(
        model.reconstruct(turned.points), plain.model.reconstruct(plain.points), 0, 1e-9
    )
    assert meaning.shares.sum() == pytest.approx(plain.model.variance_shares()[:3].sum())


def test_names_are_used_and_kept_distinct():
    prepared, result = fitted(following(UNEQUAL, 400).eval("a = -a"), 3)
    meaning = meaning_of(result.model, result.columns, ["Size", "Size"])
    assert meaning.names == ["Size (1)", "Size (2)", "Component 3"]
    first, _, third = meaning_findings(meaning, advise(prepared))
    assert first.text.startswith("Size (1) (")
    assert first.text.endswith("and falls with a.")
    assert third.tone == "nothing"


def test_intervals_cover_the_true_loadings_about_95_times_in_100():
    truth = UNEQUAL @ UNEQUAL.T
    np.fill_diagonal(truth, 1)
    eigenvalues, axes = np.linalg.eigh(truth)
    loadings, covered = np.abs(axes * np.sqrt(eigenvalues))[:, :-3:-1], []
    for seed in range(20):
        prepared, result = fitted(following(UNEQUAL, 300, seed), 2)
        intervals = loading_intervals(prepared, result.model)
        covered.append((intervals.low <= loadings) & (loadings <= intervals.high))
    assert 0.9 <= np.mean(covered) <= 0.99


def test_equal_components_mix_until_they_are_rotated():
    for rotation, tone in {"none": "caution", "varimax": "found"}.items():
        prepared, result = fitted(following(EQUAL, 500), 2, rotation)
        intervals = loading_intervals(prepared, result.model)
        assert intervals_finding(intervals, ["A", "B"], advise(prepared)).tone == tone


def test_only_the_group_with_another_structure_differs():
    parts = {name: following(UNEQUAL, 300, seed) for seed, name in enumerate("wxy")}
    parts["z"] = following(UNEQUAL[[0, 1, 2, 6, 7, 8, 3, 4, 5, 9]], 150)
    frame = pd.concat(parts, names=["site"]).reset_index("site").reset_index(drop=True)
    frame["coin"] = np.random.default_rng(0).choice(["heads", "tails"], len(frame))
    prepared, result = fitted(frame, 2)
    by_site, by_coin = (across_groups(prepared, result.model, name) for name in ("site", "coin"))
    assert by_site.differs.any(axis=1).tolist() == [False, False, False, True]
    assert "where site is z" in across_finding(by_site, ["A", "B"], advise(prepared)).text
    assert by_coin.holds.all()


def test_small_groups_are_not_said_to_differ():
    frame = following(UNEQUAL * 0.7, 192).assign(batch=np.repeat(list("ABCDEFGHIJKL"), 16), one="x")
    prepared, result = fitted(frame, 2)
    across = across_groups(prepared, result.model, "batch")
    assert "too few rows" in across_finding(across, ["A", "B"], advise(prepared)).text
    with pytest.raises(dr.DimredError, match="two groups"):
        across_groups(prepared, result.model, "one")


def test_reconstruction_is_in_original_units_and_finds_the_odd_cell():
    frame = following(UNEQUAL, 400) * np.logspace(0, 4, 10) + 50
    frame.loc[77, "c"] += 8 * frame["c"].std()
    prepared, result = fitted(frame, 2)
    lost = reconstruction(prepared, result.model)
    scores = np.column_stack([np.ones(400), result.points])
    residuals = frame - scores @ np.linalg.lstsq(scores, frame)[0]
    by_column = lost.by_column.loc[frame.columns]
    assert_allclose(by_column["Typical error"], residuals.std())
    assert_allclose(by_column["Standard deviation"], frame.std())
    assert_allclose(by_column["Share kept"], 1 - residuals.var() / frame.var())
    assert (lost.worst["row"].iloc[0], lost.worst["Column most off"].iloc[0]) == (77, "c")
    assert lost.worst["Value"].iloc[0] == pytest.approx(frame.loc[77, "c"])


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (pd.date_range("2024-01-05", periods=80), ["2024-01", "2024-02", "2024-03"]),
        (
            pd.date_range("2024-01-01", periods=380, tz="UTC"),
            [*(f"2024Q{q}" for q in "1234"), "2025Q1"],
        ),
        (pd.date_range("1990", periods=20, freq="YS"), ["1990s", "2000s"]),
        (range(1, 41), ["1 to 10", "11 to 20", "21 to 30", "31 to 40"]),
        ([2.0, 1.0, None], ["1", "2"]),
        ([*"abcdefghijkl" * 2, "rare"], list("abcdefghijkl")),
    ],
)
def test_strata(cells, levels):
    assert list(strata(pd.Series(cells)).categories) == levels

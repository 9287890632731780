import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import dimred_core as dr
from dimred_core.analyses.compare.findings import (
    methods_finding,
    preparation_finding,
    score_table,
    sweep_finding,
)
from dimred_core.analyses.compare.pictures import compare
from dimred_core.analyses.compare.recommendation import recommend
from dimred_core.analyses.compare.trials import (
    method_trials,
    parse_values,
    preparation_trials,
    sweep_trials,
    sweepable,
    usual_values,
)
from dimred_core.analyses.groups.judge import find_groups
from dimred_core.analyses.groups.settings import GroupChoices
from dimred_core.analyses.maps.fidelity import measure_fidelity
from dimred_core.data.preparation import Preparation
from dimred_core.methods import map_space
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.pca import PcaSettings
from dimred_core.methods.registry import all_methods
from dimred_core.methods.tsne import TsneSettings

NAMES = {number: f"Group {number}" for number in range(1, 30)}
TSNE = TsneSettings()


def blobs(rows=360, seed=0):
    rng = np.random.default_rng(seed)
    centers = 5 * np.repeat(np.eye(3), 2, axis=1)
    return pd.DataFrame(centers[np.arange(rows) % 3] + rng.normal(size=(rows, 6))).add_prefix("x")


def judged(frame, **options):
    prepared = prepare_for("tsne", dr.load(frame), Preparation(**options))
    return prepared, find_groups(prepared, GroupChoices())


def test_methods_are_scored_on_the_two_dimensions_drawn():
    prepared, groups = judged(blobs())
    trials = method_trials({"pca": PcaSettings(k=6), "tsne": TSNE}, Preparation())
    comparison = compare(prepared, groups, trials)
    flat = measure_fidelity(prepared, fit_method(prepared, "pca", PcaSettings(k=2)))
    table = score_table(comparison)
    assert table.loc["PCA", "Neighbours kept"] == flat.neighbors_kept < 0.9
    assert table.loc["By chance", "Neighbours kept"] == 15 / 359
    finding = methods_finding(comparison, NAMES)
    assert finding.text == "All 3 real groups come back under every method shown."
    assert finding.detail.startswith("t-SNE keeps the most neighbours")


def test_a_method_that_refuses_is_named_and_the_rest_are_shown():
    prepared, groups = judged(blobs().iloc[:, :2])
    settings = {m.name: m.settings() for m in all_methods() if m.name in ("efa", "pca")}
    comparison = compare(prepared, groups, method_trials(settings, Preparation()))
    assert [outcome.trial.method for outcome in comparison.outcomes] == ["pca"]
    assert comparison.notes[0].level == "warning"
    assert "left out" in comparison.notes[0].text


def test_groups_are_lost_under_the_scaling_that_lets_noise_shout():
    frame = blobs().assign(noise=np.random.default_rng(1).normal(0, 1e4, 360))
    prepared, groups = judged(frame)
    comparison = compare(prepared, groups, preparation_trials(prepared, "tsne", TSNE))
    back = {outcome.trial.title: len(outcome.groups_back) for outcome in comparison.outcomes}
    assert back == {"As now": 3, "Scaling: robust": 3, "Scaling: min-max": 3, "Scaling: none": 0}
    assert preparation_finding(comparison, NAMES).tone == "caution"


@pytest.mark.parametrize("options", [{}, {"sample": 300}, {"missing": "drop"}])
def test_rows_stay_matched_when_a_treatment_of_gaps_drops_some(options):
    frame = blobs()
    frame.loc[::10, "x0"] = np.nan
    prepared, groups = judged(frame, **options)
    comparison = compare(prepared, groups, preparation_trials(prepared, "tsne", TSNE))
    by_missing = {one.trial.preparation.missing: one for one in comparison.outcomes}
    assert set(by_missing) == {"median", "mean", "drop", "knn", "iterative"}
    assert (np.isnan(by_missing["drop"].points[:, 0]) == (prepared.rows % 10 == 0)).all()
    assert by_missing["drop"].groups_back == by_missing["knn"].groups_back == [1, 2, 3]


def test_a_sweep_searches_once_and_recommends_a_setting_that_keeps_neighbours(monkeypatch):
    prepared, groups = judged(blobs(seed=5))
    widths, search = [], map_space.nearest
    monkeypatch.setattr(map_space, "nearest", lambda *args: widths.append(args[1]) or search(*args))
    trials = sweep_trials("tsne", TSNE, {"perplexity": (1, 15, 40, 50)}, Preparation())
    comparison = compare(prepared, groups, trials)
    assert widths == [150]
    best = recommend(comparison)
    assert best.outcome.settings.perplexity > 1
    assert "shows all 3 real groups" in sweep_finding(comparison, best, ["perplexity"]).text


def test_settings_that_a_small_table_lowers_alike_are_drawn_once():
    prepared, groups = judged(blobs(12))
    trials = sweep_trials("tsne", TSNE, {"perplexity": (2, 15, 30)}, Preparation())
    used = [one.settings.perplexity for one in compare(prepared, groups, trials).outcomes]
    assert used == [2, 3]


def test_nothing_is_claimed_of_noise():
    prepared, groups = judged(np.random.default_rng(0).normal(size=(300, 8)))
    comparison = compare(prepared, groups, preparation_trials(prepared, "tsne", TSNE))
    findings = (
        methods_finding(comparison, NAMES),
        preparation_finding(comparison, NAMES),
        sweep_finding(comparison, recommend(comparison), ["perplexity"]),
    )
    assert {finding.tone for finding in findings} == {"nothing"}


def test_every_method_has_valid_usual_sweeps():
    sweeps = {
        method.name: {p.name: parse_values(p, usual_values(p)) for p in sweepable(method.name)}
        for method in all_methods()
    }
    assert sweeps["tsne"] == {"perplexity": (5, 15, 30, 50)}
    assert sweeps["umap"] == {"n_neighbors": (5, 15, 50), "min_dist": (0, 0.5)}
    for method in all_methods():
        assert sweep_trials(method.name, method.settings(), sweeps[method.name], Preparation())


def test_values_are_read_as_people_type_them_or_refused():
    neighbors, distance = sweepable("umap")
    assert parse_values(neighbors, " 50,5  15, 5,") == (5, 15, 50)
    assert parse_values(distance, "0,1; 0,5") == (0.1, 0.5)
    for text, cause in {"": "such as 5, 15, 50", "five": "whole number", "1": "from 2"}.items():
        with pytest.raises(dr.DimredError, match=cause):
            parse_values(neighbors, text)
    with pytest.raises(dr.DimredError, match="13 maps"):
        sweep_trials("tsne", TSNE, {"perplexity": range(2, 15)}, Preparation())


def test_a_chosen_method_that_is_not_used_is_named():
    study = dr.Study("sample:wine", map_method="pca", groups=3)
    swept = study.replace(vary="setting", sweep_method="svd", sweep="perplexity=5,10").compare
    assert swept.swept_method != "svd"
    assert [x.subject for x in swept.notes if x.code == "method-replaced"] == ["svd"]
    words = dr.Study(sparse.random_array((60, 30), density=0.3, rng=0).tocsr(), groups=2)
    compared = words.replace(map_method="svd", compare_methods="svd,efa").compare
    assert [x.subject for x in compared.notes if x.code == "method-left-out"] == ["efa"]

"""A drill, who some rows are, and what a picture's own figures describe."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import dimred_core as dr
from dimred_core.analyses.maps.figures import Look, named_map
from dimred_core.analyses.maps.who import who_are
from dimred_core.errors import DimredError
from dimred_core.figures.anonymous import anonymous_figure


def shops():
    """Three far groups of 80. The first is two of 40, which lie much closer."""
    values = np.random.default_rng(0).normal(size=(240, 6)) + 40 * np.eye(6)[:3].repeat(80, axis=0)
    values[:40, 1:3] += 8
    frame = pd.DataFrame(values, columns=list("abcdef"))
    return frame.assign(region=np.tile(["north", "south"], 120))


def test_a_drill_finds_groups_within_a_group_and_none_where_there_are_none():
    study = dr.Study(shops(), seeds=2)
    within = study.map.drill(range(80)).groups
    assert [one.verdict for one in within.judged.groups] == ["holds"] * 2
    assert {tuple(within.rows(n)["row"]) for n in (1, 2)} == {(*range(40),), (*range(40, 80),)}
    assert study.map.drill(range(80, 160)).groups.judged.supported_count == 0
    assert len(study.map.prepared.rows) == 240
    with pytest.raises(DimredError, match="Choose some rows"):
        study.map.drill([])


def test_the_shares_of_some_rows_are_weighted():
    frame = shops().assign(w=np.tile([3.0, 1.0], 120))
    study = dr.Study(frame, weight="w", label="region", seeds=1)
    who = who_are(study.groups, study.map.rows, np.arange(160, 239), None)
    assert [(one.entry["name"], one.here, one.overall) for one in who.shares] == [
        ("north", pytest.approx(120 / 159), 0.75),
        ("south", pytest.approx(39 / 159), 0.25),
    ]
    assert who.traits.index[0] == "c"


def test_the_stress_is_that_of_the_two_dimensions_that_are_drawn():
    distances = pdist(np.random.default_rng(0).normal(size=(12, 3)))
    names = [f"Car {letter}" for letter in "ABCDEFGHIJKL"]
    mapped = dr.Study(pd.DataFrame(squareform(distances), names, names)).map
    mapped = mapped.study.replace(mapped.study.recipe.choose(type(mapped.method_settings), k=3)).map
    drawn = pdist(mapped.result.points[:, :2])
    stress = np.linalg.norm(drawn - distances) / np.linalg.norm(distances)
    assert f"stress {stress:.3f}," in mapped.findings[0].text
    assert "In all 3 the stress is 0.000" in mapped.findings[0].detail


def test_a_panel_is_titled_by_the_perplexity_that_was_used():
    compare = dr.Study(shops()[:80], vary="setting", seeds=2).compare
    titles = [one.trial.title for one in compare.comparison.outcomes]
    assert titles == ["perplexity 5", "perplexity 15", "perplexity 26"]


def test_a_path_has_its_ends_marked_and_is_left_out_where_rows_may_not_be_named():
    walk = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 4)).cumsum(axis=0))
    walk = walk.add_prefix("x").assign(day=pd.date_range("2020-01-01", periods=90))
    mapped = dr.Study(walk[::-1], seeds=1).map
    chart = named_map(mapped.rows, mapped.result, "", Look(paths=mapped.paths(mapped.rows)))
    start, end = ((one.x, one.y) for one in chart.figure.layout.annotations)
    assert (start, end) == (tuple(mapped.rows.points[-1]), tuple(mapped.rows.points[0]))
    figure = json.loads(chart.figure.to_json())
    bare = anonymous_figure(figure, names_rows=False, names_categories=True, exact=False)
    assert [trace["mode"] for trace in bare["data"]] == ["markers"]
    assert bare["layout"]["annotations"] == []

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dimred_core as dr
from benchmarks.dependent_tables import NOTHING_SHARED, SHARED, with_target
from dimred_core.cli import main
from tests.support import customers

INDEPENDENT = {"group_column": "none", "time_column": "none"}


def made(name, seed=0):
    return (NOTHING_SHARED | SHARED)[name](np.random.default_rng(seed))


def codes(outcome):
    return [finding.code for finding in outcome.findings]


@pytest.mark.parametrize("name", NOTHING_SHARED)
def test_unrelated_series_and_units_share_no_component(name):
    study = dr.Study(made(name))
    assert codes(study.kind) in (["rows-in-time"], ["rows-of-units"])
    assert study.components.suggested_k == 0
    assert study.replace(**INDEPENDENT).components.suggested_k > 0


@pytest.mark.parametrize("name", SHARED)
def test_what_they_really_share_is_found(name):
    study = dr.Study(made(name))
    assert study.kind.dependence
    assert study.components.suggested_k in (1, 2)
    assert study.components.figures


@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from(["random walks", "a shared trend", "few patients"]))
def test_the_order_of_the_file_does_not_matter(seed, name):
    frame = made(name)
    one, other = dr.Study(frame), dr.Study(frame.sample(frac=1, random_state=seed))
    assert other.kind.summary() == one.kind.summary()
    assert other.components.suggested_k == one.components.suggested_k


@pytest.mark.parametrize("name", ["repeated visits", "slow series"])
def test_a_target_that_follows_nothing_is_not_predicted_unless_rows_are_taken_as_independent(name):
    frame = with_target(made(name), np.random.default_rng(1), is_real=False)
    study = dr.Study(frame, target="target", predictor="boosted")
    assert codes(study.prediction) == ["nothing-predicts"]
    assert "nothing-predicts" not in codes(study.replace(**INDEPENDENT).prediction)
    real = dr.Study(with_target(made(name), np.random.default_rng(1), True), target="target")
    assert "nothing-predicts" not in codes(real.prediction)


def independent_tables():
    rng, wine = np.random.default_rng(0), dr.load("sample:wine").frame
    days = pd.date_range("2020-01-01", periods=len(wine))
    yield "sorted by class", wine
    yield "dates in no order", wine.assign(joined=rng.permutation(days))
    yield "an identifier that repeats by accident", wine.assign(store_id=rng.integers(20, size=178))
    classes = rng.integers(10, size=300)
    blobs = pd.DataFrame(3 * rng.normal(size=(10, 5))[classes] + rng.normal(size=(300, 5)))
    yield "numbered classes", blobs.add_prefix("x").assign(class_id=classes)
    yield "named classes", blobs.add_prefix("x").assign(variety=[f"kind {x}" for x in classes])
    yield "telecom", "sample:telecom"


@pytest.mark.parametrize(
    ("name", "data"), dict(independent_tables()).items(), ids=list(dict(independent_tables()))
)
def test_independent_rows_are_left_alone(name, data):
    study = dr.Study(data)
    assert codes(study.kind) == ["independent-rows"]
    assert not study.kind.is_included


def test_a_unit_or_a_time_that_is_named_is_no_input():
    frame = made("repeated visits")
    frame = frame.assign(g=pd.factorize(frame.pop("patient_id"))[0] * 0.5)
    assert "g" in dr.Study(frame).prepared().columns
    study = dr.Study(frame, group_column="G")
    assert "g" not in study.prepared().columns
    assert study.kind.summary()["units"] == 40
    with pytest.raises(dr.DimredError, match="no column called 'h'"):
        dr.Study(frame, time_column="h").kind.summary()


def test_the_command_and_the_report_say_what_the_table_was_taken_to_be(tmp_path):
    made("random walks").to_csv(file := tmp_path / "walks.csv", index=False)
    for command in ("run", "review"):
        assert main([command, str(file), "--out", str(tmp_path / command)]) == 0
        result = json.loads((tmp_path / command / "result.json").read_text())
        assert result["kind"]["time_column"] == "date"
        assert any("daily series of 400 rows" in text for text in result["findings"][:2])
    assert "daily series" in (tmp_path / "review" / "report.html").read_text()


def test_many_categories_that_are_left_out_are_named_and_can_all_be_analysed():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(90, 3)), columns=list("xyz"))
    frame = frame.assign(**{name: rng.choice(["red", "blue"], 90) for name in "abcde"})
    study = dr.Study(frame.assign(email=[f"{x}@example.org" for x in np.arange(90) % 3]))
    assert (codes(study.kind), study.kind.unused_categories) == (
        ["categories-left-out"],
        [*"abcde"],
    )
    every = study.replace(categorical="all", target="e")
    assert every.prepared().preparer.inputs == (*"xyz", *"abcd")
    assert codes(every.kind) == ["independent-rows"]


@pytest.mark.parametrize("name", ["random walks", "few patients", "repeated visits"])
def test_units_and_eras_are_no_groups_unless_rows_are_taken_as_independent(name):
    study = dr.Study(made(name), seeds=2)
    assert not study.groups.judged.supported
    assert "judged-on-independent-rows" in {note.code for note in study.groups.notes}
    assert study.replace(**INDEPENDENT).groups.judged.supported


@pytest.mark.parametrize("name, count", [("states that recur", 3), ("two kinds of patient", 2)])
def test_states_and_kinds_of_unit_are_groups_and_every_row_gets_one(name, count):
    groups = dr.Study(made(name), seeds=2).groups
    assert len(groups.judged.supported) == count
    assert groups.membership["group"].notna().mean() > 0.95


def test_a_number_of_groups_that_independent_rows_cannot_fill_names_the_way_out():
    with pytest.raises(dr.DimredError, match=r"independent rows.*none"):
        assert dr.Study(made("few patients"), groups=6).groups.judged


def test_factor_models_say_how_they_take_the_rows():
    study = dr.Study(made("a trait of patients"))
    assert not (study.factors.is_included or study.labels.is_offered)
    for one, is_said in ((study, True), (study.replace(**INDEPENDENT), False)):
        model = one.cfa("f =~ x0 + x1 + x2 + x3")
        for analysis, code in ((one.factors, "dependence-ignored"), (model, "cluster-robust")):
            assert (code in {note.code for note in analysis.notes}) == is_said


def test_a_findings_action_takes_the_table_the_other_way():
    study = dr.Study(customers())
    action = study.kind.actions["rows-of-units"]
    other = study.replace(study.recipe.choose(action.settings, **action.changes))
    assert not other.kind.dependence and "rows-of-units" not in other.kind.actions

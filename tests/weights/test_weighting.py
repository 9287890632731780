import json
import subprocess
from dataclasses import astuple
from shutil import which

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.data.steps.column_arrays import moments, quantiles
from tests.weights.support import BFI, ITEMS, WHOLE, biased_survey, codes, counted_and_expanded

SURVEY = biased_survey()
MODEL = "C =~ C1 + C2 + C3 + C4 + C5; N =~ N1 + N2 + N3 + N4 + N5"


def test_weights_undo_a_biased_sample_and_every_part_says_how_it_counts_rows():
    study = dr.Study(SURVEY, target="q8")
    assert study.kind.findings[0].code == "weighted"
    assert study.kind.summary()["weight_kind"] == "survey"
    assert abs(study.factors.result.model.phi[0, 1]) < 0.08
    assert "weighted" in codes(study.components)
    assert "weights-not-used" in codes(dr.fit(SURVEY, "svd"))
    assert "weighted" not in codes(dr.fit(SURVEY, "svd"))
    off = study.replace(weight="none")
    assert off.kind.findings[0].code == "weights-off"
    assert "survey_weight" not in off.prepared().columns
    assert off.factors.result.model.phi[0, 1] > 0.3
    assert "survey_weight" in dr.fit(SURVEY, rules_off=["weights"]).columns


@pytest.mark.parametrize("use", [{"exclude": ["survey_weight"]}, {"label": "survey_weight"}])
def test_a_weight_that_is_given_another_use_weights_nothing(use):
    study = dr.Study(SURVEY, **use)
    assert study.prepared().weights is None
    assert study.cfa("f =~ q1 + q2 + q3 + q4").tested.settings.estimator == "ml"


_RNG = np.random.default_rng(0)
_UNEVEN = _RNG.lognormal(0, 0.6, 300)
_MEASURES = pd.DataFrame(_RNG.normal(size=(300, 4)), columns=list("abcd"))
_RATINGS = SURVEY.iloc[:300, :8]


@pytest.mark.parametrize(
    ("others", "name", "values", "is_weight"),
    [
        (_MEASURES, "Sampling Weight", 900 * _UNEVEN, True),
        (_MEASURES, "WTMEC2YR", 900 * _UNEVEN, True),
        (_MEASURES, "weight", _UNEVEN / _UNEVEN.mean(), True),
        (_RATINGS, "wt", 900 * _UNEVEN, True),
        (_MEASURES, "weight", 900 * _UNEVEN, False),
        (_MEASURES, "sample_weight", _RNG.normal(25, 2, 300), False),
        (_MEASURES, "birth_weight", _UNEVEN / _UNEVEN.mean(), False),
        (_MEASURES, "frequency", _RNG.poisson(4, 300) + 1, False),
        (_RATINGS, "frequency", _RNG.poisson(4, 300) + 1, False),
        (_RATINGS, "weight", _RNG.normal(75, 15, 300), False),
        (_RATINGS, "weight", _RNG.integers(1, 6, 300), False),
        (_RATINGS, "survey_weight", _RNG.integers(1, 6, 300), True),
    ],
)
def test_a_weight_is_told_from_a_measure(others, name, values, is_weight):
    prepared = dr.Study(others.assign(**{name: values})).prepared()
    assert (prepared.weights is not None) == is_weight == (name not in prepared.columns)


def test_a_weight_beside_categories_alone_is_recognised():
    answers = _RATINGS.map("xyzxyzxy".__getitem__)
    study = dr.Study(answers.assign(survey_weight=_UNEVEN))
    assert study.prepared().weights.column == "survey_weight"
    assert study.correspondence.is_usual


@pytest.mark.parametrize(("spread", "is_asked"), [(0.8, True), (0.2, False)])
def test_a_plain_weight_that_could_be_either_is_asked_about(spread, is_asked):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1_200, 3)), columns=list("abc"))
    study = dr.Study(frame.assign(weight=70 * rng.lognormal(0, spread, 1_200)))
    assert study.prepared().weights is None
    assert ("may-be-weight" in {x.code for x in study.kind.findings}) == is_asked


def test_of_several_weights_one_is_used_and_none_is_analysed():
    weights = dict.fromkeys(("dweight", "pspwght", "repwt1", "repwt2", "psu"), _UNEVEN)
    prepared = dr.Study(_MEASURES.assign(**weights)).prepared()
    assert (prepared.weights.column, prepared.columns) == ("pspwght", tuple("abcd"))


def test_a_line_for_each_pattern_of_answers_is_weighted_by_its_count():
    answers = (SURVEY.iloc[:, :5] > 3).astype(int)
    study = dr.Study(answers.value_counts().rename("Freq").reset_index())
    assert study.kind.summary()["effective_size"] == len(answers)
    assert_allclose(study.components.model.eigenvalues, dr.fit(answers).model.eigenvalues)


def test_whole_numbers_are_survey_weights_unless_named_or_stated_as_counts():
    frame = _MEASURES.assign(people=np.ceil(900 * _UNEVEN))
    assert dr.Study(frame, weight="people").prepared().weights.size < 300
    counted = dr.Study(frame, weight="people", weight_kind="frequency")
    assert counted.prepared().weights.size == frame["people"].sum()


@settings(max_examples=6)
@given(
    st.integers(0, 99),
    st.sampled_from(["standard", "robust", "none"]),
    st.sampled_from(["median", "mean"]),
    st.sampled_from([8, 200]),
)
def test_counts_give_the_components_of_the_rows_written_out(seed, scaling, missing, rows):
    counted, expanded = counted_and_expanded(BFI.loc[: rows - 1, ITEMS], seed)
    ours = dr.fit(counted, weight="freq", scaling=scaling, missing=missing).model
    wanted = dr.fit(expanded, scaling=scaling, missing=missing).model
    assert_allclose(ours.loadings, wanted.loadings, atol=1e-9)
    assert_allclose(ours.eigenvalues[:5], wanted.eigenvalues[:5])


@pytest.mark.parametrize("correlation", ["pearson", "spearman", "polychoric"])
def test_counts_give_the_factors_of_the_rows_written_out(correlation):
    counted, expanded = counted_and_expanded(BFI[ITEMS])
    ours = dr.fit(counted, "efa", weight="freq", correlation=correlation).model
    wanted = dr.fit(expanded, "efa", correlation=correlation).model
    assert_allclose(ours.loadings, wanted.loadings, atol=1e-4)
    assert ours.fit.chisq == pytest.approx(wanted.fit.chisq, 1e-4)
    assert_allclose(ours.screening.parallel.threshold, wanted.screening.parallel.threshold, 1e-4)


@pytest.mark.parametrize(
    "choice",
    [{}, {"estimator": "mlr"}, {"estimator": "mlr", "missing": "fiml"}, {"estimator": "wlsmv"}],
)
def test_counts_give_the_model_of_the_rows_written_out(choice):
    counted, expanded = counted_and_expanded(BFI[ITEMS])
    ours = dr.Study(counted, weight="freq").cfa(MODEL, **choice).tested
    wanted = dr.Study(expanded).cfa(MODEL, **choice).tested
    assert ours.rows == wanted.rows
    assert_allclose(*(np.array(astuple(one.fit), float) for one in (ours, wanted)), rtol=1e-4)
    assert_allclose(ours.parameters["se"], wanted.parameters["se"], atol=1e-5)


def test_counts_are_resampled_as_the_rows_written_out():
    counted, expanded = counted_and_expanded(WHOLE[ITEMS])
    ours, wanted = dr.Study(counted, weight="freq").components, dr.Study(expanded).components
    assert_allclose(ours.intervals.low, wanted.intervals.low, atol=1e-9)
    assert ours.criteria.criteria == wanted.criteria.criteria
    assert_allclose(ours.lost.by_column, wanted.lost.by_column)


@settings(max_examples=5)
@given(st.sampled_from([1e-200, 1e-3, 7.0, 1e9, 1e200]))
def test_the_unit_of_survey_weights_changes_nothing(unit):
    plain, scaled = (dr.fit(WHOLE.assign(w=WHOLE["w"] * x), "efa", weight="w") for x in (1, unit))
    assert_allclose(scaled.points, plain.points, atol=1e-5)
    assert scaled.model.fit.chisq == pytest.approx(plain.model.fit.chisq)


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(1, 4)), min_size=2, max_size=9))
def test_counted_statistics_are_numpys_of_the_values_written_out(pairs):
    values, counts = np.array(pairs).T
    column, cases = np.r_[values, np.nan][None], np.r_[counts, 3.0]
    written, shares = values.repeat(counts), [0, 0.1, 0.5, 0.75, 1]
    assert_allclose(quantiles(column, shares, cases)[:, 0], np.quantile(written, shares), atol=1e-9)
    wanted = written.mean(), written.std(ddof=1)
    assert_allclose(np.ravel(moments(column, cases)), wanted, atol=1e-9)


def test_uneven_weights_make_no_components_or_factors_of_noise():
    found = []
    for rng in map(np.random.default_rng, range(15)):
        frame = pd.DataFrame(rng.normal(size=(400, 10))).assign(w=rng.lognormal(0, 1, 400))
        study = dr.Study(frame, weight="w")
        found += [study.components.suggested_k, study.factors.screening.suggested_k]
    assert np.count_nonzero(found) <= 2
    assert dr.Study(SURVEY).components.suggested_k == 2


def test_intervals_widen_as_the_weights_lower_the_effective_size():
    frame = biased_survey(1_000).iloc[:, :4].assign(w=np.where(np.arange(1_000) % 10, 1.0, 20.0))
    widths = []
    for study in (dr.Study(frame, weight="w"), dr.Study(frame, exclude=["w"])):
        intervals = study.components.intervals
        widths.append((intervals.high - intervals.low)[:, 0].mean())
    effective = frame["w"].sum() ** 2 / (frame["w"] ** 2).sum()
    assert widths[0] / widths[1] == pytest.approx(np.sqrt(1_000 / effective), rel=0.25)


def test_rows_without_a_weight_are_counted_and_left_out():
    weights = SURVEY["survey_weight"].copy()
    weights[:3], weights[3:5] = np.nan, 0
    result = dr.fit(frame := SURVEY.assign(survey_weight=weights))
    assert dr.Study(frame).prepared().set_aside == {"with no weight": 3, "with a weight of 0": 2}
    assert_allclose(result.points, dr.fit(SURVEY[5:]).points)
    assert len(result.transform(frame.drop(columns="survey_weight"))) == len(frame)


@pytest.mark.parametrize(
    ("values", "choices", "message"),
    [
        (np.r_[-9, _UNEVEN[1:]], {}, "cannot be negative, and w is in 1 row. If -9 means missing"),
        (np.zeros(300), {}, "No row has a weight above 0"),
        (["heavy", "light"] * 150, {}, "holds text, such as 'heavy'"),
        (_UNEVEN, {"weight_kind": "frequency"}, "whole numbers"),
        (np.r_[1e9, _UNEVEN[1:]], {}, "One row has nearly all of the weight"),
    ],
)
def test_what_is_no_weight_is_refused_with_its_cause(values, choices, message):
    with pytest.raises(dr.DimredError, match=message):
        dr.fit(_MEASURES.assign(w=values), weight="w", **choices)


def test_the_command_weights_in_memory_and_in_chunks_alike(tmp_path, capsys):
    SURVEY.to_csv(path := tmp_path / "survey.csv", index=False)
    found = []
    for flags in ([], ["--chunked"]):
        main(["run", str(path), "--out", str(out := tmp_path / f"out{len(flags)}"), *flags])
        found.append(json.loads((out / "result.json").read_text()))
        assert "Weighted by survey_weight" in "".join(capsys.readouterr())
    assert_allclose(found[1]["eigenvalues"], found[0]["eigenvalues"])
    assert_allclose(found[0]["eigenvalues"], dr.fit(SURVEY).model.eigenvalues)


@pytest.mark.skipif(not which("Rscript"), reason="needs R")
def test_the_script_gives_lavaan_the_weights_and_the_units(tmp_path):
    tested = dr.Study(BFI, weight="w", group_column="site").cfa(MODEL)
    for name, table in tested.lavaan_data.items():
        table.to_csv(tmp_path / name, index=False)
    script = f'{tested.lavaan_script}\ncat("", fitMeasures(fit, "chisq.scaled"))'
    run = subprocess.run(
        ["Rscript", "-"], input=script, text=True, capture_output=True, cwd=tmp_path
    )
    if "no package called" in run.stderr:
        pytest.skip("needs lavaan")
    assert float(run.stdout.split()[-1]) == pytest.approx(tested.tested.fit.chisq, 1e-4)

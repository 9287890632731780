import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.analyses.components import figures, findings, tables
from dimred_core.analyses.components.across import across_groups
from dimred_core.analyses.components.bootstrap import loading_intervals
from dimred_core.analyses.components.how_many import advise, how_many
from dimred_core.analyses.components.meaning import meaning_of
from dimred_core.analyses.components.reconstruction import reconstruction
from dimred_core.data.preparation import Preparation
from dimred_core.methods.fitting import fit_method, prepare_for
from dimred_core.methods.pca import PcaSettings


def test_the_scree_plot_marks_the_counts_that_reach_each_share():
    figure = figures.scree_chart(
        advise(prepare_for("pca", dr.load("sample:wine"), Preparation()))
    ).figure
    assert [shape.y0 for shape in figure.layout.shapes] == [0.8, 0.9, 0.95]
    assert figure.layout.annotations[0].text == "80% takes 5<br>90% takes 8<br>95% takes 10"
    bars, chance = figure.data[:2]
    assert (bars.y > chance.y).tolist() == [True] * 3 + [False] * 10


@pytest.mark.parametrize(
    ("rows", "columns", "k", "rotation"),
    [(40, 1, 1, "none"), (40, 5, 5, "none"), (40, 90, 11, "none"), (60, 6, 2, "oblimin")],
)
def test_every_view_of_an_odd_table_is_finite_and_keeps_text_as_text(rows, columns, k, rotation):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    values[:, -1] = values[:, 0]
    frame = pd.DataFrame(values).add_prefix("<i>").assign(**{"<i>g": ["<i>a", "b"] * (rows // 2)})
    prepared = prepare_for("pca", dr.load(frame), Preparation())
    result, evidence = fit_method(prepared, "pca", PcaSettings(k, rotation)), how_many(prepared)
    model, advice = result.model, evidence.advice
    meaning, lost = meaning_of(model, result.columns, ["<i>name"]), reconstruction(prepared, model)
    across, intervals = across_groups(prepared, model, "<i>g"), loading_intervals(prepared, model)
    charts = [
        figures.scree_chart(advice, k),
        figures.criteria_chart(evidence),
        figures.score_chart(prepared, result.points, meaning, (0, 1)[:k]),
        figures.top_columns_chart(meaning, intervals),
        figures.across_chart(across, meaning.names),
        figures.kept_by_column_chart(lost),
        figures.row_error_chart(lost),
    ]
    if k > 1:
        charts += [figures.biplot_chart(result.points, meaning), figures.circle_chart(meaning)]
    for chart in charts:
        assert "<i>" not in str(chart.figure.to_plotly_json())
    for table in (
        tables.row_table(prepared, model, meaning.names),
        tables.interval_table(meaning, intervals),
        lost.by_column,
        meaning.contributions,
    ):
        assert np.isfinite(table.select_dtypes("number")).all(axis=None)
    said = [
        findings.how_many_finding(advice),
        *findings.picture_cautions(advice),
        *findings.meaning_findings(meaning, advice),
        findings.intervals_finding(intervals, meaning.names, advice),
        findings.across_finding(across, meaning.names, advice),
        findings.reconstruction_finding(lost, advice),
    ]
    assert not any("nan" in finding.text + finding.detail for finding in said)

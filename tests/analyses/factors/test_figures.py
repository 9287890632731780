import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.analyses.factors.figures import MOST_ITEMS, loadings_chart
from dimred_core.analyses.factors.path_diagram import path_diagram
from tests.analyses.confirmation.support import scales
from tests.support import REFERENCE_DATA


def test_the_loadings_chart_prints_what_passes_the_cutoff_under_the_users_names():
    result = dr.fit("sample:survey", "efa")
    figure = loadings_chart(result, ["<b>Trust</b>", "", ""], cutoff=0.7).figure
    assert len(figure.data[1].text) == np.sum(np.abs(result.model.loadings) >= 0.7)
    assert figure.layout.yaxis.ticktext == ("&lt;b&gt;Trust&lt;/b&gt;", "Factor 2", "Factor 3")
    narrow = loadings_chart(result, narrow=True).figure
    np.testing.assert_array_equal(narrow.data[0].z, figure.data[0].z.T)


def test_a_crowded_diagram_keeps_the_strongest_items_of_every_factor():
    strengths = np.linspace(0.9, 0.4, 100)[:, None]
    loadings = pd.DataFrame(np.kron(np.eye(2), np.ones((50, 1))) * strengths, columns=["f", "g"])
    chart = path_diagram(loadings.rename(index=str), pd.DataFrame(np.eye(2)))
    half = MOST_ITEMS // 2
    items = [word.text for word in chart.figure.layout.annotations if word.text.isdigit()]
    assert items == list(map(str, [*range(half), *range(50, 50 + half)]))
    assert f"{MOST_ITEMS} of 100" in chart.caption


def test_long_headers_get_labels_that_differ():
    frame = dr.load("sample:survey").frame.filter(regex=r"\d$")
    stem = "How far do you agree with these statements? [{} statement, number {}]"
    result = dr.fit(frame.rename(columns=lambda name: stem.format(name[:-1], name[-1])), "efa")
    labels = loadings_chart(result).figure.layout.xaxis.ticktext
    assert sorted(labels) == sorted(f"{name[:-1]} {name[-1]}" for name in frame)


@pytest.mark.parametrize(
    ("structure", "numbers"), [("second_order", 15 + 3), ("bifactor", 15 + 15)]
)
def test_every_path_of_a_general_factor_is_drawn_with_its_loading(structure, numbers):
    model = scales("ACE")
    test = dr.Study(REFERENCE_DATA / "bfi.csv").cfa(model, structure=structure)
    words = [word.text for word in test.path_diagram().figure.layout.annotations]
    assert "General" in words and sum("." in word for word in words) == numbers

import numpy as np
import pandas as pd

import dimred_core as dr
from dimred_core.analyses.factors.figures import MOST_ITEMS, loadings_chart, path_diagram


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
    assert chart.figure.data[-2].text == tuple(map(str, [*range(half), *range(50, 50 + half)]))
    assert f"{MOST_ITEMS} of 100" in chart.caption

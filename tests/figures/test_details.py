import numpy as np
import pandas as pd
import pytest

from dimred_core.figures.details import detail_chart
from dimred_core.methods.base import Detail


@pytest.mark.parametrize("kind", ["bar", "table"])
def test_users_text_stays_text(kind):
    frame = pd.DataFrame({"<i>name": ["<b>a", "<b>a"], "<u>size": [1.0, 2.0]})
    drawn = str(detail_chart(Detail("Title", "Caption", kind, frame)).figure.to_dict())
    assert drawn.count("&lt;b&gt;a") == 2
    assert not any(tag in drawn for tag in ("<i>", "<b>a", "<u>"))


def test_a_scatter_draws_each_series_its_cutoffs_and_its_rows():
    frame = pd.DataFrame({"x": [1, 2, 3], "low": [1, np.nan, 1], "high": [np.nan, 9, np.nan]})
    frame.index = [10, 20, 30]
    figure = detail_chart(Detail("", "", "scatter", frame, (2.5,), (4,), names_rows=True)).figure
    assert [(list(t.x), list(t.customdata), t.meta) for t in figure.data] == [
        ([1, 3], [10, 30], "rows"),
        ([2], [20], "rows"),
    ]
    assert (figure.layout.shapes[0].x0, figure.layout.shapes[1].y0) == (2.5, 4)

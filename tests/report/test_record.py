import numpy as np
import pandas as pd
import plotly.graph_objects as go

import dimred_core as dr
from dimred_core.figures.style import Chart
from dimred_core.project.project import WriteUp
from dimred_core.report.document import Report
from dimred_core.report.pins import new_pin


def test_the_record_gives_the_period_from_years_as_well_as_dates():
    frame = dr.load("sample:wine").frame.head(90)
    for name, cells, period in (
        ("year", np.resize([2009, 2007], 90), "2007 to 2009"),
        ("day", pd.date_range("2024-01-01", periods=90), "2024-01-01 to 2024-03-30"),
    ):
        html = Report(dr.Study(frame.assign(**{name: cells})).review, WriteUp()).html()
        assert f"{period} ({name})" in html


def test_a_pin_names_the_scaling_that_was_used():
    study = dr.Study("sample:wine")
    assert "standard scaling" in new_pin(Chart("A", "", go.Figure()), "{}", study).made_with

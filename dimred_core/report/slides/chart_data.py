"""The workbook behind each chart, in the layout that python-pptx refers to.

The library's own writer would store a name that begins with = as a formula.
"""

from typing import Any

import pandas as pd
from pptx.chart.data import CategoryChartData, XyChartData

from dimred_core.report.exports import workbook_bytes


class BarData(CategoryChartData):
    @property
    def xlsx_blob(self) -> bytes:
        columns = [[one.label for one in self.categories], *(one.values for one in self)]
        return _workbook([["", *(one.name for one in self)], *zip(*columns, strict=True)])


class PointData(XyChartData):
    @property
    def xlsx_blob(self) -> bytes:
        lines: list[Any] = []
        for one in self:
            lines += [("", one.name), *zip(one.x_values, one.y_values, strict=True), (None, None)]
        return _workbook(lines)


def _workbook(lines: list[Any]) -> bytes:
    return workbook_bytes({"Sheet1": pd.DataFrame(lines[1:], columns=lines[0], dtype=object)})

"""Tables of statistics, rounded for reading and downloaded in full."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dimred_core.analyses.confirmation.analysis import ModelTest
from dimred_core.analyses.confirmation.lavaan import SCRIPT
from dimred_core.analyses.factors.paper import Paper
from dimred_core.data.short_names import short_names
from dimred_core.report.exports import csv_bytes, workbook_bytes
from pages._ui import show

_ROW_PIXELS, _MOST_ROWS_SHOWN = 28, 40
_MOST_STYLED_CELLS = 20_000
_PLACES = dict.fromkeys(("df", "Δdf"), 0) | dict.fromkeys(("Chi-square", "Δχ²", "AIC", "BIC"), 1)


def table(
    frame: pd.DataFrame, name: str, title: str = "", hidden_below: Mapping[str, float] | None = None
) -> None:
    if title:
        st.markdown(f"**{title}**")
    frame, styled = frame.reset_index(drop=frame.index.name is None), None
    if frame.size <= _MOST_STYLED_CELLS:
        formats: dict[Any, Any] = {
            column: partial(_text, _PLACES.get(column, 3), (hidden_below or {}).get(column, 0))
            for column in frame.select_dtypes("float")
        }
        for column in {"Item", "With"} & set(frame.select_dtypes("str")):
            formats[column] = dict(zip(frame[column], short_names(frame[column]), strict=True)).get
        styled = frame.style.format(formats | ({"p": _p_text} if "p" in formats else {}))
    height = _ROW_PIXELS * min(len(frame), _MOST_ROWS_SHOWN) + 37
    show.table(frame, name, styled=styled, row_height=_ROW_PIXELS, height=height, placeholder="")


def workbook(sheets: Mapping[str, pd.DataFrame], name: str) -> None:
    show.file("Download every table for Excel", lambda: workbook_bytes(sheets), f"{name}.xlsx")


def paper(written: Paper, sheets: Mapping[str, pd.DataFrame], name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show.file("Download for Word", written.docx, f"{name}.docx", primary=True)
        workbook(sheets, name)
        show.caption("Or select what follows, and paste it.")
    st.html(f"<div style='overflow-x:auto;font-size:.9rem'>{written.html()}</div>")


def confirmatory_paper(test: ModelTest) -> None:
    paper(test.paper, test.tables, "confirmatory")


def lavaan_lines(test: ModelTest) -> None:
    script = test.lavaan_script
    with st.container(horizontal=True, vertical_alignment="center"):
        show.file(SCRIPT, lambda: script, SCRIPT)
        for name, frame in test.lavaan_data.items():
            show.file(name, partial(csv_bytes, frame), name)
        show.caption("Run the script in the folder that holds these. They have each row's answers.")
    st.code(script, "r", wrap_lines=True, height=min(420, 40 + 22 * script.count("\n")))


def _text(places: int, least: float, value: float) -> str:
    return f"{value:z,.{places}f}" if abs(value) >= least else ""


def _p_text(value: float) -> str:
    return "<0.001" if value < 0.001 else _text(3, 0, value)

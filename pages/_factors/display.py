"""Tables of statistics, rounded for reading and downloaded in full."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st

from dimred_core.report.exports import workbook_bytes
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
        formats = {
            column: partial(_text, _PLACES.get(column, 3), (hidden_below or {}).get(column, 0))
            for column in frame.select_dtypes("float")
        }
        styled = frame.style.format(formats | ({"p": _p_text} if "p" in formats else {}))
    height = _ROW_PIXELS * min(len(frame), _MOST_ROWS_SHOWN) + 37
    show.table(frame, name, styled=styled, row_height=_ROW_PIXELS, height=height, placeholder="")


def workbook(sheets: Mapping[str, pd.DataFrame], name: str) -> None:
    show.file("Download every table for Excel", lambda: workbook_bytes(sheets), f"{name}.xlsx")


def _text(places: int, least: float, value: float) -> str:
    return f"{value:z,.{places}f}" if abs(value) >= least else ""


def _p_text(value: float) -> str:
    return "<0.001" if value < 0.001 else _text(3, 0, value)

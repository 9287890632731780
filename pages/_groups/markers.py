"""The groups in their words or genes, and their most typical texts."""

import html
from pathlib import Path

import streamlit as st

from dimred_core.analyses.groups.analysis import Grouping
from dimred_core.analyses.groups.wording import TYPICAL
from pages._ui import show

_LONGEST_UNFOLDED = 260  # letters


def table(groups: Grouping) -> None:
    if (lines := groups.markers) is None:
        return
    widths = {"No.": 40, lines.columns[2]: 310, TYPICAL: 660}
    config = {name: st.column_config.Column(width=pixels) for name, pixels in widths.items()}
    shown, width = [x for x in widths if x in lines], "stretch" if TYPICAL in lines else "content"
    show.table(lines, "markers", column_order=shown, column_config=config, width=width)


def typical(groups: Grouping, number: int) -> None:
    st.html(Path(__file__).with_name("quotes.css"))
    texts = groups.typical_texts(number)
    quotes = "".join(
        f"<li>{_whole(text)} <small>Row {row}</small></li>" for row, text in texts.items()
    )
    st.html(
        f'<div class="dimred-quotes"><strong>Its most typical texts</strong><ul>{quotes}</ul></div>'
    )


def _whole(text: str) -> str:
    if len(text) <= _LONGEST_UNFOLDED:
        return html.escape(text)
    start = text[:_LONGEST_UNFOLDED].rpartition(" ")[0] or text[:_LONGEST_UNFOLDED]
    rest = html.escape(text[len(start) :])
    return f"{html.escape(start)}<details><summary>more</summary>{rest}</details>"

"""The report as its reader will meet it: the first page, then the evidence."""

import streamlit as st

from dimred_core.analyses.base import Section
from dimred_core.report.document import Report
from dimred_core.report.html import cards_html
from pages._ui import show, state
from pages._ui.text import markdown_safe


def preview(report: Report) -> None:
    front = {section.key: section for section in report.front}
    for at, section in enumerate(front.values()):
        if at or (section.cards and report.review.headline):
            show.finding(section.finding, lead=False)
        if section.picture:
            show.chart(section.picture(), f"report-front-{at}", can_pin=False)
        _cards(section)
    st.subheader("The evidence", anchor=False)
    for section in report.sections:
        title, is_open = markdown_safe(section.title), True
        if state.presenting():
            place = st.container()
            place.markdown(f"#### {title}")
        else:  # A browser can hold only a few large charts at a time.
            place = st.expander(title, key=f"fold-{section.key}", on_change="rerun")
            is_open = bool(place.open)
        with place:
            show.finding(section.finding, lead=False)
            if is_open and section.chart:
                show.chart(section.chart(), f"report-{section.key}", can_pin=False)
            if section.key not in front:
                _cards(section)
    st.subheader("What this cannot establish", anchor=False)
    show.bullets(report.limits)


def _cards(section: Section) -> None:
    if section.cards:
        st.html(cards_html(section.cards))

"""The analyst's own part in the report: title, notes, order and what is left out."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dimred_core.analyses.totals.analysis import TotalChoices
from dimred_core.analyses.totals.sums import summable_columns
from dimred_core.project.project import WriteUp
from dimred_core.report.document import MOST_RAW_ROWS, Report
from dimred_core.study import Study
from pages._ui import controls, show, state
from pages._ui.text import markdown_safe


def _write(**changes: Any) -> None:
    state.edit_write_up(lambda now: replace(now, **changes))


def title_and_notes() -> None:
    fields: dict[str, tuple[Any, str, str]] = {
        "title": (st.text_input, "Title", "Heads the report and the slides."),
        "notes": (st.text_area, "Notes", "Your own words, set under the findings."),
        "identifiers": (
            st.toggle,
            "Include identifiers",
            "Pointing at a row in a chart then names it. Off, the report carries none.",
        ),
        "raw_rows": (
            st.toggle,
            "Include raw rows",
            f"Lists the first {MOST_RAW_ROWS:,} rows at the end, quotes suspect cells, and draws "
            "points and colours exactly.",
        ),
    }
    for name, (widget, label, help_text) in fields.items():
        value = getattr(state.project().write_up, name)
        save = partial(lambda field, chosen: _write(**{field: chosen}), name)
        controls.bound(widget, label, f"report-{name}", value, save, help=help_text)


def amount(study: Study) -> None:
    if not study.groups.obstacle:
        columns = {"amount": summable_columns(study.prepared())}
        controls.form(TotalChoices, options=columns)


def sections(report: Report) -> None:
    listed, write_up = report.all_sections, report.write_up
    keys = [section.key for section in listed]

    def keep(key: str, is_kept: bool) -> None:
        def change(now: WriteUp) -> WriteUp:
            others = tuple(k for k in now.dropped if k != key)
            return replace(now, dropped=others + (key,) * (not is_kept))

        state.edit_write_up(change)

    def swap(at: int, other: int) -> None:
        order = keys.copy()
        order[at], order[other] = order[other], order[at]
        _write(order=tuple(order))

    def unpin(key: str) -> None:
        state.edit_write_up(
            lambda now: replace(now, pins=tuple(x for x in now.pins if x.key != key))
        )

    with st.container(gap=None, width=640):
        for at, section in enumerate(listed):
            key = section.key
            with st.container(horizontal=True, vertical_alignment="center", key=f"section-{key}"):
                label, is_kept = markdown_safe(section.title), key not in write_up.dropped
                controls.bound(
                    st.checkbox, label, f"keep-{key}", is_kept, partial(keep, key), width="stretch"
                )
                if any(pin.key == key for pin in write_up.pins):
                    st.button(
                        "Unpin", f"unpin-{key}", on_click=partial(unpin, key), type="tertiary"
                    )
                for word, other in (("Up", at - 1), ("Down", at + 1)):
                    st.button(
                        word,
                        f"{word}-{key}",
                        on_click=partial(swap, at, other),
                        disabled=not 0 <= other < len(keys),
                        type="tertiary",
                        icon=f":material/arrow_{word.lower()}ward:",
                    )
    show.caption("To add any chart, press Pin above it, on any page.")

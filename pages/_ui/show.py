"""Put findings, notes, charts and tables on a page, with users' text kept as text."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd
import streamlit as st

from dimred_core.analyses.base import Analysis, row_count
from dimred_core.data.prepare import Prepared
from dimred_core.figures.style import Chart
from dimred_core.notes import Finding, Note, counted
from dimred_core.project.project import WriteUp
from dimred_core.report.exports import csv_bytes, names_its_lines
from dimred_core.report.pins import new_pin
from dimred_core.study import Study
from pages._ui import plot, state
from pages._ui.text import markdown_safe

_MOST_ROWS_LISTED, _MOST_COLUMNS_LISTED = 1_000, 80


def heading(question: str, prepared: Prepared | None = None, used: int | None = None) -> None:
    """The page's question, and the rows that its answer rests on."""
    count = html.escape(row_count(prepared, used)) if prepared else ""
    st.html(f'<div class="dimred-heading"><h1>{html.escape(question)}</h1><p>{count}</p></div>')


def finding(result: Finding, *, lead: bool = True) -> None:
    """A page has one leading finding; others are set smaller."""
    detail = f"<p>{html.escape(result.detail)}</p>" if result.detail else ""
    st.html(
        f'<div class="dimred-finding {html.escape(result.tone)}{" lead" if lead else ""}">'
        f"<strong>{html.escape(result.text)}</strong>{detail}</div>"
    )


def summary(sentences: Sequence[str]) -> None:
    lines = "".join(f"<li><strong>{html.escape(sentence)}</strong></li>" for sentence in sentences)
    st.html(f'<div class="dimred-finding summary"><ol>{lines}</ol></div>')


def caption(text: str) -> None:
    st.html(f'<p class="dimred-caption">{html.escape(text)}</p>')


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {markdown_safe(line)}" for line in lines))


def notes(items: Iterable[Note]) -> None:
    """Warnings in the open, and the decisions made for the user folded away."""
    items = list(dict.fromkeys(items))
    for note in items:
        if note.level == "warning":
            st.warning(markdown_safe(note.text), icon=":material/warning:")
    decisions = [note for note in items if note.level == "info"]
    if decisions and not state.presenting():
        with st.expander(f"{counted(len(decisions), 'note')} on how this was made"):
            bullets(note.text for note in decisions)


def chart(
    drawn: Chart,
    key: str,
    *,
    on_lasso: plot.LassoHandler | None = None,
    on_tap: plot.TapHandler | None = None,
    can_pin: bool = True,
    fills: bool = False,
    key_beside: bool = False,
) -> None:
    """A chart with its title, caption, pin and image downloads.

    `key` is unique in the app. Keys that differ only after a colon take turns in one plot. One
    that `fills` is as tall as the window allows. With `key_beside` the page has its own key to the
    colours, and the figure's is only for pins and downloads.
    """
    figure = drawn.json
    is_pinned = any(pin.figure == figure for pin in state.project().write_up.pins)
    study = state.charted_study()

    def toggled(write_up: WriteUp) -> WriteUp:
        new = new_pin(drawn, figure, study)
        others = tuple(pin for pin in write_up.pins if pin.figure != figure)
        return replace(write_up, pins=others if is_pinned else (*others, new))

    plot.draw(
        drawn,
        key,
        pinned=is_pinned if can_pin else None,
        on_pin=lambda: state.edit_write_up(toggled),
        on_lasso=on_lasso,
        on_tap=on_tap,
        fills=fills,
        key_beside=key_beside,
    )


def table(frame: pd.DataFrame, name: str, *, styled: Any = None, **options: Any) -> Any:
    """A sortable table (`styled`, if given, is shown) and its download as `name`.csv."""
    options.setdefault("hide_index", not names_its_lines(frame))
    options["column_config"] = date_formats(frame) | options.get("column_config", {})
    event = st.dataframe(frame if styled is None else styled, alt=name, **options)
    download(frame, name, index=not options["hide_index"])
    return event


def rows(frame: pd.DataFrame, name: str) -> None:
    """The first of some rows, and a download of all of them."""
    first = frame.iloc[:_MOST_ROWS_LISTED, :_MOST_COLUMNS_LISTED]
    st.dataframe(first, hide_index=True, alt=name, column_config=date_formats(first))
    download(frame, name, f"Download {counted(len(frame), 'row')}")


def date_formats(frame: pd.DataFrame) -> dict[Any, Any]:
    """A column configuration that shows whole days without a time."""
    days = frame.select_dtypes("datetime").dropna(how="all").items()
    is_day = {name: (cells.dropna() == cells.dropna().dt.normalize()).all() for name, cells in days}
    return {
        name: st.column_config.DateColumn(format="YYYY-MM-DD") for name in is_day if is_day[name]
    }


def download(
    frame: pd.DataFrame | Callable[[], pd.DataFrame],
    name: str,
    label: str = "Download CSV",
    *,
    index: bool = False,
) -> None:
    """A CSV download that is built only when clicked. A callable may not use `state`."""
    if not state.presenting():
        st.download_button(
            label,
            lambda: csv_bytes(frame() if callable(frame) else frame, index=index),
            f"{name}.csv",
            "text/csv",
            key=f"download-{name}",
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
        )


def file(label: str, content: Callable[[], str | bytes], name: str, primary: bool = False) -> None:
    """A button that builds a file when it is clicked. `content` may not use `state`."""
    kind: Any = "primary" if primary else "secondary"
    st.download_button(
        label,
        content,
        name,
        key=f"download-{name}",
        on_click="ignore",
        icon=":material/download:",
        type=kind,
    )


def reproduction(subject: Analysis | Study) -> None:
    """The command, and the Python lines, that give it again."""
    for lines, language in zip(subject.reproduce(), ("bash", "python"), strict=True):
        st.code(lines, language, wrap_lines=True)


def tabs(key: str, labels: Sequence[str]) -> str | None:
    """Tabs for detail. Returns the open one, whose body the page then draws below.

    None while presenting, when detail is hidden. The choice survives a page switch.
    """
    if state.presenting():
        return None
    remembered, widget = state.scratch().setdefault("tabs", {}), f"tabs-{key}"
    if st.session_state.get(widget) not in labels:
        st.session_state[widget] = remembered[key] if remembered.get(key) in labels else labels[0]
    st.tabs(list(labels), key=widget, on_change="rerun")
    remembered[key] = st.session_state[widget]
    return remembered[key]


def link(page: str, label: str) -> None:
    st.page_link(
        _script_of(page),
        label=markdown_safe(label),
        icon=":material/arrow_forward:",
        icon_position="right",
    )


def link_with_view(page: str, label: str, view: Mapping[str, str]) -> None:
    """As `link`, to a page that is to open with some choices of view."""
    arrow: dict[str, Any] = {"icon": ":material/arrow_forward:", "icon_position": "right"}
    if st.button(label, on_click=state.look_at, args=(view,), type="tertiary", **arrow):
        switch_to(page)


def switch_to(page: str) -> None:
    st.switch_page(_script_of(page))


def _script_of(page: str) -> str:
    return f"pages/{next(Path(__file__).parents[1].glob(f'[0-9]*_{page}.py')).name}"


def next_step(page: str, label: str) -> None:
    with st.container(key="next-step"):
        link(page, f"Next: {label}")


def next_view(label: str, view: Mapping[str, str]) -> None:
    """As `next_step`, for a step that is a choice on the same page."""
    st.container(key="next-step").button(
        f"Next: {label}",
        on_click=state.look_at,
        args=(view,),
        type="tertiary",
        icon=":material/arrow_forward:",
        icon_position="right",
    )


def not_applicable(text: str, page: str, label: str) -> NoReturn:
    """Say why this page has nothing to show, point elsewhere, and end the page."""
    st.info(markdown_safe(text), icon=":material/info:")
    link(page, label)
    st.stop()

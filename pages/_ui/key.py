"""The key to a map's colours, in which an entry can be selected or hidden."""

import html
from collections.abc import Sequence
from typing import Any

from dimred_core.data.prepare import Prepared
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.label_layout import GroupMark
from dimred_core.figures.style import SYMBOLS
from pages._ui import clickable, selection, state

_GLYPHS = dict(zip(SYMBOLS, "●■◆▲✚✖▼", strict=True))


def hidden(coloring: Coloring | None) -> frozenset[str]:
    """The names of the entries that the user has hidden."""
    column, names = state.scratch().get("hidden", ("", frozenset()))
    return names if coloring and coloring.name == column else frozenset()


def show_all() -> None:
    state.scratch().pop("hidden", None)


def swatch(trace: dict[str, Any]) -> str:
    color, glyph = trace["marker"]["color"], _GLYPHS[trace["marker"].get("symbol", SYMBOLS[0])]
    return f'<span class="swatch" style="color:{color}" aria-hidden="true">{glyph}\ufe0e</span>'


def draw(
    prepared: Prepared,
    coloring: Coloring | None,
    name: str,
    *,
    marks: Sequence[GroupMark] = (),
    in_a_line: bool = False,
) -> None:
    """A list, or a line that wraps. `marks` are given if the colours are those of the groups."""
    if coloring is None or not coloring.key:
        return
    entries, gone = coloring.key, hidden(coloring)

    def act(action: str) -> None:
        verb, at = action.split()
        rows, trace = entries[int(at)]
        if verb == "hide":
            state.scratch()["hidden"] = (coloring.name, gone ^ {trace["name"]})
        else:
            state.scratch()["hidden"] = (coloring.name, gone - {trace["name"]})
            selection.select(prepared, rows, title=html.unescape(trace["name"]))

    lines = []
    for at, (rows, trace) in enumerate(entries):
        words, is_hidden = trace["name"], trace["name"] in gone  # It is escaped already.
        code = coloring.values.codes[rows[0]] if marks else -1
        if code >= 0:
            mark = marks[code]
            words = f"{html.escape(mark.title)} <small>{mark.sign} {mark.remark}</small>"
        verb = "Show" if is_hidden else "Hide"
        lines.append(
            f'<li class="{"hidden" * is_hidden}"><button data-action="select {at}">{swatch(trace)}'
            f"<span>{words}</span><b>{len(rows):,}</b></button>"
            f'<button class="eye" data-action="hide {at}" title="{verb} these rows" '
            f'aria-label="{verb} {html.escape(html.unescape(trace["name"]))}"></button></li>'
        )
    title = "Groups" if marks else html.escape(coloring.name)
    head = "" if in_a_line else f"<h2>{title} <small>click one to see its rows</small></h2>"
    look = "in-a-line" if in_a_line else "listed"
    markup = f'<div class="dimred-key {look}">{head}<ul>{"".join(lines)}</ul></div>'
    clickable.draw(markup, f"key-{name}", act)

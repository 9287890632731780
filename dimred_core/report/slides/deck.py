"""Which slides there are, and what is on each. Every word and chart comes from the report."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN

from dimred_core.analyses.base import Section
from dimred_core.analyses.cards import Card, Cards, Statistic
from dimred_core.figures.axes import shortened
from dimred_core.notes import counted
from dimred_core.report.review import statement
from dimred_core.report.slides.canvas import (
    BODY,
    FOOT,
    PAGE,
    PALE,
    QUIET,
    Box,
    Canvas,
    Words,
    rgb,
    text_box,
)
from dimred_core.report.slides.drawing import draw
from dimred_core.report.slides.tables import add_table

if TYPE_CHECKING:
    from dimred_core.report.document import Report

T = TypeVar("T")

_LONGEST_TITLE, _LONGEST_FOOT, _LONGEST_NOTE = 170, 420, 32  # letters
_CAPTION, _CAVEATS = Box(0.6, 6.25, 12.13, 0.45), Box(0.6, 6.72, 11.5, 0.6)
_CARDS_A_TABLE, _LINES_A_TABLE, _LIMITS_A_SLIDE, _NOTES_A_SLIDE = 10, 20, 7, 8


def deck_bytes(report: "Report") -> bytes:
    canvas, today = Canvas(report.title), date.today()
    canvas.cover(report.title, f"{report.subtitle}\n{today.day} {today:%B %Y}")
    summed_up = _summary(canvas, report)
    for page in _pages(
        [x for x in report.write_up.notes.splitlines() if x.strip()], _NOTES_A_SLIDE
    ):
        canvas.bullets("The analyst's notes", page)
    later = []
    for section in report.sections:
        if section.key != summed_up:
            _section(canvas, report, section)
        if cards := section.cards:
            _overview(canvas, cards)
            # Many would stand between the reader and the other findings.
            if cards.is_many or section.key != getattr(report.leading, "key", None):
                later.append(section)
            else:
                _cards(canvas, report, section)
    for section in later:
        _cards(canvas, report, section)
    for page in _pages(report.limits, _LIMITS_A_SLIDE):
        canvas.bullets("What this cannot establish", page, 18)
    for lines in _pages(list(report.record.items()), _LINES_A_TABLE):
        slide = canvas.slide("How this was made")
        add_table(
            slide, PAGE, [("What", "As it was here"), *lines], at_left=2, size=12, widths=(1, 4.5)
        )
    return canvas.saved()


def _pages(items: Sequence[T], most: int) -> Iterator[Sequence[T]]:
    """As few as hold them, about equally full."""
    count = -(-len(items) // most)
    for at in range(count):
        yield items[at * len(items) // count : (at + 1) * len(items) // count]


def _summary(canvas: Canvas, report: "Report") -> str | None:
    """The report's first page. Returns the key of the section that needs no other slide."""
    first, *rest = [one.text for one in report.sentences] or [report.title]
    leading, top = report.leading, BODY.part(down=(0, 0.96))
    beside = top.part((0.61, 1)) if leading else top
    notes = _notes(leading) if leading else []
    slide = canvas.bullets(first, rest, 18, beside, notes) if rest else canvas.slide(first, notes)
    lines = [Words(f"Bear in mind: {' '.join(report.left_out)}", 13)]
    _shaded(text_box(slide, _CAVEATS, lines))
    if not (leading and leading.picture):
        return None
    caption = draw(slide, top.part((0, 0.6 if rest else 1)), report.shown(leading.picture, leading))
    text_box(slide, _CAPTION, [Words(caption, 11, QUIET)])
    return leading.key if statement(leading) == first else None


def _notes(section: Section) -> list[str]:
    return [section.title, str(section.finding), *map(str, section.supporting)]


def _section(canvas: Canvas, report: "Report", section: Section) -> None:
    finding, summary = section.finding, [one.text for one in report.sentences]
    title, drawing = statement(section), section.picture or section.chart
    if len(title) > _LONGEST_TITLE or title in summary[:1]:
        title = finding.text if len(finding.text) <= _LONGEST_TITLE else section.title
    if drawing is None and section.table is None:
        supporting = list(map(str, section.supporting))
        is_news = finding.tone != "nothing" and statement(section) not in summary
        if not section.is_caveat and (supporting or is_news):
            canvas.bullets(title, [finding.detail or section.title, *supporting])
        return
    slide = canvas.slide(title or section.title, _notes(section))
    # A detail explains its own chart, and a plainer picture has only its caption.
    is_explained = section.chart in (None, drawing) or section.cards
    more = re.split(r"(?<=\.) ", finding.detail if title != section.title else str(finding))
    foot = [" ".join(x for x in more if is_explained and x.lower() not in title.lower())]
    if drawing:
        foot.append(draw(slide, BODY, report.shown(drawing, section)))
    elif section.table is not None:
        add_table(slide, BODY, _lines(section.table))
    # What does not fit is in the speaker's notes.
    foot = foot if len(" ".join(foot)) <= _LONGEST_FOOT or not finding.text else foot[-1:]
    text_box(slide, FOOT, [Words(" ".join(foot).strip(), 12, QUIET)])


def _lines(table: pd.DataFrame) -> list[list[str]]:
    return [list(map(str, table.columns)), *table.astype("str").fillna("").to_numpy().tolist()]


def _overview(canvas: Canvas, cards: Cards) -> None:
    heads = [cards.noun, "firmness", *(one.label for one in cards.overall)]
    ending = [["All rows", "", *map(_with_note, cards.overall)]]
    if cards.others:
        blanks = [""] * (len(cards.overall) - 1)
        ending.insert(0, [f"In no {cards.noun}", "", counted(cards.others, "row"), *blanks])
    for page in _pages(cards.each, _CARDS_A_TABLE):
        lines = [
            [f"{card.number}. {card.name}", card.firmness, *map(_with_note, card.statistics)]
            for card in page
        ]
        part = f"{cards.noun.capitalize()}s {page[0].number} to {page[-1].number} at a glance"
        slide = canvas.slide(cards.headline if page[0] is cards.each[0] else part)
        add_table(slide, BODY, [heads, *lines, *ending * (page[-1] is cards.each[-1])], at_left=2)
        meanings = " ".join(f"{word}: {meaning}." for word, meaning in cards.meanings.items())
        text_box(slide, FOOT, [Words(f"{meanings} {cards.caution}", 12, QUIET)])


def _with_note(one: Statistic) -> str:
    return f"{one.text} ({shortened(one.note, _LONGEST_NOTE)})" if one.note else one.text or "–"


def _cards(canvas: Canvas, report: "Report", section: Section) -> None:
    assert section.cards is not None
    for card in section.cards.each:
        slide = canvas.slide(card.headline)
        _tiles(slide, BODY.part((0, 0.58), (0, 0.3)), card)
        box = BODY.part((0, 0.58), (0.34, 1))
        if card.marks:
            heads = ["What marks it out", f"This {section.cards.noun}", "Other rows"]
            lines = [[mark.subject, mark.here, mark.elsewhere] for mark in card.marks]
            add_table(slide, box, [heads, *lines], widths=(3, 1.1, 1.1))
        else:
            text_box(slide, box, [Words(card.remark, 18)])
        draw(slide, BODY.part((0.6, 1)), report.shown(card.chart, section))
        place = f"{section.cards.noun.capitalize()} {card.number} of {len(section.cards.each)}."
        firmness = Words(f"{place} {card.firmness}: {card.firmness_meaning}.", 14, is_bold=True)
        caption = f"{section.cards.caution} {section.cards.caption * bool(card.marks)}".strip()
        text_box(slide, FOOT, [firmness, Words(caption, 12, QUIET)])


def _tiles(slide: Any, box: Box, card: Card) -> None:
    count = len(card.statistics)
    for at, one in enumerate(card.statistics):
        own = box.part((at / count + 0.01 * bool(at), (at + 1) / count - 0.01 * (at + 1 < count)))
        lines = [Words(one.label, 13, QUIET), Words(one.text or "–", 28, is_bold=True)]
        note = Words(shortened(one.note, _LONGEST_NOTE) or " ", 13, QUIET)
        _shaded(text_box(slide, own, [*lines, note], PP_ALIGN.CENTER))


def _shaded(shape: Any) -> None:
    shape.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb(PALE)

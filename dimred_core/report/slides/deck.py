"""Which slides there are, and what is on each. Every word and chart comes from the report."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN

from dimred_core.analyses.base import Section
from dimred_core.analyses.cards import Card, Cards, Statistic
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

_LONGEST_TITLE, _LONGEST_FOOT = 170, 420  # letters
_CARDS_A_TABLE, _LINES_A_TABLE, _LIMITS_A_SLIDE, _NOTES_A_SLIDE = 10, 20, 7, 8


def deck_bytes(report: "Report") -> bytes:
    canvas, today = Canvas(report.title), date.today()
    canvas.cover(report.title, f"{report.subtitle}\n{today.day} {today:%B %Y}")
    _summary(canvas, report)
    for page in _pages(
        [x for x in report.write_up.notes.splitlines() if x.strip()], _NOTES_A_SLIDE
    ):
        canvas.bullets("The analyst's notes", page)
    later = []
    for section in report.sections:
        first, *others = _titles(report, section)
        _section(canvas, report, section, first)
        if cards := section.cards:
            _overview(canvas, cards, others[0])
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


def _summary(canvas: Canvas, report: "Report") -> None:
    first, *rest = [one.text for one in report.sentences] or [report.title]
    slide = canvas.bullets(first, rest, box=PAGE.part(down=(0, 0.74))) if rest else None
    lines = [Words("Bear in mind", 14, is_bold=True), Words(" ".join(report.left_out))]
    _shaded(text_box(slide or canvas.slide(first), PAGE.part(down=(0.76, 0.99)), lines))


def _titles(report: "Report", section: Section) -> list[str]:
    """Sentences that can head its slides, the best first. The summary's own is not used again."""
    own = [
        statement(section),
        section.cards.headline if section.cards else "",
        section.finding.text,
    ]
    taken = [one.text for one in report.sentences[:1]]
    return [x for x in own if x and x not in taken and len(x) <= _LONGEST_TITLE] + own[-1:] * 2


def _section(canvas: Canvas, report: "Report", section: Section, title: str) -> None:
    finding, summary = section.finding, [one.text for one in report.sentences]
    drawing = section.picture or section.chart
    supporting = list(map(str, section.supporting))
    if drawing is None and section.table is None:
        if not section.is_caveat and (supporting or statement(section) not in summary):
            canvas.bullets(title, [finding.detail or section.title, *supporting])
        return
    slide = canvas.slide(title or section.title, [section.title, str(finding), *supporting])
    foot = [finding.detail]
    if drawing:
        foot.append(draw(slide, BODY, report.shown(drawing, section)))
    elif section.table is not None:
        add_table(slide, BODY, _lines(section.table))
    # What does not fit is in the speaker's notes.
    foot = foot if len(" ".join(foot)) <= _LONGEST_FOOT or not finding.text else foot[-1:]
    text_box(slide, FOOT, [Words(" ".join(foot).strip(), 12, QUIET)])


def _lines(table: pd.DataFrame) -> list[list[str]]:
    return [list(map(str, table.columns)), *table.astype("str").fillna("").to_numpy().tolist()]


def _overview(canvas: Canvas, cards: Cards, title: str) -> None:
    heads = [cards.noun.capitalize(), "Firmness", *(one.label for one in cards.overall)]
    every = ["All rows", "", *map(_with_note, cards.overall)]
    for page in _pages(cards.each, _CARDS_A_TABLE):
        lines = [
            [f"{card.number}. {card.name}", card.firmness, *map(_with_note, card.statistics)]
            for card in page
        ]
        part = f" ({page[0].number} to {page[-1].number})" * (len(page) < len(cards.each))
        slide = canvas.slide(title + part)
        add_table(slide, BODY, [heads, *lines, every], at_left=2)
        meanings = " ".join(f"{word}: {meaning}." for word, meaning in cards.meanings.items())
        text_box(slide, FOOT, [Words(meanings, 12, QUIET)])


def _with_note(one: Statistic) -> str:
    return f"{one.text} ({one.note})" if one.note else one.text or "–"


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
        text_box(
            slide, FOOT, [firmness, Words(section.cards.caption * bool(card.marks), 12, QUIET)]
        )


def _tiles(slide: Any, box: Box, card: Card) -> None:
    count = len(card.statistics)
    for at, one in enumerate(card.statistics):
        own = box.part((at / count + 0.01 * bool(at), (at + 1) / count - 0.01 * (at + 1 < count)))
        lines = [Words(one.label, 13, QUIET), Words(one.text or "–", 28, is_bold=True)]
        _shaded(text_box(slide, own, [*lines, Words(one.note or " ", 13, QUIET)], PP_ALIGN.CENTER))


def _shaded(shape: Any) -> None:
    shape.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb(PALE)

"""A blank deck in the house style, and text on its slides. Lengths are in inches."""

import re
import textwrap
from collections.abc import Sequence
from datetime import UTC, datetime
from io import BytesIO
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches, Pt

from dimred_core.figures.style import PALETTE

INK, QUIET, RULE, PALE = "#1B2430", "#4B5766", "#D5DCE4", "#F2F5F8"
_WIDTH, _HEIGHT = 13.333, 7.5
_COVER, _LIST, _BARE = "Title Slide", "Title and Content", "Title Only"
LETTER = 0.53  # the width of an average letter of Arial, in ems, with some to spare
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def emu(self) -> tuple[Any, ...]:
        return tuple(map(Inches, self))

    def part(self, across: Sequence[float] = (0, 1), down: Sequence[float] = (0, 1)) -> "Box":
        """From one share of it to another."""
        left, top = self.left + across[0] * self.width, self.top + down[0] * self.height
        return Box(
            left, top, (across[1] - across[0]) * self.width, (down[1] - down[0]) * self.height
        )


TITLE, BODY = Box(0.6, 0.3, 12.13, 1.1), Box(0.6, 1.5, 12.13, 4.95)
FOOT, PAGE = Box(0.6, 6.5, 11.5, 0.8), Box(0.6, 1.5, 12.13, 5.5)
_BULLET = 0.38  # the template's indent
_NUMBER = Box(12.2, 7.0, 0.6, 0.3)


class Words(NamedTuple):
    """A paragraph."""

    text: str
    size: float = 14
    color: str = INK
    is_bold: bool = False


class Canvas:
    def __init__(self, title: str) -> None:
        self._deck: Any = Presentation()
        self._deck.slide_width, self._deck.slide_height = Inches(_WIDTH), Inches(_HEIGHT)
        self._deck.element.sldSz.attrib.pop("type")  # It names the old size.
        about, now = self._deck.core_properties, datetime.now(UTC)
        about.title, about.created, about.modified = storable(title)[:255], now, now
        about.author = about.last_modified_by = about.comments = ""
        _restyle(self._deck)

    def cover(self, title: str, subtitle: str) -> None:
        heading, below = self._new(_COVER).placeholders
        write(heading, [Words(title, 40, is_bold=True)])
        write(below, [Words(line, 18, QUIET) for line in subtitle.splitlines()], PP_ALIGN.LEFT)

    def slide(self, title: str, notes: Sequence[str] = (), layout: str = _BARE) -> Any:
        """`notes` are the speaker's."""
        slide = self._new(layout)
        write(slide.shapes.title, [Words(title, 26, is_bold=True)])
        if any(notes):
            slide.notes_slide.notes_text_frame.text = storable("\n".join(filter(None, notes)))
        number = text_box(slide, _NUMBER, [Words("", 10, QUIET)], PP_ALIGN.RIGHT)
        field = (
            '<a:fld {} id="{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}" type="slidenum">'
            '<a:rPr sz="1000"/><a:t>{}</a:t></a:fld>'
        )
        field = field.format(nsdecls("a"), len(self._deck.slides))
        number.text_frame.paragraphs[0]._p.append(parse_xml(field))
        return slide

    def bullets(
        self,
        title: str,
        lines: Sequence[str],
        size: float = 20,
        box: Box = PAGE,
        notes: Sequence[str] = (),
    ) -> Any:
        slide = self.slide(title, notes, _LIST)
        body = slide.placeholders[1]
        body.left, body.top, body.width, body.height = box.emu
        write(body, [Words(line, size) for line in lines], gap=0.7, indent=_BULLET)
        return slide

    def saved(self) -> bytes:
        self._deck.save(content := BytesIO())
        return content.getvalue()

    def _new(self, layout: str) -> Any:
        return self._deck.slides.add_slide(self._deck.slide_layouts.get_by_name(layout))


def storable(text: object) -> str:
    """Without the control characters that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", str(text))


def rgb(color: str) -> RGBColor:
    return RGBColor.from_string(color.removeprefix("#"))


def set_font(font: Any, size: float, color: str = INK, is_bold: bool = False) -> None:
    font.size, font.bold, font.color.rgb = Pt(size), is_bold, rgb(color)


def height_of(text: str, size: float, width: float) -> float:
    """About how tall the text is once wrapped. Only PowerPoint itself could say exactly."""
    letters = max(int(width * 72 / (size * LETTER)), 1)
    lines = sum(len(textwrap.wrap(line, letters)) or 1 for line in text.split("\n"))
    return lines * size * 1.2 / 72


def text_box(slide: Any, box: Box, paragraphs: Sequence[Words], align: Any = None) -> Any:
    shape = slide.shapes.add_textbox(*box.emu)
    write(shape, paragraphs, align)
    return shape


def write(
    shape: Any, paragraphs: Sequence[Words], align: Any = None, gap: float = 0.25, indent: float = 0
) -> None:
    """In smaller type if that is needed to fit the shape. `gap` is in ems."""
    width, room, scale = shape.width.inches - 0.2 - indent, shape.height.inches - 0.1, 1.0
    while scale > 0.45 and room < sum(
        height_of(one.text, one.size * scale * (1.07 if one.is_bold else 1), width)
        + bool(at) * gap * one.size * scale / 72
        for at, one in enumerate(paragraphs)
    ):
        scale -= 0.04
    frame = shape.text_frame
    frame.word_wrap = True
    for at, one in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        paragraph.text, paragraph.alignment = storable(one.text), align
        paragraph.space_before = Pt(round(bool(at) * gap * one.size * scale))
        for run in paragraph.runs:
            set_font(run.font, round(one.size * scale * 2) / 2, one.color, one.is_bold)


def _restyle(deck: Any) -> None:
    """The library's template is 4:3, in Office's colours. New slides of the user's match ours."""
    master = deck.slide_master
    for layout in list(deck.slide_layouts):
        if layout.name not in (_COVER, _LIST, _BARE):
            deck.slide_layouts.remove(layout)
    title, body, *footers = master.placeholders
    heading, below, *_ = deck.slide_layouts.get_by_name(_COVER).placeholders
    places = [(title, TITLE), (body, PAGE)]
    places += [(heading, Box(0.9, 1.9, 11.5, 1.9)), (below, Box(0.9, 3.9, 11.5, 1.5))]
    places += [(one, Box(0.6 + 4.05 * at, 7.0, 4.0, 0.3)) for at, one in enumerate(footers)]
    for shape, box in places:
        shape.left, shape.top, shape.width, shape.height = box.emu
    heading.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
    (style,) = master.element.xpath("//p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style[-1].attrib.update({"sz": "2600", "b": "1"})
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = theme.blob.decode().replace('"Calibri"', '"Arial"')
    for at, color in enumerate(PALETTE[:6], start=1):
        xml = re.sub(rf'(<a:accent{at}>\s*<a:srgbClr val=")\w+', rf"\g<1>{color[1:]}", xml)
    theme._blob = xml.encode()

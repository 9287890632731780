"""Text and tables in a journal's form, as HTML to copy and as a Word document."""

import io
import re
import zipfile
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from dimred_core.methods.factors.tables import short_number

SMALLEST_P = 0.001  # Below it, journals ask for a bound in place of the value.
_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_OFFICE = "http://schemas.openxmlformats.org"
_PAGE_WIDTH, _LETTER_WIDTH = 9_360, 100  # in twentieths of a point


@dataclass(frozen=True, eq=False)
class PaperTable:
    title: str
    cells: pd.DataFrame  # text, with the lines' names in the first column
    note: str = ""


@dataclass(frozen=True, eq=False)
class Paper:
    paragraphs: tuple[str, ...]
    tables: tuple[PaperTable, ...]

    def html(self) -> str:
        """With its styles inline, since only those survive being pasted."""
        parts = [f"<p>{escape(text)}</p>" for text in self.paragraphs]
        for number, table in enumerate(self.tables, start=1):
            parts += [
                f"<p style='margin:1.5em 0 .4em'><b>Table {number}</b><br>"
                f"<i>{escape(table.title)}</i></p>",
                "<table style='border-collapse:collapse'>",
                *(_html_line(*line) for line in _ruled_lines(table)),
                "</table>",
            ]
            if table.note:
                note = escape(table.note)
                parts.append(f"<p style='margin-top:.4em;font-size:.9em'><i>Note.</i> {note}</p>")
        return "".join(parts)

    def docx(self) -> bytes:
        parts = [_paragraph(_run(text)) for text in self.paragraphs]
        for number, table in enumerate(self.tables, start=1):
            heading = "<w:keepNext/>"
            parts += [
                _paragraph(_run(f"Table {number}", "<w:b/>"), heading),
                _paragraph(_run(table.title, "<w:i/>"), heading),
                _word_table(table),
                _paragraph((_run("Note. ", "<w:i/>") + _run(table.note)) * bool(table.note)),
            ]
        return _word_file("".join(parts))


def index_text(value: float | None) -> str:
    """A fit index or a p value: three decimals, and no leading zero."""
    return "" if value is None else short_number(value, 3)


def p_text(p: float | None) -> str:
    return "" if p is None or np.isnan(p) else "< .001" if p < SMALLEST_P else index_text(p)


def _ruled_lines(table: PaperTable) -> list[tuple[list[str], tuple[str, ...]]]:
    """Each line's cells and rules: round the header and under the last line, and no others."""
    lines = table.cells.to_numpy().tolist()
    rules = [("top", "bottom"), *[()] * (len(lines) - 1), ("bottom",)]
    return list(zip([list(table.cells.columns), *lines], rules[: len(lines) + 1], strict=True))


def _html_line(cells: list[str], rules: tuple[str, ...]) -> str:
    style = "padding:2px 9px;" + "".join(f"border-{side}:1px solid;" for side in rules)
    number = "text-align:right;white-space:nowrap"
    written = (
        f"<td style='{style}{number if at else ''}'>{escape(cell)}</td>"
        for at, cell in enumerate(cells)
    )
    return f"<tr>{''.join(written)}</tr>"


def _run(text: str, look: str = "", points: int = 12) -> str:
    font = '<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman"/>'
    content = f'<w:t xml:space="preserve">{escape(_NOT_IN_XML.sub(" ", text))}</w:t>'
    return f'<w:r><w:rPr>{font}{look}<w:sz w:val="{2 * points}"/></w:rPr>{content}</w:r>'


def _paragraph(runs: str, flow: str = "", space: int = 100, align: str = "left") -> str:
    layout = f'{flow}<w:spacing w:before="{space}" w:after="{space}"/><w:jc w:val="{align}"/>'
    return f"<w:p><w:pPr>{layout}</w:pPr>{runs}</w:p>"


def _word_table(table: PaperTable) -> str:
    lines = _ruled_lines(table)
    letters = np.max([[len(cell) for cell in cells] for cells, _ in lines], axis=0)
    wanted = (np.minimum(letters, 45) + 2) * _LETTER_WIDTH
    widths = (wanted * min(_PAGE_WIDTH / wanted.sum(), 1.5)).astype(int)
    points = 10 if wanted.sum() < _PAGE_WIDTH else 9
    rows: list[str] = []
    for cells, rules in lines:
        borders = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in rules)
        written = (
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/><w:tcBorders>{borders}</w:tcBorders>'
            f"</w:tcPr>{_paragraph(_run(cell, '', points), '', 20, 'right' if at else 'left')}"
            "</w:tc>"
            for at, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )
        repeats = "" if rows else "<w:trPr><w:tblHeader/></w:trPr>"
        rows.append(f"<w:tr>{repeats}{''.join(written)}</w:tr>")
    margins = "".join(f'<w:{side} w:w="50" w:type="dxa"/>' for side in ("left", "right"))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="{widths.sum()}" w:type="dxa"/><w:tblCellMar>{margins}'
        f"</w:tblCellMar></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _word_file(body: str) -> bytes:
    """The three parts that are the least that Word opens."""
    kind = "application/vnd.openxmlformats-"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{kind}package.relationships+xml"/>'
        '<Override PartName="/word/document.xml" '
        f'ContentType="{kind}officedocument.wordprocessingml.document.main+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{_OFFICE}/officeDocument/2006/relationships/officeDocument"'
        ' Target="word/document.xml"/></Relationships>',
        "word/document.xml": f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main">'
        f"<w:body>{body}</w:body></w:document>",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in parts.items():
            declared = f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{text}'
            archive.writestr(zipfile.ZipInfo(name), declared, zipfile.ZIP_DEFLATED)
    return content.getvalue()

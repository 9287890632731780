import json
import subprocess
import sys
from io import BytesIO

import numpy as np
import openpyxl
import pytest
from pptx import Presentation

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.project.project import WriteUp
from dimred_core.report.discretion import Shown
from dimred_core.report.document import Report
from dimred_core.report.slides.canvas import BODY, Canvas
from dimred_core.report.slides.drawing import draw
from tests.support import EVERY_CHOICE, REFERENCE_DATA, customers, shoppers


def charts_of(slide):
    return [shape.chart for shape in slide.shapes if shape.has_chart]


def sheet_of(chart):
    return openpyxl.load_workbook(BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active


def words_of(slide):
    return " ".join(slide._element.xpath(".//a:t/text()"))


def assert_sound(deck):
    """Nothing is a picture or off its slide, and each chart shows what its workbook holds."""
    for slide in deck.slides:
        assert slide.shapes.title.text
        for shape in slide.shapes:
            assert shape.shape_type != 13
            assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
            assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height
        for chart in charts_of(slide):
            sheet = sheet_of(chart)
            assert not any(x.data_type == "f" or x.hyperlink for line in sheet for x in line)
            for reference in chart._chartSpace.xpath("//c:numRef | //c:strRef"):
                cells = np.ravel(sheet[reference[0].text.partition("!")[2].replace("$", "")])
                for point in reference.iterfind(".//{*}pt"):
                    held, shown = cells[int(point.get("idx"))].value, point[0].text
                    assert held == (shown if isinstance(held, str) else float(shown))


@pytest.fixture(scope="module")
def study():
    return dr.Study(shoppers(), target="left", amount="spend", exclude="kind,spend", seeds=2)


def test_the_deck_says_what_the_report_says(study, tmp_path):
    study.slides(tmp_path / "deck.pptx", title="Shoppers", notes="Ask about returns.")
    deck, report = Presentation(tmp_path / "deck.pptx"), Report(study.review, WriteUp())
    assert_sound(deck)
    by_title = {slide.shapes.title.text: slide for slide in deck.slides}
    everything = " ".join(map(words_of, deck.slides))
    said = [one.text for one in report.sentences] + report.limits + report.left_out
    assert [text for text in [*said, "Ask about returns."] if text not in everything] == []
    assert list(by_title)[:2] == ["Shoppers", report.sentences[0].text]
    for card in report.leading.cards.each:
        own = words_of(by_title[card.headline])
        assert all(x in own for x in (card.marks[0].here, *(x.text for x in card.statistics)))
    (bars,) = charts_of(by_title[report.sentences[1].text])
    rates = shoppers().groupby("kind")["left"].apply(lambda cells: (cells == "yes").mean())
    assert bars.plots[0].series[0].values == pytest.approx(sorted(rates, reverse=True))
    (mapped,) = charts_of(by_title[report.sentences[0].text])
    drawn = [len(one._element.xpath("c:yVal//c:pt")) for one in mapped.plots[0].series]
    assert drawn[:3] == [300, 200, 100]
    assert len(by_title) == len(deck.slides)
    assert not deck.core_properties.author and not deck.core_properties.last_modified_by


def test_a_dropped_section_has_no_slide(study):
    deck = Presentation(BytesIO(Report(study.review, WriteUp(dropped=("totals",))).slides()))
    assert not any("of all spend" in slide.shapes.title.text for slide in deck.slides)


def test_names_stay_text_on_slides_and_in_their_workbooks():
    names = {"age": "=1+1", "visits": "<b>a&b\x0b\x01", "basket": "http://x.invalid", "left": "@go"}
    study = dr.Study(shoppers().rename(columns=names), target="@go", amount="=1+1", seeds=2)
    study = study.named("groups", {1: "=HYPERLINK(A1)", 2: "</a:t>_x0041_"})
    deck = Presentation(BytesIO(Report(study.review, WriteUp(title="<i>\x00")).slides()))
    assert_sound(deck)
    sheets = [sheet_of(chart) for slide in deck.slides for chart in charts_of(slide)]
    cells = [x for sheet in sheets for line in sheet.values for x in line if isinstance(x, str)]
    assert any(x.startswith("=1+1") for x in cells) and any("<b>a&b" in x for x in cells)
    assert "1. =HYPERLINK(A1)" in cells


def test_every_chart_of_every_analysis_can_be_drawn():
    study, canvas = dr.Study(customers(), **EVERY_CHOICE), Canvas("")
    crossed = dr.Study(REFERENCE_DATA / "housetasks.csv").correspondence
    for analysis in [crossed, *(x for x in study.analyses if x.is_included)]:
        for title, figure in analysis.figures.items():
            shown = Shown(title, "Drawn.", json.loads(figure.to_json()))
            assert draw(canvas.slide(title), BODY, shown) == "Drawn.", title
    assert_sound(deck := Presentation(BytesIO(canvas.saved())))
    assert len(deck.slides) > 20


def test_the_command_writes_slides_and_imports_their_library_only_when_asked(tmp_path):
    words = ["review", "sample:wine", "--seeds", "1", "--out", str(tmp_path)]
    assert main([*words, "--slides", "--title", "Wine"]) == 0
    assert Presentation(tmp_path / "slides.pptx").slides[0].shapes.title.text == "Wine"
    script = f"import sys, dimred_core.cli as x; x.main({words}); sys.exit('pptx' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert not (tmp_path / "slides.pptx").exists()

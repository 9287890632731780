"""The first page and the deck, for each kind of table that has a way of its own."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

import dimred_core as dr
from dimred_core.project.project import WriteUp
from dimred_core.report.document import Report
from tests.report.test_discretion import opened_up
from tests.report.test_first_page import first_page, report_of
from tests.report.test_slides import assert_sound, words_of
from tests.support import REFERENCE_DATA, shoppers

TOPICS = (
    "parcel courier delivery doorstep tracking depot van address",
    "invoice refund payment charge receipt price coupon bank",
    "password login account email screen browser reset locked",
)


def complaints():
    """Each has a word of its own, and five share a name."""
    rng = np.random.default_rng(0)
    texts = [
        f"my {' '.join(rng.choice(TOPICS[row % 3].split(), 6, replace=False))} with canary"
        + "".join(rng.choice(list("bcdfghjklm"), 8))
        + " and canarysmith" * (row % 3 == 0 and row < 15)
        for row in range(240)
    ]
    return pd.DataFrame({"complaint": texts})


def test_no_text_and_no_rare_word_is_handed_over_unasked():
    frame = complaints()
    review = dr.Study(frame, seeds=2).review
    report = Report(review, WriteUp())
    marks = [{mark.subject.split()[0] for mark in x.marks} for x in report.leading.cards.each]
    assert sorted(at for at, x in enumerate(TOPICS) for y in marks if y <= {*x.split()}) == [
        0,
        1,
        2,
    ]
    for content in (report.html(), report.slides()):
        text = opened_up(content)[0].lower()
        assert "canary" not in text and any(word in text for word in marks[0])
    asked = Report(review, WriteUp(raw_rows=True)).html()
    assert any(text in asked for text in frame["complaint"])


def test_a_survey_s_shares_outcomes_and_totals_are_weighted():
    rng = np.random.default_rng(2)
    frame = shoppers().assign(
        w=lambda x: rng.uniform(40, 60, 600) * (1 + 3 * (x.kind == "c") + (x.left == "yes"))
    )
    report = report_of(frame, target="left", amount="spend", exclude="kind,spend", weight="w")
    for card, (_, rows) in zip(report.leading.cards.each, frame.groupby("kind"), strict=True):
        shares = rows.w.sum() / frame.w.sum(), np.average(rows.left == "yes", weights=rows.w)
        assert [one.text for one in card.statistics[:2]] == [f"{x:.0%}" for x in shares]
    totals = (frame.spend * frame.w).groupby(frame.kind).sum()
    assert list(report.study.totals.sums.table["total"]) == pytest.approx(list(totals))
    assert "weighted share" in first_page(report) and "Weighted by w" in first_page(report)


def test_a_cross_table_opens_with_what_goes_with_what():
    report = Report(dr.Study(REFERENCE_DATA / "housetasks.csv", seeds=2).review, WriteUp())
    assert_sound(deck := Presentation(BytesIO(report.slides())))
    for opening in (first_page(report), words_of(deck.slides[1])):
        assert "Husband (Repairs" in opening and "Wife (Laundry" in opening
        assert "inertia" not in opening and "leave out" not in opening
    assert not any("rows to a column" in limit for limit in report.limits)


def test_slices_that_nobody_asked_for_do_not_lead_but_keep_their_cards():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 1)) + 0.5 * rng.normal(size=(400, 5))).add_prefix(
        "x"
    )
    frame["won"] = frame["x3"] + rng.normal(size=400) > 0
    report = report_of(frame.assign(x0=frame["x0"] + 9), target="won", amount="x0")
    keys = [section.key for section in report.sections]
    assert keys[0] == "correlates" and keys.index("map") < keys.index("totals")
    assert all(card.name in first_page(report) for card in report.front[1].cards.each)


def test_rows_without_the_target_are_counted_on_the_first_page():
    frame = shoppers().assign(left=lambda rows: rows["left"].mask(rows.index < 9))
    report = report_of(frame, target="left", exclude="kind,spend")
    assert "600 used" in first_page(report)
    assert "The figures for left leave out 9 rows." in first_page(report)

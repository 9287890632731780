"""What a reader gets who sees only the first page."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dimred_core as dr
from dimred_core.analyses.maps import analysis as maps
from dimred_core.analyses.totals.sums import sum_by_group
from dimred_core.cli import main
from dimred_core.project.project import WriteUp
from dimred_core.report.document import Report
from tests.support import shoppers


def first_page(report):
    html = report.html()
    page = html[html.index('<div class="front">') : html.index("<h2>")]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page.replace("<wbr>", ""))).split())


def report_of(frame, **options):
    return Report(dr.Study(frame, seeds=2, **options).review, WriteUp())


def test_cards_give_each_planted_group_its_share_outcome_total_and_marks():
    frame = shoppers()
    report = report_of(frame, target="left", amount="spend", exclude="kind,spend")
    cards, kinds = report.leading.cards, frame.groupby("kind")
    assert [card.rows for card in cards.each] == list(kinds.size()) == [300, 200, 100]
    for card, (_, rows) in zip(cards.each, kinds, strict=True):
        share, outcome, total = card.statistics
        assert share.text == f"{len(rows) / 600:.0%}"
        assert (outcome.label, outcome.text) == ("left = yes", f"{(rows.left == 'yes').mean():.0%}")
        assert total.text == f"{rows.spend.sum():,.0f}"
        mark = card.marks[0]
        assert float(mark.here) == pytest.approx(rows[mark.subject].median(), rel=0.01)
        assert card.firmness == "Holds" and card.name in first_page(report)
    keys = [section.key for section in report.sections]
    assert keys[:4] == ["map", "outcomes", "totals", "correlates"]
    assert "leave out 3 other columns: kind, spend and region." in first_page(report)


def test_on_a_large_table_every_count_is_of_the_rows_that_the_heading_counts(monkeypatch):
    monkeypatch.setattr(maps, "FIRST_LOOK_ABOVE", 400)
    monkeypatch.setattr(maps, "FIRST_LOOK_ROWS", 300)
    frame = shoppers()
    frame.loc[7, ["age", "visits", "basket", "returns"]] = [900, -400, 9_000, -300]
    report = report_of(frame, target="left", categorical="region", exclude="kind,spend")
    page, cards = first_page(report), report.leading.cards
    assert "600 used" in page and "random 300 rows, but the groups count all 600" in page
    loners = re.search(r"(\d+) rows? \w+ too unusual", page)
    assert sum(card.rows for card in cards.each) + int(loners[1]) == 600
    member = report.study.groups.membership["group"].eq(1).fillna(False)
    assert cards.each[0].statistics[1].text == f"{(frame.left[member] == 'yes').mean():.0%}"
    html = report.html()
    assert set(re.findall(r"(\d+) columns", html[: html.index("<script>")])) == {"5"}


def test_what_was_found_comes_first():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 6))).add_prefix("x")
    frame["won"] = frame["x3"] + rng.normal(size=300) > 0
    assert report_of(frame, target="won").leading.key == "correlates"
    asked = report_of(frame, target="won", groups=3)
    assert asked.leading.key == "map" and not any(
        x.firmness == "Holds" for x in asked.leading.cards.each
    )
    assert dr.Study("sample:survey", seeds=2).review.sections[0][1].key == "factors"


def test_groups_that_do_not_differ_in_the_target_are_not_said_to():
    frame = shoppers().assign(left=np.random.default_rng(1).choice(["yes", "no"], 600))
    report = report_of(frame, target="left", exclude="kind,spend")
    (outcome,) = [one for one in report.sections if one.key == "outcomes"]
    assert outcome.finding.code == "groups-alike-in-target"
    assert not any("overall" in card.headline for card in report.leading.cards.each)
    assert "may be chance" in first_page(report)


def test_a_tiny_group_has_a_card_without_figures():
    wine = dr.Study("sample:wine", groups=40, seeds=1, target="proline", amount="ash")
    cards = Report(wine.review, WriteUp()).leading.cards
    assert cards.is_many and len(cards.each) == 40
    for card in cards.each:
        assert [bool(x.text) for x in card.statistics[1:]] == [card.rows >= 8] * 2
        assert card.rows >= 8 or not card.marks


def test_an_amount_that_cannot_be_totalled_is_named_and_spoils_nothing(tmp_path, capsys):
    shoppers().to_csv(file := tmp_path / "shop.csv", index=False)
    for typed, said in (("spent", "Did you mean spend?"), ("region", "region holds no amounts")):
        flags = ["--amount", typed, "--seeds", "2", "--out", str(tmp_path / typed)]
        assert main(["review", str(file), *flags]) == 0
        assert said in capsys.readouterr().out
        assert 'class="card"' in (tmp_path / typed / "report.html").read_text()


@given(st.lists(st.sampled_from([-1, 1, 1, 1, 2, 2, 3]), min_size=40, max_size=40))
def test_no_total_and_no_difference_of_totals_rests_on_a_few_rows(labels):
    # Each row's amount is its own bit, so a total tells which rows are in it.
    frame = pd.DataFrame({"a": np.arange(40.0) % 7, "pay": 2.0 ** np.arange(40)})
    sums = sum_by_group(dr.Study(frame).prepared(), "pay", np.array(labels))
    assert all(int(total).bit_count() >= 8 for total in sums.table["total"])
    assert int(sums.total).bit_count() == 40 - sums.withheld == sums.table["rows"].sum()


def test_a_header_that_is_a_whole_question_is_called_by_what_tells_it_apart():
    asked = "Thinking about your most recent visit to one of our shops, tell us: [{}]".format
    report = report_of(shoppers().rename(columns=asked), target=asked("left"))
    assert "Thinking about" not in first_page(report)
    assert "The columns that go most with ‘left’ are" in first_page(report)
    assert asked("left") in report.html()


def test_counts_of_cases_give_the_figures_of_the_rows_written_out():
    frame = shoppers().assign(freq=lambda rows: 1 + 3 * (rows.kind == "c") + (rows.left == "yes"))
    written_out = frame.loc[frame.index.repeat(frame["freq"])].reset_index(drop=True)
    report = report_of(frame, target="left", amount="spend", exclude="kind,spend", weight="freq")
    for card, (_, rows) in zip(report.leading.cards.each, written_out.groupby("kind"), strict=True):
        shares = len(rows) / len(written_out), (rows.left == "yes").mean()
        expected = [*(f"{share:.0%}" for share in shares), f"{rows.spend.sum():,.0f}"]
        assert [one.text for one in card.statistics] == expected
    plain = dr.Study(written_out, target="left", exclude="freq,spend").correlates.ranking.found
    weighted = dr.Study(frame, target="left", exclude="spend", weight="freq").correlates.ranking
    ours, theirs = ({x.column: x for x in found}["kind"] for found in (weighted.found, plain))
    assert ours.strength == pytest.approx(theirs.strength)

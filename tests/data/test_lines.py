"""Which lines are the header, which are rows, and which only sum up others."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dimred_core as dr
from dimred_core.data.table import Role
from tests.data.reading_support import codes, read
from tests.support import ROOT

INPUTS = ROOT / "tests" / "inputs"
ROWS = "".join(f"A-{at},{'North' if at % 2 else 'East'},{at / 4},{at * 7 % 5}\n" for at in range(9))
HEADER = "order,region,sales,units\n"


def sales(seed, sizes):
    rng = np.random.default_rng(seed)
    region = np.repeat(["East", "North", "South", "West"][: len(sizes)], sizes)
    amounts = rng.uniform(10, 900, (2, len(region))).round(2)
    return pd.DataFrame({"region": region, "sales": amounts[0], "cost": amounts[1]})


def summary(rows, label, statistic="sum"):
    return rows[["sales", "cost"]].agg([statistic]).round(2).assign(region=label)


@settings(max_examples=60, derandomize=True)
@given(
    seed=st.integers(0, 99),
    sizes=st.lists(st.integers(1, 9), min_size=2, max_size=4),
    form=st.sampled_from(["{} Total", "Total {}", "Subtotal: {}", "{} Ergebnis", "{} Average"]),
    above=st.booleans(),
    grand=st.booleans(),
    dialect=st.sampled_from([{}, {"sep": ";", "decimal": ","}]),
)
def test_totals_of_groups_are_skipped(seed, sizes, form, above, grand, dialect):
    frame, statistic = sales(seed, sizes), "mean" if "Average" in form else "sum"
    parts = []
    for name, rows in frame.groupby("region"):
        parts += [rows, summary(rows, form.format(name), statistic)][:: -1 if above else 1]
    parts += [summary(frame, "Grand Total")] * grand
    text = pd.concat(parts)[frame.columns].to_csv(index=False, **dialect)
    pd.testing.assert_frame_equal(read(text).frame, frame)
    assert len(read(text, rules_off="totals").frame) > len(frame)


def test_an_average_below_other_statistics_is_skipped():
    frame = sales(0, [6, 6])
    labels = {"Total": "sum", "Min": "min", "SD": "std", "Average": "mean"}
    text = pd.concat([frame, *(summary(frame, *pair) for pair in labels.items())])
    pd.testing.assert_frame_equal(read(text.to_csv(index=False)).frame, frame)


@pytest.mark.parametrize("name", ["Colgate Total", "Total Recall", "Average"])
def test_rows_that_do_not_add_up_stay(name):
    frame = sales(0, [6, 6])
    frame.loc[[3, 7, 11], "region"] = name
    pd.testing.assert_frame_equal(read(frame.to_csv(index=False)).frame, frame)


def test_the_tallies_of_a_read_counter_are_no_genes():
    genes = "".join(f"G{at}\t{at * 3}\t{at * 5 % 7}\n" for at in range(12))
    text = f"gene\ta\tb\nN_unmapped\t900\t800\n{genes}__no_feature\t700\t950\n"
    assert read(text).frame["gene"].tolist() == [f"G{at}" for at in range(12)]
    assert len(read(text.replace("G", "__g")).frame) == 14


@pytest.mark.parametrize(
    "first",
    ["A-0,East,pending,pending", "A-0,East,on hold,on hold", "Ann,West,TBC,TBC", "B,West,<0.1,<1"],
)
def test_a_first_row_of_words_is_a_row(first):
    table = read(f"{HEADER}{first}\n{ROWS}")
    assert (len(table.frame), table.by_name["sales"].kind) == (10, "number")
    assert len(read(f"{HEADER}{first}\n{ROWS}", rules_off="header-lines").frame) == 9


@pytest.mark.parametrize(
    "second", [",,kg,kg", "Number,Where,How much?,How many?", "id,name,EUR,EUR"]
)
def test_a_second_line_of_headings_is_no_row(second):
    table = read(f"{HEADER}{second}\n{ROWS}")
    assert (len(table.frame), list(table.frame)) == (9, HEADER.strip().split(","))


@pytest.mark.parametrize(
    "remark",
    [
        "Note: net of tax, in euros, unaudited, draft\n",
        "Figures are net of tax, in euros, unaudited, and may change.\n",
        "Prepared by Ann,Checked by Bo,Draft,Internal\n\n",
    ],
)
def test_a_line_of_notes_is_no_header(remark):
    table = read(remark + HEADER + ROWS)
    assert table.digest == read(HEADER + ROWS).digest
    assert codes(table) == ["title-skipped"]


@pytest.mark.parametrize("header", ["Source,Note,Comments,Please rate us", "Note: id,b,c,d"])
def test_a_header_that_sounds_like_a_note_is_one(header):
    assert list(read(f"{header}\n{ROWS}").frame) == header.split(",")


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_report_that_libreoffice_saved(suffix):
    table = dr.load(INPUTS / f"libreoffice_sales.{suffix}")
    frame, at = table.frame, np.arange(1, 90)
    assert (table.sheet, len(frame)) == ("Orders", 90)
    assert [x.name for x in table.columns if x.role is Role.INPUT] == [
        "Sales",
        "Units",
        "Lead",
        "Call",
    ]
    assert frame.loc[0, "Sales":"Call"].isna().all()
    np.testing.assert_array_equal(frame["Sales"][1:], 100 + at * 1.25)
    np.testing.assert_allclose(frame["Call"][1:], np.where(at == 1, 47 * 3_600, 60 + at * 37 % 500))
    assert frame.loc[2, ["Date", "Lead", "Start"]].tolist() == [
        pd.Timestamp(2025, 1, 3),
        0.05,
        "11:00:00",
    ]


@pytest.mark.parametrize(
    ("rows", "chosen"),
    [
        ({"By month": 40, "Orders": 600}, "Orders"),
        ({"Summary": 40, "Orders": 60}, "Orders"),
        ({"2024": 300, "2025": 600}, "2024"),
        ({"Shops": 100, "Postcode lookup": 900}, "Shops"),
        ({"Data": 50, "Prices": 900}, "Data"),
    ],
)
def test_a_workbook_opens_on_its_data(rows, chosen, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        for name, count in rows.items():
            sales(0, [count]).assign(units=3).to_excel(book, sheet_name=name, index=False)
    assert dr.load(path).sheet == chosen
    assert dr.load(path, rules_off="largest-sheet").sheet == next(iter(rows))

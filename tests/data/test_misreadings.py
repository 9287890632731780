"""Files that look like something else: each is read as what it is, and a rule undoes that."""

import warnings

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.data.chunks import read_chunks
from dimred_core.data.counts.recognition import may_be_cross_table
from dimred_core.data.loading import Reading, load_upload
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from tests.data.reading_support import codes, read


def column(cells, name="amount", **options):
    lines = (f'"{cell}",{at % 3}.5' for at, cell in enumerate(cells))
    return read("\n".join([f"{name},other", *lines, ""]), **options).frame[name]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("$1.2K $3.4K $950", [1200, 3400, 950]),
        ("$1.1K $3.4K $9K", [1100, 3400, 9000]),
        ("12 1.2K 300K 2.5M", [12, 1200, 300_000, 2_500_000]),
        ("0 1.2k 3.4k", [0, 1200, 3400]),
        ("1.2M 3.4M 950000", [1_200_000, 3_400_000, 950_000]),
        ("€2bn (€1.5m) €7", [2e9, -1.5e6, 7]),
        ("5m 7m 6", [5, 7, 6]),
        ("300K 295K 310", [300, 295, 310]),
    ],
)
def test_thousands_and_millions_are_multiplied_out_and_units_are_not(cells, values):
    assert column(cells.split()).tolist() == values


def test_new_rows_are_multiplied_out_as_the_old_ones_were():
    old = pd.DataFrame({"a": ["950", "1.2K", "3.4M", "7"], "b": [1.5, 2.5, 0.5, 4]})
    result = dr.fit(old)
    new = result.transform(pd.DataFrame({"a": ["1.2K"], "b": [2.5]}))
    assert new.to_numpy()[0] == pytest.approx(result.points[1])


@pytest.mark.parametrize(
    "text",
    [
        "name,comment\nBob,fine\nAnn,nice, but slow\nEve,dull\n",
        "name,comment\nBob,fine\nEve,dull\nAnn,nice, but slow\n",
        "name, comment\nBob, fine\nAnn, nice, but slow\nEve, dull\n",
        "name,comment,score\nBob,fine,1\nAnn,nice, but slow,NA\nEve,dull,2\n",
    ],
)
def test_a_row_of_words_with_a_field_too_many_is_refused(text):
    with pytest.raises(DimredError, match=r"Line \d .* fields, not"):
        read(text, header=1, separator="comma")


def test_a_short_row_of_words_keeps_its_fields():
    table = read("name,town,a,b\nBob,Rome,1,2\nAnn,Oslo\nEve,Bern,3,5\n")
    assert table.frame["town"].tolist() == ["Rome", "Oslo", "Bern"]
    assert "short-lines" in codes(table)


@pytest.mark.parametrize(
    "remark", ["Source: a survey,b,c", "Asked in May, June, July and once more in August"]
)
def test_a_remark_below_words_may_hold_separators(remark):
    table = read(f"name,comment\nBob,fine\nAnn,nice\nEve,dull\n{remark}\n", header=1)
    assert table.frame["name"].tolist() == ["Bob", "Ann", "Eve"]


DAYS = [45_010, 15_500, 79_000, 31_234]


@pytest.mark.parametrize("name", ["sales_to_date", "YearToDate", "cost to date usd"])
def test_an_amount_up_to_a_date_is_no_date(name):
    assert column(DAYS, name).tolist() == DAYS


@pytest.mark.parametrize("name", ["order_date", "to_date", "valid_to_date", "date_of_sale"])
def test_numbers_under_the_name_of_a_date_are_dates_unless_that_is_turned_off(name):
    assert column(DAYS, name)[0] == pd.Timestamp("2023-03-25")
    for rule in ("serial-dates", "all"):
        assert column(DAYS, name, rules_off=rule).tolist() == DAYS


def test_respondents_with_a_weight_are_no_tally():
    rng = np.random.default_rng(0)
    sex, party = rng.choice(["f", "m"], 90), rng.choice(["red", "blue", "green"], 90)
    frame = pd.DataFrame({"sex": sex, "party": party, "survey_weight": rng.uniform(0.5, 2, 90)})
    assert read(frame.to_csv(index=False)).frame.shape == (90, 3)


@pytest.mark.parametrize(
    ("usual", "odd"), [("2025-02-03", "7"), ("45691", "0"), ("20250203", "20251399")]
)
def test_one_odd_cell_in_a_later_chunk_costs_one_date(usual, odd, tmp_path):
    cells = [usual] * 30_000
    cells[25_000] = odd
    pd.DataFrame({"date": cells, "x": 1.5}).to_csv(tmp_path / "t.csv", index=False)
    chunks = list(read_chunks(tmp_path / "t.csv", Reading(), 1_000))
    dates = pd.concat([chunk.frame["date"] for chunk in chunks])
    assert len(chunks) > 1 and (dates == "2025-02-03").sum() == 29_999
    assert pd.isna(dates[25_000]) and any("stray-cells" in codes(chunk) for chunk in chunks)


def test_a_later_chunk_has_the_day_where_the_first_had_it(tmp_path):
    cells = ["25/01/2025"] + ["03/02/2025"] * 30_000
    pd.DataFrame({"when": cells, "x": 1.5}).to_csv(tmp_path / "t.csv", index=False)
    *_, last = read_chunks(tmp_path / "t.csv", Reading(), 1_000)
    assert last.frame["when"].iloc[-1] == pd.Timestamp("2025-02-03")


FIRMS = "firm,sales,staff\nBP,280,70\nEni,90,31\nExxon,340,62\nShell,380,93\n"


def test_a_last_row_called_total_stays_unless_it_sums_up_the_others():
    table = read(FIRMS + "Total,200,101\n")
    assert len(table.frame) == 5 and "total-kept" in codes(table)
    for line in ("1090,256", "1090,64", "1500,300", "275,65"):  # also of more rows, and averages
        assert len(read(f"{FIRMS}Total,{line}\n").frame) == 4


@pytest.mark.parametrize("rule", ["totals", "all"])
@pytest.mark.parametrize("label", ["Total", "Subtotal", ""])
def test_totals_stay_when_their_rule_is_off(rule, label):
    assert len(read(f"{FIRMS}{label},1090,256\n", rules_off=rule).frame) == 5


def test_a_warning_is_not_hidden_by_many_notes_before_it():
    frame = pd.DataFrame({f"w{at}": [f"{x} kg" for x in range(3, 40, 2)] for at in range(10)})
    frame["last"] = ["oops", *(f"{x} kg" for x in range(18))]
    notes = {note.code: note for note in dr.load(frame).notes}
    assert notes["stray-cells"].subject == "last"
    assert notes["more-remarks"].level == "info" and "6 more notes" in notes["more-remarks"].text


def test_json_keeps_the_names_of_its_rows():
    frame = pd.DataFrame({"country": ["Chad", "Peru", "Fiji"], "a": [1.5, 2, 4], "b": [3, 1, 2.5]})
    named = load_upload(frame.set_index("country").to_json().encode(), "t.json", Reading())
    assert named.frame["row name"].tolist() == ["Chad", "Peru", "Fiji"]
    assert named.by_name["row name"].role is Role.LABEL
    assert list(load_upload(frame.to_json().encode(), "t.json", Reading()).frame) == list(frame)


def test_empty_cells_are_no_cross_table():
    with warnings.catch_warnings(action="error"):
        assert not may_be_cross_table(["left", "right"], np.full((3, 2), np.nan))

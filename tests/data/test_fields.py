"""Splitting text into fields, and lines that are too short or too long."""

import csv
import io
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimred_core.data.loading import Reading, load_upload
from dimred_core.data.reading import decoding
from dimred_core.data.reading.fields import split_lines
from dimred_core.errors import DimredError

LONG = [f"r{at},{at % 7},{at / 4}" for at in range(1_500)]


def read(lines):
    return load_upload("\n".join(["n,a,b", *lines, ""]).encode(), "t.csv", Reading())


@pytest.fixture(autouse=True)
def many_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 1_024)


@settings(max_examples=200, derandomize=True)
@given(
    st.lists(st.lists(st.text('a1é,;"\n', max_size=4), min_size=1, max_size=4), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_records_of_any_lengths_come_back(rows, separator, newline):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    assert split_lines([text.getvalue()], separator, "t") == rows


def test_padding_goes_but_not_from_inside_quotes():
    assert split_lines(['1, "a, ""b""",  c'], ",", "t") == [["1", 'a, "b"', "c"]]
    assert split_lines(['  1   "a  b"\t2 \n'], " ", "t") == [["1", "a  b", "2"]]
    assert split_lines(['1,"cut\n', "short"], ",", "t") == [["1", "cut\nshort"]]


def test_uneven_lines_keep_their_places():
    lines = [*LONG[:900], "", "short,3", "# a comment", "long,4,5,,", *LONG[900:], "last,1"]
    table = read(lines)
    assert table.frame["n"][899:903].tolist() == ["r899", "short", "long", "r900"]
    assert table.frame["b"].isna().to_numpy().nonzero()[0].tolist() == [900, 1_502]
    (note,) = (note for note in table.notes if note.code == "short-lines")
    assert "2 lines, first in line 903" in note.text


@pytest.mark.parametrize(
    ("line", "message"),
    [("x,1,2,3", "Line 1,204 .* 4 fields"), ('x,1,"2', "opens in line 1,204")],
)
def test_a_fault_is_found_past_cells_of_two_lines(line, message):
    with pytest.raises(DimredError, match=message):
        read([*LONG[:1_190], '"two\nlines",1,2', *LONG[:10], line, *LONG[:5]])


def test_a_quote_that_a_later_cell_closes_by_accident_is_a_fault():
    with pytest.raises(DimredError, match="opens in line 7"):
        read([*LONG[:5], '"x,1,2', "y,2,3", '"z",3,4'])
    assert len(read([*LONG[:5], 'x",1,2', "y,2,3", '"z",3,4']).frame) == 8


def test_a_row_of_na_is_a_row_and_a_row_of_nothing_is_not():
    numbers = [line[1:] for line in LONG]
    assert len(read([*numbers, "NA,NA,NA", ",,", "1,2,3"]).frame) == 1_502


def test_the_hosts_csv_module_is_neither_changed_nor_needed():
    script = """
import csv
csv.field_size_limit(10)
from dimred_core.data.loading import Reading, load_upload
table = load_upload(b"n,a\\n" + b"x" * 200_000 + b",1\\ny,2\\n", "t.csv", Reading())
print(len(table.frame["n"][0]), csv.field_size_limit())
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout.split() == ["200000", "10"], run.stderr

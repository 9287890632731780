import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimred_core.data.loading import Reading, load_upload
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.data.reading import decoding
from dimred_core.data.table import Role
from dimred_core.errors import DimredError


def read(text, **options):
    content = text if isinstance(text, bytes) else text.encode()
    return load_upload(content, "table.csv", Reading(**options))


def cells(text, **options):
    frame = read(text, **options).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def spell(value, decimal, thousands, style):
    digits = f"{abs(value):,.2f}".translate(str.maketrans({",": thousands, ".": decimal}))
    digits = {"dollar": f"${digits}", "euro": f"{digits} €", "percent": f"{digits}%"}.get(
        style, digits
    )
    return digits if value >= 0 else f"({digits})" if style == "accounting" else f"-{digits}"


@settings(max_examples=150)
@given(
    seed=st.integers(0, 999),
    shape=st.tuples(st.integers(3, 12), st.integers(2, 5)),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from(
        [(".", ""), (".", ","), (",", ""), (",", "."), (",", "\xa0"), (".", "'")]
    ),
    style=st.sampled_from(["plain", "dollar", "euro", "percent", "accounting"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    extras=st.sets(st.sampled_from(["title", "note", "blank", "trailing", "gzip", "total"])),
)
def test_any_dialect_gives_the_same_numbers(
    seed, shape, separator, marks, style, quoting, newline, encoding, extras
):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=shape) * 10.0 ** rng.integers(0, 7, shape[1])).round(2)
    names = ["Größe, cm", "b", "c d", "e;f", "g"][: shape[1]]
    rows = [
        [f"Café {at}", *(spell(x, *marks, style) for x in row)] for at, row in enumerate(values)
    ]
    if "total" in extras:
        rows.append(["Total", *(spell(x, *marks, style) for x in values.sum(axis=0))])
    if "blank" in extras:
        rows.insert(2, [""] * (shape[1] + 1))
    rows = [[*row, *[""] * ("trailing" in extras)] for row in [["shop", *names], *rows]]
    rows = (
        [["Sales by shop"], []] * ("title" in extras) + rows + [["Source: us"]] * ("note" in extras)
    )
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=newline).writerows(rows)
    content = text.getvalue().encode(encoding)

    frame = read(gzip.compress(content) if "gzip" in extras else content).frame

    assert list(frame) == ["shop", *names]
    assert frame["shop"][0] == "Café 0"
    np.testing.assert_array_equal(frame[names], values)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n\n1.5\n\n2\n3\n", {"x": [1.5, 2, 3]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("1.5,2\n4.1,1\n", {"column1": [1.5, 4.1], "column2": [2, 1]}),
        ("n,2001,2002\nA,5,3\nB,2,1\n", {"n": ["A", "B"], "2001": [5, 2], "2002": [3, 1]}),
        ("# a b\n1.0e+00 2.5e+00\n4.0e+00 1.0e+00\n", {"a": [1, 4], "b": [2.5, 1]}),
        ("  n   a\n  x  1.5\n yy 10.5\n", {"n": ["x", "yy"], "a": [1.5, 10.5]}),
        ("| n | a |\n|---|---|\n| x | 1 |\n| y | 3 |\n", {"n": ["x", "y"], "a": [1, 3]}),
        ("sep=;\na;b\n1;2\n3;1\n", {"a": [1, 3], "b": [2, 1]}),
        ("a,b\n1,2,\n3,5,\n", {"a": [1, 3], "b": [2, 5]}),
        ('a, n\n1, "x, y"\n3, z\n', {"a": [1, 3], "n": ["x, y", "z"]}),
        ("a,b\n1,2\na,b\n5,1\n", {"a": [1, 5], "b": [2, 1]}),
        ("a,b\nkg,cm\n1,2\n5,1\n", {"a": [1, 5], "b": [2, 1]}),
        ("a,b\n-,-\n1,2\n5,1\n", {"a": [1, 5], "b": [2, 1]}),
        ("a,b\nNA,NA\n1,2\n", {"a": [None, 1], "b": [None, 2]}),
        ("Report,Sales\nRows,3\n\na,b\n1,2\n3,4\n5,1\n", {"a": [1, 3, 5], "b": [2, 4, 1]}),
        (",pre,post\nn,m,m\nx,1,2\ny,2,1\n", {"n": ["x", "y"], "pre m": [1, 2], "post m": [2, 1]}),
        ("a,b\n−4,8-\n１２,'7\n", {"a": [-4, 12], "b": [-8, 7]}),
        ('a,b\n"1,23,456",1\n"12,345",2\n', {"a": [123456, 12345], "b": [1, 2]}),
        ("a,b\n12 kg,5k\n13.5 kg,7\n9 kg,9\n", {"a": [12, 13.5, 9], "b": [None, 7, 9]}),
        ("a,b\n0.38,1\n42%,2\n", {"a": [0.38, 0.42], "b": [1, 2]}),
        ("a;b\n950;1\n1.286;2\n", {"a": [950, 1286], "b": [1, 2]}),
        ("a,b\n1 - Never,TRUE\n2,false\n5 - Always,\n", {"a": [1, 2, 5], "b": [1, 0, None]}),
        ("sex,a\nM,1\nNA,2\nF,5\n", {"sex": ["M", None, "F"], "a": [1, 2, 5]}),
        ('n,a\n5\'11",1\n"two\nlines",2\n', {"n": ["5'11\"", "two\nlines"], "a": [1, 2]}),
        ("n,a\nTotal,1\nMen,2\nTotal,3\n", {"n": ["Total", "Men", "Total"], "a": [1, 2, 3]}),
    ],
)
def test_forms_that_people_write(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1251", "Москва и Санкт-Петербург"),
        ("cp932", "東京の販売データです"),
        ("cp1252", "Müller"),
        ("cp1252", "°C µm"),
        ("gb18030", "北京市销售数据"),
        ("utf-16", "Zoë"),
    ],
)
def test_encodings(encoding, word):
    assert cells(f"n,a\n{word},1\n{word}2,2\n".encode(encoding))["n"][0] == word


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("a,b,c\n", "no rows of data"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "cut off"),
        ('a,b\n1,"x\n2,y\n3,z\n', "opens in line 2"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Line 3 .* has 3 fields"),
        ("<!DOCTYPE html>\n<p>Sign in</p>", "web page"),
        (np.random.default_rng(0).bytes(5_000), "binary"),
        (gzip.compress(b"a,b\n" + b"1,2\n" * 1_000, mtime=0)[:-10], "cut off"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(DimredError, match=message):
        read(text)


def test_a_truly_ambiguous_mark_is_left_to_the_user():
    text = "a\tb\n1,286\t2\n2,500\t3\n3,100\t9\n"
    with pytest.raises(DimredError, match=r"'1,286' in a is ambiguous.*Set decimal"):
        prepare(read(text), Preparation())
    assert cells(text, decimal="point")["a"] == [1286, 2500, 3100]
    assert cells(text, decimal=",")["a"] == [1.286, 2.5, 3.1]


def test_ambiguous_dates_stay_text_until_the_user_says():
    text = "d,e,a\n01/02/2024,31/01/2024,1\n03/04/2024,01/02/2024,2\n"
    assert cells(text)["d"] == ["01/02/2024", "03/04/2024"]
    assert cells(text)["e"][1] == cells(text, dates="day-first")["d"][0] == pd.Timestamp(2024, 2, 1)


def test_a_slip_of_typing_is_not_a_new_category():
    assert set(cells("kind\n" + "white\nblack\n" * 6 + "WHITE\nblack.\n")["kind"]) == {
        "white",
        "black",
    }
    assert len(set(cells("kind\n" + "AA\n" * 9 + "Aa\naa\n")["kind"])) == 3


def test_the_header_can_be_named():
    assert cells("7,3\n1,2\n5,1\n", header=1) == {"7": [1, 5], "3": [2, 1]}
    assert cells("1,2,3,4\n9,1,5,2\n", header=0)["column1"] == [1, 9]


@settings(max_examples=100)
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                ["", "1", "2.5", "NA", "a", "Total", '"', "Agree", "1,286", "2024-01-05", "é"]
            ),
            min_size=1,
            max_size=3,
        ),
        max_size=8,
    )
)
def test_any_text_is_prepared_or_refused_with_a_reason(rows):
    try:
        values = prepare(read("\n".join(map(";".join, rows))), Preparation()).values
    except DimredError as error:
        assert "damaged" not in str(error)
    else:
        assert np.isfinite(values).all()


def test_what_turns_up_late_in_a_long_file(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 4_096)
    lines = [f'{at % 7},{at % 5},{20_000 + at * 3},"a\nb"' for at in range(2_000)]
    frame = read("\n".join(["a,b,c,n", *lines, '2.5,$70000,01234,"é"', "Source: us"])).frame
    assert frame.iloc[-1].tolist() == [2.5, 70_000, "01234", "é"]
    assert frame["b"][:-1].tolist() == [at % 5 for at in range(2_000)]


def test_roles_are_guessed_with_care():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "n": np.arange(40) + 101,
            "population": rng.permutation(40) * 977 + 5_000,
            "rank": rng.permutation(40) + 1,
            "customerID": rng.permutation(40) * 13,
            "store_id": rng.integers(3, size=40),
            "price_index": rng.permutation(40) * 3,
            "order date": rng.integers(45_000, 45_300, 40),
        }
    )
    roles = {column.name: column.role for column in read(frame.to_csv(index=False)).columns}
    assert roles == {
        **dict.fromkeys(frame, Role.INPUT),
        "n": Role.IDENTIFIER,
        "customerID": Role.IDENTIFIER,
        "store_id": Role.LABEL,
        "order date": Role.DATE,
    }


@pytest.mark.parametrize(
    ("values", "clear", "possible"),
    [
        ([1, 2, 3, 4, 5] * 8 + [99], (99,), ()),
        ([1, 2, 3, 4, 5] * 8 + [9], (), (9,)),
        ([*np.linspace(-20, 30, 40), -999], (-999,), ()),
        ([*range(18, 60, 2), 999, 999], (999,), ()),
        ([*range(0, 99, 3), 99], (), ()),
        ([*range(100, 990, 20), 999, 999], (), ()),
        ([0, 1, 2, 3] * 10 + [9], (), ()),
        ([-2, -1, 0, 1, 2] * 8, (), ()),
    ],
)
def test_missing_codes_only_where_they_are_clear(values, clear, possible):
    column = read(pd.DataFrame({"a": values}).to_csv(index=False)).columns[0]
    assert (column.missing_codes, column.possible_codes) == (clear, possible)


def test_scales_of_different_lengths_are_scored_apart():
    five = ["Strongly disagree", "Disagree", "Neutral", "Agree", "STRONGLY AGREE"]
    seven = [*five[:2], "Somewhat disagree", "Neutral", "Somewhat agree", *five[3:]]
    often = ["Never", "Rarely", "Sometimes", "Often", "Always"]
    frame = pd.DataFrame(
        {
            "a": five * 14,
            "b": [*five[1:], "Don't know"] * 14,
            "c": seven * 10,
            "d": seven[::-1] * 10,
            "e": often * 14,
            "f": often[::-1] * 14,
        }
    )
    scored = cells(frame.to_csv(index=False))
    assert scored["a"][:5] == scored["e"][:5] == [1, 2, 3, 4, 5]
    assert scored["b"][:5] == [2, 3, 4, 5, None]
    assert scored["c"][:7] == [1, 2, 3, 4, 5, 6, 7]

"""Cells that say more than a number: limits, durations, spellings and other alphabets."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dimred_core as dr
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.data.table import Role
from tests.data.reading_support import codes, read

MEASURED = ["0.4", "0.5", "0.6", "0.7", "0.8", "0.9"]


def table_of(cells, name="a", **options):
    return read(f"{name}\tb\n" + "".join(f"{cell}\t0.5\n" for cell in cells), **options)


def column(cells, name="a", **options):
    return table_of(cells, name, **options).frame[name].tolist()


@pytest.mark.parametrize(
    ("cell", "value"),
    [("<0.05", 0.025), ("< 0,3", 0.15), ("≤1", 0.5), (">200", 200), ("<-5", -5), ("<LOD", 0.2)],
)
def test_a_limit_is_a_value(cell, value):
    table = table_of([cell] * 9 + MEASURED)
    assert table.frame["a"].tolist() == [value] * 9 + [*map(float, MEASURED)]
    assert codes(table) == ["bounds-read"]
    assert column([*MEASURED, *[cell] * 9], rules_off="bounds")[-1] == cell


@pytest.mark.parametrize(
    "bands", [["<=50K", ">50K"], ["<18", "18-64", ">64"], ["<1", "1", "2", "3", ">3"]]
)
def test_bands_stay_categories(bands):
    assert column(bands * 20) == bands * 20


def test_limits_and_durations_in_a_few_new_rows_are_read_as_in_training():
    rows = "".join(f"{at / 10},{at}:30\n" for at in range(1, 20))
    data = prepare(read(f"lead,duration\n<0.1,0:10\n{rows}"), Preparation(scaling="none"))
    placed, _ = data.preparer.apply(read("lead,duration\n<0.1,0:10\n", header=1))
    np.testing.assert_allclose(placed, data.values[:1])


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.integers(-(10**6), 10**7), min_size=2, max_size=6))
def test_durations_come_back_as_python_and_pandas_write_them(seconds):
    spans = pd.to_timedelta(seconds, unit="s")
    assert column(map(str, spans)) == seconds
    assert column(map(str, spans.to_pytimedelta()), "duration") == seconds


@pytest.mark.parametrize(
    ("name", "cells", "seconds"),
    [
        ("a", ["0:02:24", "0:13:07", "0:01:00"], [144, 787, 60]),
        ("a", ["47:00:00", "12:00:00", "13:00:00"], [169_200, 43_200, 46_800]),
        ("Call length", ["2:24", "13:07", "1:00:00"], [144, 787, 3_600]),
        ("a", ["PT2M24S", "PT47H00M00S", "P1DT1S"], [144, 169_200, 86_401]),
    ],
)
def test_durations_are_seconds(name, cells, seconds):
    assert column(cells, name) == seconds
    assert column(cells, name, rules_off="times") == cells


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("a", ["09:15:00", "14:15:00", "10:15:00"]),
        ("Start", ["01:15:00", "00:15:00", "02:15:00"]),
        ("Sleep start", ["23:15:00", "00:15:00", "22:15:00"]),
        ("Time", ["00:00:01", "00:00:02", "00:00:03"]),
        ("a", ["2:10", "1:20", "3:15"]),
    ],
)
def test_times_of_day_are_no_durations(name, cells):
    assert column(cells, name) == cells


@pytest.mark.parametrize("cells", [["yes", "No", "Yes", "no", "NO"], ["y", "N", "Y", "n"]])
def test_letter_case_makes_no_class(cells):
    assert len(set(column(cells * 8))) == 2
    assert len(set(column(cells * 8, rules_off="spellings"))) == len(cells)


@pytest.mark.parametrize("cells", [["AaBb", "aabb", "AABB"], ["Co", "CO"], ["a", "A", "b", "B"]])
def test_where_letter_case_is_the_meaning(cells):
    assert column(cells * 8) == cells * 8


@pytest.mark.parametrize("spell", [str, repr, lambda x: f"[{x[0]}, {x[1]}, ..."])
def test_vectors_that_were_cut_short_are_named(spell):
    vectors = [spell(x) for x in np.random.default_rng(0).normal(size=(5, 1_500))]
    frame = pd.DataFrame({"v": vectors, "text": "[well ... so]", "a": [1.5, 2, 3, 4, 1]})
    for table in (read(frame.to_csv(index=False)), dr.load(frame)):
        assert [(note.code, note.subject) for note in table.notes] == [("vectors-cut", "v")]
        assert table.by_name["v"].role is Role.IGNORED


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1250", "Plzeň Budějovice"),
        ("cp1253", "Αθήνα Θεσσαλονίκη"),
        ("cp1254", "İzmir Eskişehir Muğla"),
        ("cp949", "서울 부산 인천"),
        ("cp1252", "“good” “bad”"),
        ("cp1252", "it’s ‘no’"),
        ("cp1252", "São Málaga Tromsø"),
    ],
)
def test_windows_code_pages(encoding, words):
    text = "n,a\n" + "".join(f"{word},1.5\n" for word in words.split())
    assert read(text.encode(encoding)).frame["n"].tolist() == words.split()


def test_an_unknown_rule_is_named():
    with pytest.raises(dr.DimredError, match=r"no rule called 'total'.*totals"):
        read("a,b\n1,2\n", rules_off="times, total")

"""The kinds of file in tests/inputs, as other people and tools write them."""

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.data.chunks import read_chunks
from dimred_core.data.loading import Reading, load_upload
from dimred_core.data.table import Role
from dimred_core.errors import DimredError

VALUES = np.random.default_rng(0).normal(50, 10, (12, 3)).round(2)
FRAME = pd.DataFrame(VALUES, columns=list("abc"))
NAMED = FRAME.set_axis([f"site {at}" for at in range(12)])


def read(text):
    return load_upload(text.encode(), "table.csv", Reading())


def inputs(text):
    table = read(text)
    return table.frame[[x.name for x in table.columns if x.role is Role.INPUT]]


def column(cells):
    return read("a\tb\n" + "".join(f"{cell}\t0.5\n" for cell in cells)).frame["a"].tolist()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.250,- €", "-35,- €", "12,50 €", "7,50-"], [1250, -35, 12.5, -7.5]),
        (["Fr. 1'250.–", "Fr. 3.50"], [1250, 3.5]),
        (["Rs. 12,34,567.50", "Rs. 3.25"], [1234567.5, 3.25]),
        (["PLN 1 250,50", "PLN 3,25"], [1250.5, 3.25]),
        (["$-", "$   (1,200.50)", "$ -", "$4.25"], [0, -1200.5, 0, 4.25]),
        (["1.5D+02", "2.5D-01"], [150, 0.25]),
        (['="1.5"', '="2.5"'], [1.5, 2.5]),
        (['="007"', '="012"'], ["007", "012"]),
        (["R1", "R2"], ["R1", "R2"]),
        (["WAHR", "FALSCH"], [1, 0]),
        (["t", "f"], [1, 0]),
        (["F", "F"], ["F", "F"]),
        (["Unchecked", "Checked"], [0, 1]),
        (["Strongly agree", "2", "3", "4", "Strongly disagree"], [5, 2, 3, 4, 1]),
        (["1 (not like me)", "2", "3", "4", "5 (just like me)"], [1, 2, 3, 4, 5]),
        (["Disagree", "Neither agree, nor disagree", "Agree"], [1, 2, 3]),
        (["AGREE", "NEITHER AGREE/DISAGREE", "DISAGREE"], [3, 2, 1]),
    ],
)
def test_cells(cells, numbers):
    assert column(cells) == numbers


@pytest.mark.parametrize("gap", [".a", ":", "(X)", "[c]", "n.s.", "not recorded", "DK"])
def test_marks_for_no_value(gap):
    found = column(["1.5", gap, "2.5", gap, "3.5", "4.5"])
    np.testing.assert_array_equal(found, [1.5, np.nan, 2.5, np.nan, 3.5, 4.5])


@pytest.mark.parametrize(
    "parts",
    [
        [NAMED, NAMED.agg(["mean", "std", "min", "max", "median", "count"]).round(2)],
        [NAMED, NAMED.agg(["sum"]).round().set_axis(["All sites"])],
        [NAMED.agg(["sum"]).set_axis(["Total"]), NAMED],
        [NAMED[:6], NAMED[:6].agg(["sum"]).set_axis(["Subtotal"]), NAMED[6:]],
    ],
)
def test_summary_lines_are_not_rows(parts):
    np.testing.assert_array_equal(inputs(pd.concat(parts).to_csv()), VALUES)


def test_rows_that_only_sound_like_summaries_stay():
    names = {"site 0": "Total", "site 10": "SD", "site 11": "Max"}
    np.testing.assert_array_equal(inputs(NAMED.rename(index=names).to_csv()), VALUES)
    matrix = read(FRAME.assign(total=VALUES @ [1, -1, 1]).corr().to_csv())
    assert (matrix.matrix, len(matrix.frame)) == ("correlation", 4)


@pytest.mark.parametrize(
    ("name", "step", "is_input"),
    [
        *((name, 7, False) for name in ("PID", "CustNo", "S.No.", "SEQN", "hhid", "Phone")),
        *((name, 0.5, False) for name in ("Subject", "", "Unnamed: 0.1", "redcap_repeat_instance")),
        *((name, 7, True) for name in ("population", "paid", "year_built")),
        ("year", 7, False),
        ("PID", 0.5, True),
    ],
)
def test_identifiers(name, step, is_input):
    text = FRAME.set_axis(1900 + (np.arange(12) * step).astype(int)).to_csv(index_label=name)
    assert inputs(text).shape[1] == 3 + is_input


def test_jottings_beside_the_table_are_not_inputs():
    header, *rows = FRAME.to_csv(index=False).split()
    lines = [f"{row},,{at if at < 2 else ''}" for at, row in enumerate(rows)]
    np.testing.assert_array_equal(inputs("\n".join([f"{header},,", *lines])), VALUES)


@pytest.mark.parametrize("width", [2, 768])
@pytest.mark.parametrize(
    "spell", [str, lambda x: str(x.tolist()), lambda x: "{" + ",".join(map(str, x)) + "}"]
)
def test_vectors_in_text_become_columns(spell, width, tmp_path):
    values = np.random.default_rng(0).normal(size=(12, width)).round(4)
    frame = pd.DataFrame({"text": NAMED.index, "label": [0, 1] * 6, "v": [*map(spell, values)]})
    np.testing.assert_array_equal(inputs(frame.to_csv(index=False)), values)
    frame.to_csv(path := tmp_path / "v.csv", index=False)
    assert next(read_chunks(path, Reading())).digest == dr.load(path).digest


@pytest.mark.parametrize("cells", [["(0, 5]", "(5, 9]"], ["[1, 2]", "[3]"], ["[a, b]", "[c, d]"]])
def test_other_brackets_stay_text(cells):
    assert column(cells) == cells


def test_aligned_text_may_have_spaces_in_its_names():
    frame = FRAME.rename(columns={"a": "Sepal length"}).assign(state=["New York", "Ohio"] * 6)
    pd.testing.assert_frame_equal(
        read(frame.to_string(index=False, col_space=14)).frame, frame, check_dtype=False
    )
    with pytest.raises(DimredError, match="spaces do not show"):
        read("state a b\n" + "New York 1.25 2.75\nOhio 3.25 4.75\nNew Mexico 5.25 6.75\n" * 4)


def test_triangles_without_names():
    distances = np.linalg.norm(VALUES[:, None] - VALUES, axis=2).round(2)
    for rows in (np.triu(distances), [row[: at + 1] for at, row in enumerate(distances)]):
        table = read("".join(" ".join(map(str, row)) + "\n" for row in rows))
        assert table.matrix == "dissimilarity"
        np.testing.assert_array_equal(table.frame.iloc[:, 1:], distances)


def test_a_diagonal_of_crosses_is_empty():
    table = read("km,A,B,C\nA,x,3,4\nB,,x,5\nC,,,x\n")
    np.testing.assert_array_equal(table.frame.iloc[:, 1:], [[0, 3, 4], [3, 0, 5], [4, 5, 0]])

"""Tables that are long, on their side, or a triangle from a journal."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import dimred_core as dr
from dimred_core.data.chunks import read_chunks
from dimred_core.data.loading import Reading
from dimred_core.data.reading import limits
from dimred_core.data.table import Role
from tests.data.reading_support import codes, read
from tests.support import ROOT

RNG = np.random.default_rng(0)
WIDE = pd.DataFrame(
    {"person": [f"P{at}" for at in range(12)], "site": ["A", "B"] * 6}
    | {f"q{at}": RNG.normal(size=12).round(2) for at in range(4)}
)
LONG = WIDE.melt(["person", "site"], var_name="question", value_name="answer")
GENES = pd.DataFrame(
    RNG.poisson(RNG.lognormal(5, 1, (40, 1)), (40, 6)),
    pd.Index([f"G{at}" for at in range(40)], name="gene_id"),
    [f"{arm}{at}" for arm in ("dark", "light") for at in range(3)],
)
CORRELATIONS = np.array([[1, 0.56, -0.45], [0.56, 1, 0.08], [-0.45, 0.08, 1]])


def csv(frame):
    return frame.to_csv(index=False)


def test_a_table_that_is_plainly_long_is_made_wide():
    table = read(csv(LONG.assign(seconds=RNG.random(48))))
    pd.testing.assert_frame_equal(table.frame, WIDE)
    assert table.by_name["person"].role is Role.IDENTIFIER
    assert codes(table) == ["made-wide"]
    assert "seconds" in table.notes[0].text
    assert codes(read(csv(LONG), long="none")) == []


@settings(max_examples=30, derandomize=True)
@given(seed=st.integers(0, 99), share=st.floats(0.3, 1))
def test_lines_in_any_order_give_the_pivot(seed, share):
    lines = LONG.sample(frac=share, random_state=seed)
    frame = read(csv(lines), long="Person, question, answer").frame.set_index("person")
    expected = lines.pivot(index="person", columns="question", values="answer")
    pd.testing.assert_frame_equal(
        frame.drop(columns="site"), expected, check_like=True, check_names=False
    )


def test_each_question_is_typed_by_itself():
    answers = {"age": ["31", "45", "27"], "q": ["Agree", "Disagree", "Neutral"], "sex": list("FMF")}
    lines = pd.DataFrame({"id": [7, 8, 9]} | answers).melt("id")
    assert read(csv(lines)).frame.iloc[0].tolist() == [7, 31, 3, "F"]


def test_two_columns_may_name_a_row():
    lines = pd.concat([LONG.assign(wave="first"), LONG.assign(wave="second")])
    assert read(csv(lines)).frame.shape == (24, 7)
    with pytest.raises(dr.DimredError, match="Several lines have person P0 and question q0"):
        read(csv(lines), long="person,question,answer")


def test_where_long_is_only_likely_the_flag_is_named():
    unnamed = LONG.rename(columns={"question": "drug", "answer": "pulse"})
    for table, flag in ((read(csv(unnamed)), "drug,pulse"), (dr.load(LONG), "question,answer")):
        assert (len(table.frame), codes(table)) == (48, ["looks-long"])
        assert f"--long person,{flag}" in table.notes[0].text


def test_repeated_visits_and_logs_are_not_long():
    visits = LONG.rename(columns={"question": "visit", "answer": "pulse"}).assign(
        mass=RNG.random(48)
    )
    log = LONG.sample(90, replace=True, random_state=0)
    assert codes(read(csv(visits))) == codes(read(csv(log))) == []


@pytest.mark.parametrize(
    ("frame", "long", "message"),
    [
        (LONG, "person,question", "three different columns"),
        (LONG, "person,questoin,answer", "Did you mean question"),
        (LONG.replace({"P3": None}), "person,question,answer", "person is empty in 4 lines"),
        (LONG.assign(a=range(48), b=range(48)), "a,b,answer", "limit of 1,000 cells"),
    ],
)
def test_what_cannot_be_made_wide(frame, long, message, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 1_000)
    with pytest.raises(dr.DimredError, match=message):
        read(csv(frame), long=long)


@pytest.mark.parametrize(
    ("frame", "options"), [(LONG, {}), (GENES.reset_index(), {"transpose": True})]
)
def test_a_reshaped_table_comes_in_one_chunk(frame, options, tmp_path):
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    (chunk,) = read_chunks(path, Reading(**options), chunk_cells=10)
    assert chunk.digest == dr.load(path, **options).digest


def test_transposing():
    annotated = GENES.reset_index().assign(about="a kinase")
    for table in (read(csv(annotated), transpose=True), dr.load(GENES, transpose=True)):
        frame = table.frame.set_index("row name")
        pd.testing.assert_frame_equal(frame, GENES.T, check_names=False)
    np.testing.assert_array_equal(
        dr.load(GENES.to_numpy(), transpose=True).frame.iloc[:, 1:], GENES.T
    )
    with pytest.raises(dr.DimredError, match="no column of numbers"):
        read("a,b\nx,y\nz,w\n", transpose=True)


def test_a_loaded_table_and_a_sparse_matrix_can_be_reshaped():
    assert dr.load(dr.load(LONG), long="person,question,answer").digest == dr.load(WIDE).digest
    matrix = sparse.csr_array(GENES.to_numpy())
    for source in (matrix, dr.load(matrix)):
        np.testing.assert_array_equal(dr.load(source, transpose=True).sparse.toarray(), GENES.T)
    with pytest.raises(dr.DimredError, match="wide already"):
        dr.load(matrix, long="0,1,2")


@settings(max_examples=150, derandomize=True)
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                ["", "1", "2", ".5*", "<1", "a", "b", "M", "a Total", "0:01:00", "2024-01-05"]
            ),
            min_size=3,
            max_size=3,
        ),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from(["id,item,value", "V,1,2", "year,M,customer"]),
    st.sampled_from([None, "transpose", "long"]),
)
def test_any_small_table_is_reshaped_or_refused_with_a_reason(rows, header, option):
    options = {option: header if option == "long" else True} if option else {}
    try:
        table = read("\n".join([header, *map(",".join, rows)]), **options)
    except dr.DimredError as error:
        assert "damaged" not in str(error)
    else:
        assert table.frame.columns.is_unique and len(table.frame)


def test_a_line_of_words_becomes_a_label():
    table = read("what;Al;Bo;Cy\nmass;70,5;81;64\nteam;red;blue;red\nage;31;;27\n", transpose=True)
    assert table.frame.iloc[0].tolist() == ["Al", 70.5, "red", 31]
    assert table.by_name["team"].role is Role.LABEL


@pytest.mark.parametrize(
    ("frame", "is_likely"),
    [
        (GENES, True),
        (GENES.rename_axis("name").set_axis([f"Sample {at}" for at in range(6)], axis=1), True),
        (GENES.rename_axis("country"), False),
        (GENES.apply(RNG.permutation), False),
    ],
)
def test_samples_in_columns_are_noticed(frame, is_likely):
    table = read(frame.to_csv())
    assert (len(table.frame), codes(table)) == (40, ["looks-transposed"] * is_likely)


@pytest.mark.parametrize(
    "text",
    [
        "Variable,M,SD,1,2,3\n1. A,3.2,0.7,-,,\n2. B,2.6,0.8,.56**,-,\n3. C,2.5,1.1,-.45*,.08,-\n",
        ",Mean (SD),(1),(2)\n(1) A,3.2 (0.7),,\n(2) B,2.6 (0.8),.56†,\n(3) C,2 (1),−.45,.08\n",
        "V;1.;2.;3.;M;SD\nA;(,8);0,56**;-0,45**;3,2;0,7\nB;;(,9);0,08;2,6;0,8\nC;;;(,7);2,5;1,1\n",
        "V,A,B,C\nA,1,,\nB,.56,1,\nC,-.45,.08,1\nM,3.2,2.6,2.5\nSD,0.7,0.8,1.1\n",
        "#,V,α,1,2,3\n1,A,.8,1,,\n2,B,.9,.56 ***,1,\n3,C,.7,-.45,.08ns,1\n",
    ],
)
def test_a_journals_triangle(text):
    table = read(text)
    assert (table.matrix, list(table.frame)[1:]) == ("correlation", list("ABC"))
    np.testing.assert_array_equal(table.frame.iloc[:, 1:], CORRELATIONS)
    assert read(text, input="rows").matrix is None


def test_a_triangle_gives_its_number_of_rows():
    path = ROOT / "tests" / "inputs" / "libreoffice_correlations.xls"
    assert (dr.load(path).observations, dr.load(path, n=90).observations) == (1_204, 90)
    assert dr.load(path).frame["Tense"].tolist() == [-0.45, -0.38, 1, -0.03]
    assert dr.load(path, rules_off="journal").matrix is None
    text = "V,M,1,2\nA,3,,\nB,2,.56,\nC,2,-.45,.08\nNote: n = 120 to 135\n"
    assert (read(text).matrix, read(text).observations) == ("correlation", None)


@pytest.mark.parametrize(
    "text",
    [
        "item,M,SD,1,2,3\nA,3.2,0.7,.2,.5,.3\nB,2.6,0.8,.1,.6,.3\nC,2.5,1.1,.4,.4,.2\n",
        "cohort,n,1,2,3\nA,30,25,,\nB,20,18,12,\nC,25,21,15,9\n",
    ],
)
def test_shares_and_cohorts_are_no_correlations(text):
    assert read(text).matrix is None

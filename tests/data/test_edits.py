"""A table belongs to whoever loaded it: their edits count, and nobody else's do."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import dimred_core as dr
from benchmarks.cell_tables import annotated, planted_counts
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from tests.meddling import contents

pytestmark = pytest.mark.filterwarnings("ignore:The inplace keyword")


def people(width=4):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30, width)), np.arange(30) * 3).add_prefix("x")
    return frame.assign(
        visits=rng.integers(0, 50, 30),
        city=rng.choice(["Oslo", "Lima"], 30),
        joined=pd.date_range("2020-01-01", periods=30),
    )


def set_cell(name, value):
    def edit(frame):
        frame.iloc[3, frame.columns.get_loc(name)] = value

    return edit


EDITS = {
    "a number": set_cell("x0", 7.5),
    "a gap": set_cell("x1", np.nan),
    "a count": set_cell("visits", 61),
    "a word": set_cell("city", "Rome"),
    "a date": set_cell("joined", pd.Timestamp("1999-01-01")),
    "a column": lambda frame: frame.__setitem__("x1", frame["x1"] ** 2),
    "a new column": lambda frame: frame.__setitem__("new", np.sin(np.arange(len(frame)))),
    "a new kind": lambda frame: frame.__setitem__("x2", np.where(frame["x0"] > 0, "p", "q")),
    "a dropped column": lambda frame: frame.drop(columns="x3", inplace=True, errors="ignore"),
    "a new name": lambda frame: frame.rename(columns={"x3": "y"}, inplace=True),
    "dropped rows": lambda frame: frame.drop(frame.index[:2], inplace=True),
    "a new row": lambda frame: frame.loc.__setitem__(1_000, frame.iloc[0]),
    "sorted rows": lambda frame: frame.sort_values("x0", inplace=True),
    "a new index": lambda frame: frame.reset_index(drop=True, inplace=True),
    "a named index": lambda frame: setattr(frame.index, "name", "person"),
}


def assert_same_fit(table, frame):
    ours, fresh = dr.fit(table), dr.fit(frame)
    pd.testing.assert_frame_equal(ours.coordinates, fresh.coordinates)
    assert (ours.data_digest, ours.columns) == (fresh.data_digest, fresh.columns)
    assert ours.coordinates.index.name == frame.index.name


@pytest.mark.parametrize("width", [4, 120])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_counts_for_its_own_table_alone(edit, width):
    table, frame = dr.load(people(width)), people(width)
    before, held = contents(dr.fit(table)), dr.load(table)
    assert not table.is_edited
    for edited in (table.frame, frame):
        EDITS[edit](edited)
    assert table.is_edited and not held.is_edited
    assert_same_fit(table, frame)
    assert contents(dr.fit(held)) == contents(dr.fit(people(width))) == before
    pd.testing.assert_frame_equal(held.frame, people(width))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(list(EDITS)), min_size=2, max_size=4))
def test_edits_between_fits_add_up(edits):
    table, frame = dr.load(people()), people()
    for edit in edits:
        for edited in (table.frame, frame):
            EDITS[edit](edited)
        assert_same_fit(table, frame)


def test_new_rows_are_placed_as_edited():
    result, table = dr.fit(people()), dr.load(people())
    table.frame.rename(columns={"x0": "x1", "x1": "x0"}, inplace=True)
    pd.testing.assert_frame_equal(result.transform(table), result.transform(table.frame))
    assert not result.transform(table).equals(result.coordinates)


def test_a_replaced_frame_and_a_pickled_edit_count_too():
    table = dr.load(people())
    assert_same_fit(replace(table, frame=table.frame.head(20)), people().head(20))
    assert not pickle.loads(pickle.dumps(table)).is_edited
    EDITS["a number"](table.frame)
    assert_same_fit(pickle.loads(pickle.dumps(table)), table.frame)


def test_what_the_source_said_is_kept_and_what_was_guessed_is_guessed_again(tmp_path):
    answers = ["Disagree", "Neutral", "Agree", "Strongly agree", "Strongly disagree"] * 6
    people().assign(q1=answers, id=range(1, 31)).to_csv(tmp_path / "survey.csv", index=False)
    table = dr.load(tmp_path / "survey.csv")
    assert table.by_name["q1"].words and table.by_name["id"].role is Role.IDENTIFIER
    table.frame.drop(index=[0], inplace=True)
    table.frame.rename(columns={"id": "weight"}, inplace=True)
    table.frame["weight"] = np.cos(table.frame["weight"])
    edited = dr.load(table)
    assert edited.by_name["q1"] == table.by_name["q1"] and edited.notes == table.notes
    assert edited.by_name["weight"].role is Role.INPUT and edited.name == table.name

    digits = dr.load("sample:digits")
    digits.frame.drop(index=range(100, len(digits.frame)), inplace=True)
    assert [c.role for c in dr.load(digits).columns] == [c.role for c in digits.columns]


def test_an_edited_matrix_is_still_a_matrix():
    table = dr.load(people().iloc[:, :4].corr(), input="correlation", n=30)
    before = dr.fit(table).model.eigenvalues
    table.frame.loc[0, "x1"] = table.frame.loc[1, "x0"] = 0.9
    assert (dr.load(table).matrix, dr.load(table).observations) == ("correlation", 30)
    assert dr.fit(table).model.eigenvalues[0] > max(1.9, before[0])


def test_a_sparse_table_is_read_again_or_refuses_the_edit():
    matrix = sparse.random_array((40, 10), density=0.4, rng=0, format="csr")
    table = dr.load(matrix)
    before = dr.fit(table, "svd").points
    with pytest.raises(ValueError, match="read-only"):
        table.sparse.data[0] = 5
    table.sparse.data = table.sparse.data**2
    table.frame["side"] = ["left", "right"] * 20
    assert dr.load(table).by_name["side"].role is Role.LABEL
    assert np.array_equal(dr.fit(table, "svd").points, dr.fit(matrix.power(2), "svd").points)
    assert np.array_equal(dr.fit(matrix, "svd").points, before)
    table.frame.drop(index=[0], inplace=True)
    with pytest.raises(DimredError, match="no longer have the same rows"):
        dr.load(table)


SOURCES = {
    "array": lambda cells: cells,
    "frame": lambda cells: pd.DataFrame(cells, pd.Index(cells[:, 0], copy=False), copy=False),
    "arrow": lambda cells: pa.table({"a": cells[:, 0], "b": cells[:, 1]}),
    "dict": lambda cells: {"a": cells[:, 0], "b": cells[:, 1]},
    "dates": lambda cells: pd.DataFrame({"on": cells[:, 0].view("M8[ns]")}, copy=False),
}


@pytest.mark.parametrize("source", SOURCES)
def test_writing_to_what_was_passed_in_changes_nothing(source):
    cells = np.asfortranarray(np.random.default_rng(0).uniform(1, 2, (20, 2)))
    table = dr.load(SOURCES[source](cells))
    before = contents(table)
    cells[:] = 0
    assert contents(table) == before


@pytest.mark.parametrize("edit", EDITS)
def test_editing_the_frame_that_was_passed_in_changes_nothing(edit):
    table = dr.load(frame := people())
    EDITS[edit](frame)
    pd.testing.assert_frame_equal(table.frame, people())


def test_an_unedited_table_is_neither_compared_nor_copied(monkeypatch):
    table = dr.load(people())
    monkeypatch.delattr(pd.core.generic.NDFrame, "equals")
    again = dr.load(table)
    assert np.shares_memory(again.frame["x0"].to_numpy(), table.frame["x0"].to_numpy())


def test_edited_cells_keep_their_genes():
    pytest.importorskip("anndata")
    table = dr.load(annotated(*planted_counts(60, 120, types=2, depth=800)))
    genes = table.expression.values.toarray()
    table.frame["batch"] = ["early", "late"] * 30
    assert (dr.load(table).expression.values.toarray() == genes).all()
    table.frame.drop(table.frame.index[:5], inplace=True)
    assert (dr.load(table).expression.values.toarray() == genes[5:]).all()
    table.frame.reset_index(drop=True, inplace=True)
    assert (dr.load(table).expression.values.toarray() == genes[5:]).all()
    table.frame["cell"] = "renamed"
    with pytest.raises(DimredError, match="genes"):
        dr.load(table)

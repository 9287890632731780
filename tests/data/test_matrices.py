import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.data.loading import Reading, load_upload
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from tests.support import REFERENCE_DATA

DISTANCES = np.array([[0, 3, 4, 6], [3, 0, 5, 7], [4, 5, 0, 8], [6, 7, 8, 0]])


def read(text, **options):
    return prepare(load_upload(text.encode(), "t.csv", Reading(**options)), Preparation())


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",A,B,C,D\nA,0\nB,3,0\nC,4,5,0\nD,6,7,8,0\n", {}),
        (",A,B,C,D\nA,0,3,4,6\nB,0,0,5,7\nC,0,0,0,8\nD,0,0,0,0\n", {}),
        (",a,b,c,Dd\nA,0,3,4,6\nB,3,0,5,7\nC,4,5,0,8\nD,6,7,8,0\n", {}),
        ("A,B,C,D\n0,3,4,6\n3,0,5,7\n4,5,0,8\n6,7,8,0\n", {}),
        ("km,A,B,C,D\nA,-,3,4,6\nB,,-,5,7\nC,,,-,8\nD,,,,-\n", {}),
        (",A,B,C\nB,3\nC,4,5\nD,6,7,8\n", {"input": "dissimilarity"}),
        (",B,C,D\nA,3,4,6\nB,,5,7\nC,,,8\n", {"input": "dissimilarity"}),
    ],
)
def test_each_way_of_writing_distances(text, options):
    data = read(text, **options)
    assert (data.matrix, data.columns) == ("dissimilarity", tuple("ABCD"))
    np.testing.assert_array_equal(data.values, DISTANCES)


def test_an_empty_diagonal_is_not_guessed():
    triangle = ",A,B,C,D\nA,,,,\nB,3,,,\nC,4,5,,\nD,6,7,8,\n"
    with pytest.raises(dr.DimredError, match="closer or farther"):
        read(triangle)
    data = read(f"Similarity ratings\n\n{triangle}")
    assert data.matrix == "similarity"
    assert (np.diag(data.values) > 8).all()


def test_a_correlation_table_from_a_paper():
    data = read("V,1,2,3,4\nAnx,1,,,\nDep,.45**,1,,\nJoy,-.30*,-.2,1,\nAge,.1,.05,,1\n", n=120)
    assert (data.matrix, data.observations, data.columns[2]) == ("correlation", 120, "Joy")
    np.testing.assert_array_equal(data.values[2], [-0.3, -0.2, 1, np.nan])


def test_leaving_out_an_item_takes_its_row_and_column():
    frame = pd.DataFrame(DISTANCES, list("ABCD"), list("ABCD"))
    data = prepare(dr.load(frame), Preparation(exclude="b"))
    assert data.frame["name"].tolist() == list(data.columns) == list("ACD")
    np.testing.assert_array_equal(data.values, DISTANCES[np.ix_([0, 2, 3], [0, 2, 3])])


def test_what_is_not_a_matrix():
    assert dr.load(pd.DataFrame(np.random.default_rng(0).normal(size=(5, 5)))).matrix is None
    assert dr.load(np.eye(5)).matrix is None
    assert dr.load(REFERENCE_DATA / "eurodist.csv", input="rows").matrix is None
    with pytest.raises(dr.DimredError, match="50 rows and 4 numeric columns"):
        dr.load(REFERENCE_DATA / "usarrests.csv", input="correlation")


@pytest.mark.parametrize("codes", [(), ("8",)])
def test_a_missing_code_is_not_passed_over_in_silence(codes):
    table = load_upload(b",A,B,C,D\nA,0\nB,3,0\nC,4,5,0\nD,6,7,8,0\n", "t.csv", Reading())
    notes = prepare(table, Preparation(missing_codes=codes)).notes
    assert any(note.code == "matrix-cells-kept" for note in notes) == bool(codes)

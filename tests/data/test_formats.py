import gzip
import pickle
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import io, sparse

import dimred_core as dr
from dimred_core.data.loading import Reading, load_upload
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import prepare
from dimred_core.data.table import Role

FRAME = pd.DataFrame(
    {
        "name": ["Zoë", "Bo", None, "Di", "Ed"],
        "a": [1.286, 2.5, np.nan, -4.125, 1e6],
        "b": [3, 1, 4, 1, 5],
    }
)
WRITERS = {
    "t.csv": lambda path: FRAME.to_csv(path, index=False),
    "t.tsv.gz": lambda path: FRAME.to_csv(path, index=False, sep="\t"),
    "t.csv.zip": lambda path: FRAME.to_csv(path, index=False),
    "t.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "t.ods": lambda path: FRAME.to_excel(path, index=False),
    "t.parquet": FRAME.to_parquet,
    "misnamed.csv": FRAME.to_parquet,
    "t.feather": FRAME.to_feather,
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "t.jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "t.json": lambda path: FRAME.to_json(path, orient="records", indent=1),
    "t.sav": lambda path: pyreadstat.write_sav(FRAME.fillna({"name": ""}), path),
    "t.dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(name, tmp_path):
    WRITERS[name](tmp_path / name)
    table = dr.load(tmp_path / name)
    pd.testing.assert_frame_equal(table.frame, FRAME)
    assert table.digest == dr.load(FRAME).digest != dr.load(FRAME[::-1]).digest
    assert load_upload((tmp_path / name).read_bytes(), name, Reading()).digest == table.digest


@pytest.mark.parametrize("name", sorted(set(WRITERS) - {"t.csv"}))
def test_half_a_file_is_refused(name, tmp_path):
    WRITERS[name](tmp_path / name)
    content = (tmp_path / name).read_bytes()
    with pytest.raises(dr.DimredError, match="cut off"):
        load_upload(content[: len(content) // 2], name, Reading())


def test_a_sheet_can_be_chosen(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        FRAME.to_excel(book, sheet_name="First", index=False)
        FRAME[:3].to_excel(book, sheet_name="Second", index=False)
    assert (dr.load(path).sheet, dr.load(path).sheets) == ("First", ("First", "Second"))
    assert len(dr.load(path, sheet="second ").frame) == len(dr.load(path, sheet=2).frame) == 3
    with pytest.raises(dr.DimredError, match="First and Second"):
        dr.load(path, sheet="Third")


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_vectors_become_columns(suffix, tmp_path):
    vectors = np.random.default_rng(0).integers(9, size=(6, 4)) / 4
    frame = pd.DataFrame({"label": [0, 1] * 3, "v": [*map(list, vectors[:5]), None]})
    path = tmp_path / f"t.{suffix}"
    frame.to_parquet(path) if suffix == "parquet" else frame.to_json(
        path, orient="records", lines=True
    )
    for source in (path, frame):
        data = prepare(dr.load(source), Preparation(scaling="none"))
        assert (data.columns, data.named(Role.LABEL)) == (("v_0", "v_1", "v_2", "v_3"), ["label"])
        np.testing.assert_array_equal(data.values, vectors[:5])


def test_value_labels_show_when_a_column_describes_rows(tmp_path):
    frame = pd.DataFrame({"sex": [1.0, 2, 2, 9], "a": [1.5, 2, 4, 1]})
    about = {
        "variable_value_labels": {"sex": {1: "Male", 2: "Female"}},
        "missing_ranges": {"sex": [9]},
    }
    pyreadstat.write_sav(frame, tmp_path / "t.sav", column_labels=["Sex", "Score"], **about)
    data = prepare(dr.load(tmp_path / "t.sav"), Preparation(label="sex", where="sex = female"))
    assert data.frame["sex"].tolist() == ["Female", "Female"]
    assert data.table.by_name["a"].description == "Score"


def test_sparse_files_stay_sparse(tmp_path):
    matrix = sparse.random_array((40, 9), density=0.4, rng=0).tocsc()
    sparse.save_npz(tmp_path / "t.npz", matrix)
    io.mmwrite(tmp_path / "t.mtx", matrix)
    (tmp_path / "t.mtx.gz").write_bytes(gzip.compress((tmp_path / "t.mtx").read_bytes()))
    for source in (matrix, *tmp_path.iterdir()):
        data = prepare(dr.load(source), Preparation())
        expected = matrix.toarray() / matrix.toarray().std(axis=0, ddof=1)
        np.testing.assert_allclose(data.values.toarray(), expected)
        for new_rows in (matrix, matrix.toarray()):
            np.testing.assert_allclose(
                data.preparer.apply(dr.load(new_rows))[0].toarray(), expected
            )


def test_arrays_are_copied_and_every_column_is_an_input(tmp_path):
    array = np.column_stack([np.arange(20.0), np.arange(20.0) ** 2])
    np.save(tmp_path / "t.npy", array.astype(">f4"))
    table = dr.load(array)
    array[0] = 5
    assert table.digest == dr.load(tmp_path / "t.npy").digest
    assert table.frame.iloc[0].tolist() == [0, 0]
    assert prepare(table, Preparation()).columns == ("0", "1")


def test_a_dataframe_keeps_its_index_and_types():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3], "Int64"),
            ("x", "y"): pd.array([True, None, False], "boolean"),
            "kind": pd.Categorical([10, 20, 10]),
            "digit": ["1", "2", "1"],
            "mixed": np.array([1.286, "2,5", None], object),
            "when": pd.date_range("2025-01-01", periods=3, tz="Europe/Paris"),
        },
        index=["r", "r", "s"],
    )
    data = prepare(dr.load(frame), Preparation(scaling="none", missing="pairwise"))
    assert data.columns == ("0", "x y", "mixed")
    assert data.frame.index.tolist() == ["r", "r", "s"]
    np.testing.assert_array_equal(
        data.values, [[1, 1, 1.286], [np.nan, np.nan, 2.5], [3, 0, np.nan]]
    )


def test_a_multi_index_is_kept():
    frame = FRAME.set_index(["name", pd.Index(range(5))])
    assert dr.fit(frame, "pca").coordinates.index.equals(frame.index)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(tmp_path):
    trap = np.array([Trap(tmp_path / "sprung")], object)
    np.save(tmp_path / "t.npy", trap)
    np.savez(tmp_path / "t.npz", data=trap, format=trap, shape=trap)
    (tmp_path / "t.pkl").write_bytes(pickle.dumps(trap))
    for name in ("t.npy", "t.npz", "t.pkl"):
        with pytest.raises(dr.DimredError, match="pickle"):
            dr.load(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def test_what_is_not_a_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("a.csv", "a")
        archive.writestr("b.csv", "b")
    for source, message in (
        (tmp_path / "t.zip", "a.csv and b.csv"),
        (tmp_path / "absent.csv", "no file"),
        (tmp_path, "no Parquet files"),
        ([[1, 2], [3]], "differ in length"),
        (None, "no rows"),
        (pd.DataFrame(), "no rows"),
    ):
        with pytest.raises(dr.DimredError, match=message):
            dr.load(source)

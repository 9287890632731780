import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.data import chunks
from tests.support import REFERENCE_DATA


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, 1)) + 0.5 * rng.normal(size=(rows, 5))
    return pd.DataFrame(values.round(4), columns=list("abcde")).assign(
        name=[f"Customer {seed}-{row}" for row in range(rows)],
        plan=rng.choice(["gold", "basic"], rows),
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    customers(400, 0).to_csv(folder / "old.csv", index=False)
    assert (
        main(["run", str(folder / "old.csv"), "--categorical", "plan", "--out", str(folder)]) == 0
    )
    return folder


@pytest.fixture
def apply(trained, tmp_path):
    def run(frame, status=0):
        frame.to_csv(tmp_path / "new.csv", index=False)
        out = tmp_path / "out"
        command = ["apply", trained / "project.dimred", tmp_path / "new.csv", "--out", out]
        assert main(list(map(str, command))) == status
        if status == 0:
            return pd.read_csv(out / "coordinates.csv"), json.loads(
                (out / "result.json").read_text()
            )
        return None

    return run


def test_training_rows_land_on_their_own_points_in_any_column_order(apply, trained):
    placed, result = apply(customers(400, 0).iloc[:, ::-1])
    fitted = pd.read_csv(trained / "coordinates.csv")
    assert list(placed) == [
        "row",
        "name",
        "mostly_missing",
        "unusual",
        "remoteness",
        "dim1",
        "dim2",
    ]
    pd.testing.assert_frame_equal(placed[list(fitted)], fitted)
    assert result["drift"]["shifted"] is False
    assert result["findings"][0].startswith("There is no sign of a shift")
    assert result["rows"] == {"read": 400, "used": 400}


def test_a_shift_is_reported_with_its_column(apply, capsys):
    new = customers(100, 1)
    new["c"] += 1.1
    new.loc[7, "a"] = 90
    placed, result = apply(new)
    assert (result["drift"]["shifted"], result["drift"]["columns"]) == (True, ["c"])
    assert placed["unusual"][7]
    assert "The 100 new rows have shifted, in c." in capsys.readouterr().out


def test_one_row_with_an_unseen_category_is_placed_and_reported(apply, trained):
    new = customers(1, 2).assign(plan="platinum")
    placed, result = apply(new)
    expected = dr.fit(trained / "old.csv", categorical="plan").transform(new)
    np.testing.assert_allclose(placed[["dim1", "dim2"]], expected)
    assert any("platinum" in note["text"] for note in result["notes"])


def test_a_missing_column_is_named_and_earlier_output_survives(apply, tmp_path, capsys):
    placed, _ = apply(customers(20, 1))
    apply(customers(30, 2).drop(columns="d"), status=2)
    assert "needs: d." in capsys.readouterr().err
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out" / "coordinates.csv"), placed)


def test_chunks_give_what_the_whole_file_gives(apply, monkeypatch):
    new = customers(30_000, 3)
    new.loc[::50, "b"] = np.nan
    whole, whole_result = apply(new)
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 20_000)
    parts, result = apply(new)
    pd.testing.assert_frame_equal(parts, whole)
    assert result["drift"] == whole_result["drift"]
    (about_gaps,) = [note["text"] for note in result["notes"] if "missing" in note["text"]]
    assert "later chunk" in about_gaps


def test_memory_does_not_grow_with_the_file(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 14_000)
    peaks = []
    for rows in (6_000, 6_000, 30_000):
        customers(rows, 4).to_parquet(tmp_path / "new.parquet")
        command = ["apply", trained / "project.dimred", tmp_path / "new.parquet", "--out", tmp_path]
        tracemalloc.start()
        assert main(list(map(str, command))) == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]


def test_the_input_is_never_overwritten(trained, tmp_path, capsys):
    file = tmp_path / "coordinates.csv"
    customers(20, 1).to_csv(file, index=False)
    assert main(["apply", str(trained / "project.dimred"), str(file), "--out", str(tmp_path)]) == 2
    assert "overwrite" in capsys.readouterr().err


def test_a_model_of_a_matrix_says_that_it_has_no_rows(tmp_path, capsys):
    matrix = str(REFERENCE_DATA / "harman74.csv")
    assert main(["run", matrix, "--out", str(tmp_path)]) == 0
    assert (
        main(["apply", str(tmp_path / "project.dimred"), "sample:wine", "--out", str(tmp_path)])
        == 2
    )
    assert "fitted to a matrix" in capsys.readouterr().err


def test_the_models_row_filter_applies_to_new_rows_too(tmp_path):
    frame = customers(400, 0)
    frame.to_csv(file := tmp_path / "all.csv", index=False)
    assert main(["run", str(file), "--where", "a > 0", "--out", str(tmp_path / "model")]) == 0

    def applied(*flags):
        words = ["apply", tmp_path / "model" / "project.dimred", file, "--out", tmp_path / "out"]
        assert main([*map(str, words), *flags]) == 0
        result = json.loads((tmp_path / "out" / "result.json").read_text())
        return pd.read_csv(tmp_path / "out" / "coordinates.csv")["dim1"].notna(), result

    is_placed, result = applied()
    assert list(is_placed) == list(frame["a"] > 0)
    assert (result["drift"]["shifted"], result["rows"]["used"]) == (False, is_placed.sum())
    is_placed, result = applied("--all-rows")
    assert is_placed.all() and result["drift"]["shifted"]


def test_a_row_with_no_answers_gets_no_place_and_a_thin_one_is_flagged(apply, trained):
    new = customers(40, 1)
    new.loc[3, [*"abcde", "plan"]] = np.nan
    new.loc[5, [*"abcd"]] = np.nan
    placed, result = apply(new)
    assert list(placed.index[placed["dim1"].isna()]) == [3]
    assert {"empty-rows", "rows-mostly-missing"} <= {note["code"] for note in result["notes"]}
    saved = dr.open(trained / "project.dimred")
    assert saved.drift(new).figures
    assert saved.drift(new.loc[[3]]).findings[0].code == "drift-unchecked"
    scores = dr.fit(trained / "old.csv").transform(new)
    assert list(scores.index[scores["dim1"].isna()]) == [3]


def test_a_new_row_with_few_answers_is_flagged():
    study = dr.Study("sample:wine")
    rows = study.table.frame.head(3).copy()
    rows.loc[1, list(study.prepared().columns[2:])] = np.nan
    assert list(study.place(rows)["mostly_missing"]) == [False, True, False]

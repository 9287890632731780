"""Small files that would unpack to too much are refused, with little memory to spare."""

import gzip
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import feather, parquet

import dimred_core as dr
from dimred_core.data.reading import limits

CAPPED = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (700 * 2**20,) * 2)
import dimred_core as dr
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        dr.load(path)
    except dr.DimredError as error:
        print(type(error).__name__, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_bombs_are_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**20) * 2_000)
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(b"1" * 2**22) * 2_000)
    with xlsxwriter.Workbook(tmp_path / "c.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with (tmp_path / "d.npy").open("wb") as file:
        about = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, about)
    (tmp_path / "e.mtx").write_text(
        "%%MatrixMarket matrix coordinate real general\n2000000000 5 1\n1 1 1\n"
    )
    long_text = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    parquet.write_table(pa.table({"a": long_text}), tmp_path / "f.parquet")
    feather.write_feather(pa.table({"a": pa.nulls(10**8)}), tmp_path / "g.feather")
    with (tmp_path / "h.csv").open("wb") as file:
        file.write(b"a,b\n1,2\n" * 100)
        file.truncate(limits.BYTES + 1)

    refusals = assert_all_refused(tmp_path, 8)
    assert refusals.startswith("DimredError a.csv.gz")  # TooLarge would be read in chunks


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_cells_that_a_file_leaves_out_are_counted_before_they_are_made(tmp_path):
    flat = [{f"k{(at + step) % 30_000}": 1 for step in range(3)} for at in range(30_000)]
    nested = [{f"a{at % 170}": {f"b{at // 170}": 1}} for at in range(30_000)]
    for name, records in {"flat": flat, "nested": nested, "listed": [{"a": flat}, {}]}.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    documents = {
        "flat": flat,
        "nested": nested,
        "wrapped": {"data": flat},
        "columns": dict(enumerate(flat)),
        "scalars": {f"s{at}": 1 for at in range(30_000)} | {"k0": [1] * 30_000},
        "ragged": [[1] * 30_000, *[[1]] * 30_000],
    }
    for name, document in documents.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(document))
    vectors = pa.FixedSizeListArray.from_arrays(pa.nulls(10**9), 50_000)
    feather.write_feather(pa.table({"v": vectors}), tmp_path / "vectors.feather")
    np.lib.format.open_memmap(tmp_path / "bytes.npy", "w+", "i1", (10**5, 10**4))

    assert_all_refused(tmp_path, 11)


def test_records_within_the_limits_may_differ_in_their_fields(tmp_path, monkeypatch):
    records = [{"a": {"x": at, "y": 1}, f"k{at % 3}": at / 2} for at in range(10)]
    (tmp_path / "t.json").write_text(json.dumps(records))
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, records)))
    monkeypatch.setattr(limits, "CELLS", 50)
    assert [dr.load(path).frame.shape for path in tmp_path.iterdir()] == [(10, 5)] * 2


@pytest.mark.parametrize(
    "shape", [list, lambda x: dict(enumerate(x)), lambda x: [*map(pd.Series, x)]]
)
def test_records_in_memory_are_counted_before_a_frame_is_made(shape, monkeypatch):
    data = shape([{f"k{at}": 1.5} for at in range(30)])
    assert dr.load(data, input="rows").frame.shape == (30, 30)
    monkeypatch.setattr(limits, "CELLS", 899)
    monkeypatch.setattr(pd.DataFrame, "__init__", lambda *_: pytest.fail("A frame was made."))
    with pytest.raises(dr.DimredError, match="899 cells"):
        dr.load(data)


def test_vectors_count_together(monkeypatch):
    frame = pd.DataFrame({name: [[1.0, 2.0, 3.0], *[None] * 9] for name in "abc"})
    monkeypatch.setattr(limits, "CELLS", 80)
    assert dr.load(frame[["a", "b"]]).frame.shape == (10, 6)
    with pytest.raises(dr.DimredError, match="80 cells"):
        dr.load(frame)


def test_lists_of_records_in_a_frame_stay_as_they_are():
    frame = pd.DataFrame({"tags": [[{"a": 1}], [{"b": 2}]], "x": [1.5, 2]})
    assert dr.load(frame).frame["tags"].tolist() == ["[{'a': 1}]", "[{'b': 2}]"]


def assert_all_refused(folder, count):
    single = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, folder], capture_output=True, text=True, env=single
    )

    assert ["limit" in line for line in run.stdout.splitlines()] == [True] * count, run
    return run.stdout


@pytest.mark.parametrize(
    ("limit", "most", "message"),
    [("ROWS", 49, "49 rows"), ("COLUMNS", 3, "4 columns"), ("CELLS", 190, "190 cells")],
)
@pytest.mark.parametrize("suffix", ["csv", "parquet", "feather"])
def test_each_limit_is_stated(limit, most, message, suffix, tmp_path, monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 4)), columns=list("abcd"))
    path = tmp_path / f"t.{suffix}"
    frame.to_csv(path, index=False) if suffix == "csv" else getattr(frame, f"to_{suffix}")(path)
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(dr.DimredError, match=message):
        dr.load(path)


def test_a_workbook_is_judged_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**21)
    with pytest.raises(dr.DimredError, match="unpacks to more than the limit of 1 MB"):
        dr.load(tmp_path / "t.xlsx")

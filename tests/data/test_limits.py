"""Small files that would unpack to too much are refused, with little memory to spare."""

import gzip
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

    single = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True, env=single
    )

    assert ["limit" in line for line in run.stdout.splitlines()] == [True] * 8, run
    assert run.stdout.startswith("DimredError a.csv.gz")  # TooLarge would be read in chunks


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

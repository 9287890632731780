import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import dimred_core as dr
from dimred_core.cli import main
from dimred_core.data import chunks
from dimred_core.data.loading import Reading
from dimred_core.data.reading import limits
from dimred_core.project.archive import open_project

ROWS = 9_000


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """One table in three forms. Much of what matters about it shows only in its last rows."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("chunks")
    shared, late = rng.normal(size=ROWS), np.arange(ROWS) >= ROWS - 500
    frame = pd.DataFrame(
        {
            "id": np.arange(ROWS),
            "step": np.where(late, 7, np.arange(ROWS)),
            "region": rng.choice(["North", "South"], ROWS),
            "remark": np.where(late, "checked", None),
            "clock": (1.7e9 + shared + rng.normal(size=ROWS)).round(3),
            "spend": np.where(rng.random(ROWS) < 0.1, np.nan, np.exp(shared).round(3)),
            "item": np.where(late & (shared > 1), 99, rng.integers(1, 6, ROWS)),
            "new": np.where(late, shared.round(2), np.nan),
            "gain": 0.1,
        }
    )
    frame.loc[17, "step":"new"] = None
    frame.to_csv(folder / "t.csv", index=False)
    frame.to_csv(folder / "t.csv.gz", index=False)
    (folder / "parts").mkdir()
    for part in range(12):
        frame[part * 750 : (part + 1) * 750].to_parquet(folder / "parts" / f"part-{part}.parquet")
    return folder


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 5_000)


def run(file, out, *options):
    status = main(["run", str(file), "--method", "pca", "--out", str(out), *options])
    assert not status
    return json.loads((out / "result.json").read_text()), pd.read_csv(out / "coordinates.csv")


@pytest.mark.parametrize("name", ["t.csv.gz", "parts"])
def test_chunks_make_up_the_whole_table(files, name):
    parts = [chunk.frame for chunk in chunks.read_chunks(files / name, Reading())]
    assert len(parts) > 2
    whole = dr.load(files / name).frame
    pd.testing.assert_frame_equal(pd.concat(parts).astype(whole.dtypes), whole)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("t.csv", ""),
        ("parts", "--k 3"),
        ("t.csv", "--scaling none --missing mean --exclude step"),
        ("t.csv.gz", "--missing drop --scaling robust --transform log --winsorize 1"),
        ("parts", "--where region=North --sample 3000"),
    ],
)
def test_the_numbers_are_those_in_memory(files, tmp_path, name, options):
    whole, whole_points = run(files / name, tmp_path / "whole", *options.split())
    parts, part_points = run(files / name, tmp_path / "parts", "--chunked", *options.split())
    assert (parts["rows"], parts["columns"]) == (whole["rows"], whole["columns"])
    for key in ("eigenvalues", "loadings"):
        np.testing.assert_allclose(parts[key], whole[key], atol=1e-9)
    pd.testing.assert_frame_equal(part_points, whole_points, atol=1e-6)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["parts", "whole"]


def test_a_file_past_the_limits_is_chunked_unasked(files, tmp_path, monkeypatch):
    new_rows = pd.read_csv(files / "t.csv", nrows=5)
    monkeypatch.setattr(limits, "CELLS", 60_000)
    result, points = run(files / "t.csv", tmp_path)
    assert any("Read in chunks" in note["text"] for note in result["notes"])
    placed = open_project(tmp_path / "project.dimred").model().result.transform(new_rows)
    np.testing.assert_allclose(placed, points[["dim1", "dim2"]][:5], atol=1e-9)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_a_table_larger_than_the_memory_allowed(tmp_path):
    import resource

    rng, copies, cap = np.random.default_rng(0), 100, 450 * 2**20
    block = (rng.normal(size=(6_000, 1)) + rng.normal(size=(6_000, 100))).round(1)
    assert block.nbytes * copies > cap
    (folder := tmp_path / "parts").mkdir()
    pd.DataFrame(block).add_prefix("x").to_parquet(folder / "0.parquet")
    for copy in range(1, copies):
        (folder / f"{copy}.parquet").hardlink_to(folder / "0.parquet")

    subprocess.run(
        [sys.executable, "-m", "dimred_core.cli", "run", folder, "--out", tmp_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
        env=os.environ
        | dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "DIMRED_THREADS"], "1"),
        check=True,
    )

    result = json.loads((tmp_path / "result.json").read_text())
    assert result["rows"]["used"] == 600_000
    np.testing.assert_allclose(
        result["eigenvalues"], np.linalg.eigvalsh(np.corrcoef(block.T))[::-1]
    )


@pytest.mark.parametrize("flags", [[], ["--chunked"]])
def test_a_file_too_large_to_hold_is_refused_before_the_fit(flags, tmp_path, monkeypatch, capsys):
    file = tmp_path / "huge.csv"
    pd.DataFrame(np.random.default_rng(0).normal(size=(500, 4))).add_prefix("x").to_csv(file)
    monkeypatch.setattr("dimred_core.data.reading.limits.CELLS", 1_000)
    monkeypatch.setattr(
        "dimred_core.cli.run.fit_and_write", lambda *_: pytest.fail("It was fitted.")
    )
    assert main(["run", str(file), "--with-data", "--out", str(tmp_path / "out"), *flags]) == 2
    assert "Leave out --with-data" in capsys.readouterr().err

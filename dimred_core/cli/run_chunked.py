"""`dimred run --method pca` for a file that is larger than memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from dimred_core.analyses.components.how_many import suggest_k
from dimred_core.analyses.drift import drift_baseline
from dimred_core.data.chunks import read_chunks
from dimred_core.data.labelling import DESCRIBING, with_identity
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare_spilled import Spilled, prepare_spilled, refuse_whole_table_steps
from dimred_core.data.spill import Spill
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.chunked_pca import fit_in_chunks
from dimred_core.methods.pca import PcaSettings
from dimred_core.methods.result import Result, coordinate_frame
from dimred_core.notes import info
from dimred_core.parameters import Settings
from dimred_core.plain import plain_values
from dimred_core.project.archive import replacing
from dimred_core.project.project import Fitted
from dimred_core.report.checks import Checked, describe
from dimred_core.report.exports import write_csv
from dimred_core.work import portion, progress


def fit_and_write(
    file: str, reading: Reading, preparation: Preparation, settings: Settings, out: Path
) -> Checked:
    """As `fit_and_check`, but it writes coordinates.csv too, since they may not fit in memory.

    The result holds a fixed sample of the coordinates.
    """
    assert isinstance(settings, PcaSettings)
    with _spilled_file(file, reading, preparation, out) as spilled:
        with portion(0.6, 0.7):
            result = fit_in_chunks(spilled, settings)
        with portion(0.7, 1):
            _write_coordinates(spilled, result, out / "coordinates.csv")
        sample, used = spilled.sample, int(spilled.kept.sum())
        suggested, baseline = suggest_k(sample), drift_baseline(sample, result)
    text = f"Read in chunks. The components rest on all {used:,} rows."
    if len(sample.rows) < used:
        text += f" The advised count and the drift baseline use a sample of {len(sample.rows):,}."
    if sample.preparation.target or sample.preparation.label:
        text += " Labels and the target are written out, but not checked or predicted."
    notes = (*result.notes, info("read-in-chunks", text))
    own = {
        "rows": {"read": result.rows_read, "used": used},
        "suggested_k": suggested,
        "chunked": True,
    }
    fitted = Fitted(result, baseline, plain_values(describe(result, notes, []) | own))
    return Checked(fitted, (), notes, None)


@contextmanager
def _spilled_file(
    file: str, reading: Reading, preparation: Preparation, out: Path
) -> Iterator[Spilled]:
    """The parsed copy goes beside `out`, since a system's temporary folder may live in memory."""
    refuse_whole_table_steps(preparation)
    # Arrow's own allocator keeps what it has freed, which counts against a memory cap.
    pa.set_memory_pool(pa.system_memory_pool())
    beside = next(folder for folder in (out.resolve(), *out.resolve().parents) if folder.is_dir())
    try:
        with TemporaryDirectory(prefix=".dimred-", dir=beside) as folder:
            with portion(0, 0.45):
                spill = Spill(map(_only_rows, read_chunks(file, reading)), Path(folder))
            with portion(0.45, 0.6):
                spilled = prepare_spilled(
                    spill, replace(preparation, missing=preparation.missing or "median")
                )
            yield spilled
    except OSError as error:
        raise DimredError(
            f"Could not write in {beside} ({error.strerror or error}). Reading in chunks needs 8 "
            "bytes of disk for each cell. Free some space, or choose another --out."
        ) from error


def _write_coordinates(spilled: Spilled, result: Result, path: Path) -> None:
    spill, describing = spilled.spill, spilled.sample.named(*DESCRIBING)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        for number in range(spill.chunk_count):
            progress(number / spill.chunk_count, "Writing coordinates")
            labels = spill.chunk(number, spilled.kept, describing).frame
            points = coordinate_frame(result.model.place(spilled.values(number)), labels.index)
            lines = with_identity(labels.index.to_numpy(), labels, points)
            write_csv(lines, file, header=number == 0)


def _only_rows(chunk: Table) -> Table:
    if chunk.matrix or chunk.sparse is not None:
        raise DimredError("Only a dense table of rows can be read in chunks. Leave out --chunked.")
    return chunk

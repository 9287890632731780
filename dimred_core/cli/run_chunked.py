"""`dimred run --method pca` for a file that is larger than memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pyarrow as pa

from dimred_core.analyses.components.how_many import suggest_k
from dimred_core.analyses.drift import drift_baseline
from dimred_core.analyses.fitted import has_thin_rows, result_summary
from dimred_core.cli.folder import Folder
from dimred_core.data.chunks import read_chunks
from dimred_core.data.labelling import describing, with_identity
from dimred_core.data.loading import Reading
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare_spilled import Spilled, prepare_spilled, refuse_whole_table_steps
from dimred_core.data.spill import Spill
from dimred_core.data.steps.decisions import MOSTLY_MISSING
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.chunked_pca import fit_in_chunks
from dimred_core.methods.pca import PcaSettings
from dimred_core.methods.result import Result, coordinate_frame
from dimred_core.notes import Note, info
from dimred_core.plain import in_words, plain_values
from dimred_core.project.project import Fitted, Project
from dimred_core.project.recipe import Recipe
from dimred_core.report.discretion import Discretion
from dimred_core.report.exports import write_csv
from dimred_core.report.saving import Holding, without_data
from dimred_core.work import portion, progress


def fit_and_write(
    file: str, recipe: Recipe, holding: Holding, folder: Folder
) -> tuple[Project, dict[str, Any], tuple[Note, ...]]:
    """The project, the keys of `result.json` and the notes.

    It writes coordinates.csv itself, since they may not fit in memory. The result holds a sample.
    """
    with _spilled_file(file, recipe[Reading], recipe[Preparation], folder.scratch) as spilled:
        with portion(0.6, 0.7):
            result = fit_in_chunks(spilled, recipe[PcaSettings])
        with portion(0.7, 1), folder.open("coordinates.csv") as coordinates:
            _write_coordinates(spilled, result, coordinates)
        sample, used = spilled.sample, int(spilled.kept.sum())
        suggested, baseline = suggest_k(sample), drift_baseline(sample, result, holding != "all")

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
    summary = plain_values(result_summary(result) | own | in_words([], notes))
    fitted = (Fitted(result, baseline, summary, ("components",)),)
    project = Project(sample.table.name, recipe, fitted=fitted, data_digest=result.data_digest)
    if holding == "none":
        project = without_data(project, Discretion(sample))
    return project, summary, notes


@contextmanager
def _spilled_file(
    file: str, reading: Reading, preparation: Preparation, beside: Path
) -> Iterator[Spilled]:
    """The parsed copy goes in the output folder, since the temporary one may live in memory."""
    refuse_whole_table_steps(preparation)
    # Arrow's own allocator keeps what it has freed, which counts against a memory cap.
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        with TemporaryDirectory(dir=beside) as folder:
            with portion(0, 0.45):
                spill = Spill(map(_only_rows, read_chunks(file, reading)), Path(folder), reading)
            with portion(0.45, 0.6):
                spilled = prepare_spilled(
                    spill, replace(preparation, missing=preparation.missing or "median")
                )
            yield spilled
    except OSError as error:
        raise DimredError(
            f"Could not write in {beside.parent} ({error.strerror or error}). Reading in chunks "
            "needs 8 bytes of disk for each cell. Free some space, or choose another --out."
        ) from error


def _write_coordinates(spilled: Spilled, result: Result, file: IO[bytes]) -> None:
    spill, described = spilled.spill, describing(spilled.sample)
    for number in range(spill.chunk_count):
        progress(number / spill.chunk_count, "Writing coordinates")
        labels = spill.chunk(number, spilled.kept, described).frame
        values, notes = result.preparer.apply(inputs := spilled.inputs(number))
        points = coordinate_frame(result.model.place(values), labels.index)
        if has_thin_rows(spilled.sample):
            points["mostly_missing"] = result.preparer.gap_shares(inputs, notes) > MOSTLY_MISSING
        write_csv(with_identity(labels.index.to_numpy(), labels, points), file, header=number == 0)


def _only_rows(chunk: Table) -> Table:
    if chunk.matrix or chunk.sparse is not None:
        raise DimredError("Only a dense table of rows can be read in chunks. Leave out --chunked.")
    return chunk

"""`dimred apply`: place new rows with a saved model, a chunk at a time, and check for drift."""

import argparse
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from dimred_core import work
from dimred_core.analyses.drift import Placer
from dimred_core.analyses.drift.findings import drift_finding
from dimred_core.analyses.drift.new_rows import drift_summary
from dimred_core.analyses.drift.tables import describing_columns, placed_table
from dimred_core.cli import flags, output
from dimred_core.data.chunks import read_chunks
from dimred_core.data.loading import Reading
from dimred_core.data.table import Table
from dimred_core.methods.result import Result
from dimred_core.notes import Note, counted
from dimred_core.plain import in_words
from dimred_core.project.archive import open_project
from dimred_core.report.exports import write_csv

_Kind = tuple[str, str, int]  # a note's code and subject, and which of those it is in its chunk


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a .dimred file")
    flags.add_file_and_folder(parser)
    parser.add_argument("--method", metavar="NAME", help="which model, if the project has several")
    parser.add_argument("--all-rows", action="store_true", help="place rows outside its filter too")
    flags.add_flags(parser, "reading", Reading.parameters().values())


def run(arguments: argparse.Namespace) -> None:
    project = open_project(arguments.project.expanduser())
    fitted = project.model(arguments.method)
    result, placer = (
        fitted.result,
        Placer(fitted.result, fitted.baseline, project.labelers, arguments.all_rows),
    )
    with output.working(arguments, ("coordinates.csv",)) as folder:
        chunks = read_chunks(
            arguments.file, project.recipe[Reading].for_new_rows(**flags.options(arguments))
        )
        with folder.open("coordinates.csv") as file:
            log = _place_all(chunks, result, placer, file)
        drift = placer.drift()
        findings, notes = [drift_finding(drift)], log.notes()
        summary = {
            "method": result.method,
            "settings": result.settings.as_dict(),
            "rows": {"read": log.rows, "used": log.placed},
            "columns": result.columns,
            "drift": drift_summary(drift),
        }
        folder.finish(summary | in_words(findings, notes))
    output.announce(findings, notes, arguments.out)


@dataclass
class _Log:
    """Rows counted, and one note of each kind, so that a long file makes no long list."""

    rows: int = 0
    placed: int = 0
    chunks: int = 0
    _first: dict[_Kind, tuple[Note, range]] = field(default_factory=dict)
    _later: dict[_Kind, int] = field(default_factory=dict)

    def add(self, rows: int, notes: Iterable[Note]) -> None:
        seen: Counter[tuple[str, str]] = Counter()
        for note in notes:
            kind = (note.code, note.subject, seen[note.code, note.subject])
            seen[note.code, note.subject] += 1
            self._later[kind] = self._later.get(kind, -1) + 1
            self._first.setdefault(kind, (note, range(self.rows, self.rows + rows)))
        self.rows, self.chunks = self.rows + rows, self.chunks + 1

    def notes(self) -> list[Note]:
        if self.chunks == 1:
            return [note for note, _ in self._first.values()]
        return [
            replace(
                note,
                text=f"Rows {rows[0]:,} to {rows[-1]:,}: {note.text}"
                + f" Likewise in {counted(later, 'later chunk')}." * bool(later),
            )
            for (note, rows), later in zip(self._first.values(), self._later.values(), strict=True)
        ]


def _place_all(chunks: Iterable[Table], result: Result, placer: Placer, file: IO[bytes]) -> _Log:
    log, described = _Log(), None
    for chunk in chunks:
        with work.portion(0, 0):
            placed = placer.place(chunk)
        described = describing_columns(result, chunk) if described is None else described
        write_csv(placed_table(chunk.frame[described], placed, log.rows), file, header=not log.rows)
        log.add(len(chunk.frame), placed.notes)
        log.placed += int(placed.is_placed.sum())
        work.progress(0, f"Placed {counted(log.rows, 'row')}")
    return log

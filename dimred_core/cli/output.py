"""What surrounds a command's work, and what it prints."""

import argparse
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dimred_core.cli import flags
from dimred_core.cli.folder import Folder, output_folder
from dimred_core.cli.printing import printable, say
from dimred_core.cluster import on_cluster
from dimred_core.notes import Finding, Note
from dimred_core.project.archive import write_archive
from dimred_core.project.project import Project
from dimred_core.report.saving import rows_held
from dimred_core.work import work_context

PROJECT = "project.dimred"


@contextmanager
def working(arguments: argparse.Namespace, writes: Collection[str]) -> Iterator[Folder]:
    """Around a command's work: check the folder first, reach the cluster, and show progress."""
    with (
        output_folder(arguments.out, flags.inputs(arguments), writes) as folder,
        on_cluster(vars(arguments).get("scheduler")),
        _progress_bar(),
    ):
        yield folder


@contextmanager
def _progress_bar() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    layout = "{desc:<32} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1, bar_format=layout, leave=False, miniters=0) as bar:

        def listener(done: float | None, text: str, preview: Any) -> None:
            if done is not None:
                bar.set_description_str(printable(text), refresh=False)
                bar.update(min(done, 1) - bar.n)

        with work_context(listener=listener):
            yield


def write_project(folder: Folder, project: Project) -> None:
    with folder.open(PROJECT) as file:
        write_archive(project, file)


def announce(
    findings: Iterable[Finding], notes: Iterable[Note], out: Path, project: Project | None = None
) -> None:
    lines = [finding.text for finding in findings]
    unsaid = [note for note in notes if note.text not in lines]
    lines += [f"{'Warning' if n.level == 'warning' else 'Note'}: {n.text}" for n in unsaid]
    closing = f"Written to {out}"
    if project and (held := rows_held(project)):
        closing += f". {PROJECT} holds {held}; --without-data gives one that holds no rows."
    for line in [*lines, closing]:
        say(line)

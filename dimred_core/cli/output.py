"""What commands print and write."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from dimred_core.cluster import on_cluster
from dimred_core.errors import DimredError
from dimred_core.notes import Finding, Note
from dimred_core.plain import in_words
from dimred_core.project.archive import replacing
from dimred_core.report.exports import strict_json, write_csv
from dimred_core.work import work_context


@contextmanager
def working(out: Path, scheduler: str | None = None) -> Iterator[None]:
    """Around a command's work: check the folder first, reach the cluster, and show progress."""
    if out.exists() and not out.is_dir():
        raise DimredError(f"{out} is a file. Give --out a folder.")
    with on_cluster(scheduler), _progress_bar():
        yield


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
                bar.set_description_str(text, refresh=False)
                bar.update(min(done, 1) - bar.n)

        with work_context(listener=listener):
            yield


def protect_input(file: str | Path, out: Path, names: Iterable[str]) -> None:
    for name in names:
        if Path(file).resolve() == (out / name).resolve():
            raise DimredError(f"Writing {name} would overwrite the input. Choose another --out.")


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)


def write_json(path: Path, content: Any) -> None:
    write_bytes(path, strict_json(content).encode())


def write_table(path: Path, frame: pd.DataFrame) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        write_csv(frame, file)


def conclude(
    out: Path, summary: Mapping[str, Any], findings: Sequence[Finding], notes: Sequence[Note]
) -> None:
    """Write `result.json`, and print the same findings and notes."""
    write_json(out / "result.json", {**summary, **in_words(findings, notes)})
    announce(findings, notes, out)


def announce(findings: Iterable[Finding], notes: Iterable[Note], out: Path) -> None:
    lines = [finding.text for finding in findings]
    lines += [f"{'Warning' if n.level == 'warning' else 'Note'}: {n.text}" for n in notes]
    for line in [*lines, f"Written to {out}"]:
        # A column name must not be able to steer the terminal, or fail on a narrow encoding.
        printable = "".join(letter if letter.isprintable() else " " for letter in line)
        encoding = sys.stdout.encoding or "utf-8"
        print(printable.encode(encoding, "replace").decode(encoding))

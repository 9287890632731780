"""A command's output folder. It holds one whole run, and only Dimred's own files are replaced.

`result.json` lists the run's other files with their digests, which is how they are known again.
"""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import pandas as pd

from dimred_core.errors import DimredError
from dimred_core.notes import listing
from dimred_core.project.archive import replacing
from dimred_core.report.exports import strict_json, write_csv

RESULT = "result.json"


class Folder:
    """Files are written aside, and take the place of the run before only when all are there."""

    def __init__(self, path: Path, aside: Path) -> None:
        self.path, self.scratch, self._new = path, aside, aside / "new"
        self._new.mkdir()

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with replacing(self._new / name) as file:
            yield file

    def write_table(self, name: str, frame: pd.DataFrame) -> None:
        with self.open(name) as file:
            write_csv(frame, file)

    def finish(self, result: Mapping[str, Any]) -> None:
        """Write `result.json`, and put the run in place."""
        files = {file.name: _digest(file) for file in sorted(self._new.iterdir())}
        with self.open(RESULT) as file:
            file.write(strict_json({**result, "files": files}).encode())
        old = _earlier_run(self.path)
        _refuse_foreign(self.path, [*files, RESULT], old)
        moves = [(self.path / name, self.scratch / name) for name in old]
        moves += [(self._new / name, self.path / name) for name in [*files, RESULT]]
        done = []
        try:
            for source, target in moves:
                done.append((source.replace(target), source))
        except BaseException:
            for target, source in reversed(done):
                target.replace(source)
            raise


@contextmanager
def output_folder(out: Path, inputs: Collection[Any], writes: Collection[str]) -> Iterator[Folder]:
    """Whatever can be refused is refused here, before any work. `writes` are the sure files."""
    if (out := out.expanduser()).exists() and not out.is_dir():
        raise DimredError(f"{out} is a file. Give --out a folder.")
    old = _earlier_run(out)
    for name in {RESULT, *writes, *old}:
        if any(_is_same_file(given, out / name) for given in inputs):
            raise DimredError(f"This run would overwrite its input, {name}. Choose another --out.")
    _refuse_foreign(out, [RESULT, *writes], old)
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        out.mkdir(parents=True, exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix=".dimred-", dir=out))
    except OSError as error:
        raise DimredError(
            f"Nothing can be written in {out} ({error.strerror}). Choose another --out."
        ) from None
    try:
        yield Folder(out, aside)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
        with suppress(OSError):  # Only while they are empty.
            for folder in made:
                folder.rmdir()


def _earlier_run(out: Path) -> list[str]:
    """The files that Dimred wrote here and that nobody has changed since."""
    try:
        result = json.loads((out / RESULT).read_bytes())
        if "findings" not in result or not {"notes", "files"} & result.keys():
            return []
        if "files" not in result:
            return [RESULT, *(name for name in _unlisted(result) if (out / name).is_file())]
        here = {file.name: file for file in out.iterdir() if file.is_file()}
        listed = ((name, digest) for name, digest in result["files"].items() if name in here)
        return [RESULT, *(name for name, digest in listed if _digest(here[name]) == digest)]
    except (OSError, ValueError, TypeError, AttributeError):
        return []


def _unlisted(result: Mapping[str, Any]) -> list[str]:
    """Version 0.1 listed no files, but its keys tell which command it was."""
    if result.get("method") == "cfa":
        across = ["invariance.csv"] * ("invariance" in result)
        return ["parameters.csv", "modification_indices.csv", *across]
    if "drift" in result or "replay" in result:
        return ["coordinates.csv"]
    more = ["report.html"] * ("results" in result) + ["groups.csv"] * ("groups" in result)
    return ["coordinates.csv", "project.dimred", *more]


def _refuse_foreign(out: Path, names: Collection[str], own: Collection[str]) -> None:
    if foreign := sorted(name for name in {*names} - {*own} if (out / name).exists()):
        raise DimredError(
            f"This run would overwrite {listing(foreign)} in {out}, which Dimred did not write, or "
            "which has been changed since. Move it, or choose another --out."
        )


def _is_same_file(given: Any, target: Path) -> bool:
    try:
        return Path(given).expanduser().samefile(target)
    except (OSError, ValueError):
        return False


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""Each visitor's recent projects on disk, so that a refresh or a restart loses nothing."""

import re
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from dimred_core.cache import digest
from dimred_core.data.kept import KEEP_DAYS, state_folder
from dimred_core.data.text.vector_store import remove_expired_vectors
from dimred_core.errors import DimredError
from dimred_core.notes import counted, listing
from dimred_core.project.archive import open_project, save_project
from dimred_core.project.project import Project
from dimred_core.project.source import Source

# The large part is written once, and the choices at every change.
_DATA, _CHOICES = "data.dimred", "choices.dimred"
_NEW_ROWS = "new-rows.dimred"  # apart, so that they are in no project that is handed over


def _root() -> Path:
    return state_folder() / "visitors"


def remove_expired() -> None:
    remove_expired_vectors()
    oldest = time.time() - KEEP_DAYS * 86_400
    for folder in _root().glob("*/*"):
        with suppress(OSError):
            if folder.stat().st_mtime < oldest:
                shutil.rmtree(folder)


def new_project_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class Shelved:
    project_id: str
    choices: Project  # without the data and the models
    changed: datetime

    @property
    def description(self) -> str:
        """What tells it from other projects of the same file."""
        write_up, recipe = self.choices.write_up, self.choices.recipe
        settings = sum(map(len, recipe.choices.values()))
        made = {"setting": settings, "name": len(recipe.names), "pin": len(write_up.pins)}
        work = listing(counted(count, noun) for noun, count in made.items() if count)
        when = f"{self.changed.day} {self.changed:%b, %H:%M:%S}"
        return " · ".join(filter(None, (write_up.title, when, work or "as it was opened")))


class Shelf:
    """One visitor's projects. An id means nothing without the visitor's secret."""

    def __init__(self, visitor_secret: str) -> None:
        self.owner = digest(visitor_secret)
        self._folder = _root() / self.owner

    def save(self, project_id: str, project: Project) -> None:
        """The data is written if it is not there: at first, or after it expired under a tab."""
        folder = self._folder / project_id
        if not self.has(project_id):
            for needed in (_root(), self._folder, folder):
                needed.mkdir(mode=0o700, parents=True, exist_ok=True)
            save_project(project, folder / _DATA, compress=False)  # The first page waits for it.
        save_project(replace(project, source=None, fitted=(), labelers=()), folder / _CHOICES)

    def save_new_rows(self, project_id: str, source: Source) -> None:
        save_project(Project(source.name, source=source), self._folder / project_id / _NEW_ROWS)

    def new_rows(self, project_id: str) -> Source | None:
        with suppress(DimredError):
            return open_project(self._folder / project_id / _NEW_ROWS).source
        return None

    def has(self, project_id: str) -> bool:
        well_formed = re.fullmatch("[0-9a-f]{12}", project_id) is not None
        with suppress(OSError):
            return well_formed and (self._folder / project_id / _DATA).is_file()
        return False

    def get(self, project_id: str) -> Project:
        data = open_project(self._folder / project_id / _DATA)
        choices = open_project(self._folder / project_id / _CHOICES)
        return replace(
            choices,
            source=data.source,
            fitted=data.fitted,
            labelers=data.labelers,
            data_digest=choices.data_digest or data.data_digest,
        )

    def recent(self) -> list[Shelved]:
        """Latest first."""
        found = []
        with suppress(OSError):
            for file in self._folder.glob(f"*/{_CHOICES}"):
                with suppress(DimredError):
                    changed = datetime.fromtimestamp(file.stat().st_mtime)
                    found.append(Shelved(file.parent.name, open_project(file), changed))
        return sorted(found, key=lambda one: one.changed, reverse=True)

    def copies_of(self, project_id: str) -> list[str]:
        """The other projects that hold the same file, under whatever name."""
        others = (folder.name for folder in self._folder.glob("*") if folder.name != project_id)
        own = self._held_file(project_id)
        return [other for other in others if self._held_file(other) == own] if own else []

    def forget(self, project_id: str) -> None:
        if self.has(project_id):
            shutil.rmtree(self._folder / project_id)

    def _held_file(self, project_id: str) -> list[tuple[int, int]]:
        """Its size and checksum, which the zip has without unpacking it."""
        with suppress(OSError, BadZipFile), ZipFile(self._folder / project_id / _DATA) as archive:
            return [(x.file_size, x.CRC) for x in archive.infolist() if x.filename.endswith(".bin")]
        return []

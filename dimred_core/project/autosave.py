"""Each visitor's recent projects on disk, so that a refresh or a restart loses nothing."""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_state_path

from dimred_core.cache import digest
from dimred_core.errors import DimredError
from dimred_core.project.archive import open_project, save_project
from dimred_core.project.project import Project

KEEP_DAYS = float(os.environ.get("DIMRED_KEEP_DAYS", "7"))

# The large part is written once, and the choices at every change.
_DATA, _CHOICES = "data.dimred", "choices.dimred"


def _root() -> Path:
    return Path(os.environ.get("DIMRED_STATE_DIR") or user_state_path("dimred")) / "visitors"


def remove_expired() -> None:
    oldest = time.time() - KEEP_DAYS * 86_400
    for folder in _root().glob("*/*"):
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime < oldest:
                shutil.rmtree(folder)


class Shelf:
    """One visitor's projects. An id means nothing without the visitor's secret."""

    def __init__(self, visitor_secret: str) -> None:
        self._folder = _root() / digest(visitor_secret)

    def add(self, project: Project) -> str:
        project_id = secrets.token_hex(6)
        for folder in (_root(), self._folder, self._folder / project_id):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        save_project(project, self._folder / project_id / _DATA)
        self.update(project_id, project)
        return project_id

    def update(self, project_id: str, project: Project) -> None:
        if self.has(project_id):  # Another tab may have asked to forget it.
            choices = replace(project, source=None, fitted=())
            save_project(choices, self._folder / project_id / _CHOICES)

    def has(self, project_id: str) -> bool:
        well_formed = re.fullmatch("[0-9a-f]{12}", project_id) is not None
        return well_formed and (self._folder / project_id / _DATA).is_file()

    def get(self, project_id: str) -> Project:
        data = open_project(self._folder / project_id / _DATA)
        choices = open_project(self._folder / project_id / _CHOICES)
        return replace(choices, source=data.source, fitted=data.fitted)

    def recent(self) -> dict[str, str]:
        """The data's name by project id, latest first."""
        files = sorted(self._folder.glob(f"*/{_CHOICES}"), key=os.path.getmtime, reverse=True)
        names = {}
        for file in files:
            with suppress(DimredError):
                names[file.parent.name] = open_project(file).data_name
        return names

    def forget(self, project_id: str) -> None:
        if self.has(project_id):
            shutil.rmtree(self._folder / project_id)

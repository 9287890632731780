"""An open project. Every tab that shows it shares one desk, so no tab's change undoes another's."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from dimred_core.data.loading import Reading
from dimred_core.data.table import Table
from dimred_core.project.autosave import Shelf, new_project_id
from dimred_core.project.new_target import following_the_target
from dimred_core.project.project import Project
from dimred_core.project.source import Source, read_source

_MOST_UNDOS = 200

_open: WeakValueDictionary[tuple[str, str], "Desk"] = WeakValueDictionary()
_opening = threading.Lock()


class Desk:
    """Holds the project and its table, saves each change, and can take changes back."""

    def __init__(self, shelf: Shelf, project_id: str, project: Project) -> None:
        """Raises `DimredError` if the project's data cannot be read."""
        self.shelf, self.project_id = shelf, project_id
        self.revision = 0  # goes up with each change
        self.is_forgotten = False
        self.trouble = ""  # why the latest change could not be saved, if it could not
        self._before: deque[Project] = deque(maxlen=_MOST_UNDOS)
        self._after: list[Project] = []
        self._lock = threading.RLock()
        self._new_rows: Source | None = None
        table = _table_of(project)
        if table is not None:
            project = replace(project, recipe=project.recipe_for(table)).noting(table)
        self.held: tuple[Project, Table | None] = (project, table)  # replaced together

    @classmethod
    def for_new(cls, shelf: Shelf, project: Project) -> "Desk":
        desk = cls(shelf, new_project_id(), project)
        _open[shelf.owner, desk.project_id] = desk
        desk._save()
        return desk

    @classmethod
    def find(cls, shelf: Shelf, project_id: str) -> "Desk | None":
        """The desk that another tab has open, or else one for the saved project."""
        key = (shelf.owner, project_id)
        if (desk := _open.get(key)) or not shelf.has(project_id):
            return desk
        desk = cls(shelf, project_id, shelf.get(project_id))
        with _opening:
            return _open.setdefault(key, desk)

    @property
    def project(self) -> Project:
        return self.held[0]

    @property
    def can_undo(self) -> bool:
        return bool(self._before)

    @property
    def can_redo(self) -> bool:
        return bool(self._after)

    @property
    def new_rows(self) -> Source | None:
        """The file last uploaded on the Predict page."""
        self._new_rows = self._new_rows or self.shelf.new_rows(self.project_id)
        return self._new_rows

    def change(self, edit: Callable[[Project], Project]) -> None:
        """Apply an edit to the project as it now is. One that raises changes nothing."""
        with self._lock:
            old = self.project
            new = edit(old)
            if (table := self.held[1]) and new.recipe[Reading] == old.recipe[Reading]:
                recipe = following_the_target(old.recipe, new.recipe, table)
                new = new if recipe is new.recipe else replace(new, recipe=recipe)
            self._become(new)
            if (new.recipe, new.write_up) != (old.recipe, old.write_up):
                self._before.append(old)
                self._after.clear()

    def take_new_rows(self, source: Source) -> None:
        with self._lock, suppress(OSError):  # If the disk is full, they last while the app runs.
            if not self.is_forgotten:
                self._new_rows = source
                self.shelf.save_new_rows(self.project_id, source)

    def undo(self) -> None:
        self._step(self._before, self._after)

    def redo(self) -> None:
        self._step(self._after, self._before)

    def forget(self) -> None:
        """Remove this project and every other one of the same file, in every tab too."""
        for project_id in {self.project_id, *self.shelf.copies_of(self.project_id)}:
            if desk := _open.pop((self.shelf.owner, project_id), None):
                with desk._lock:
                    desk.is_forgotten, desk.held = True, (Project(""), None)
                    desk._new_rows = None
                    desk._before.clear()
                    desk._after.clear()
            self.shelf.forget(project_id)

    def _step(
        self, source: deque[Project] | list[Project], target: deque[Project] | list[Project]
    ) -> None:
        with self._lock:
            if source:
                current = self.project
                self._become(replace(source[-1], view=current.view))
                source.pop()
                target.append(current)

    def _become(self, new: Project) -> None:
        old, table = self.held
        if self.is_forgotten:
            return
        if new.recipe[Reading] != old.recipe[Reading]:
            table = _table_of(new)
        self.held = (new.noting(table) if table and new.recipe is not old.recipe else new, table)
        self.revision += 1
        self._save()

    def _save(self) -> None:
        try:
            self.shelf.save(self.project_id, self.project)
            self.trouble = ""
        except OSError as error:
            self.trouble = f"{error.strerror or error}: {error.filename or 'the state folder'}"


def _table_of(project: Project) -> Table | None:
    return read_source(project.source, project.recipe[Reading]) if project.source else None

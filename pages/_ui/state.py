"""The open project: what pages read their choices from, and write them to.

Each change, of the recipe or the view, is made to the project as it then is, and saved at once.
Drawing a page changes neither.
"""

import os
import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from dimred_core.analyses.names import renamed
from dimred_core.cache import STORE
from dimred_core.data.table import Table
from dimred_core.data.text.vector_store import forget_vectors
from dimred_core.errors import DimredError
from dimred_core.parameters import Settings
from dimred_core.project.autosave import Shelf
from dimred_core.project.desk import Desk
from dimred_core.project.opening import project_at
from dimred_core.project.project import Project, WriteUp
from dimred_core.project.recipe import Recipe
from dimred_core.study import Study
from pages._ui import jobs, session
from pages._ui.server import POOL

_ADDRESS_KEY = "project"
_given_the_start_file: set[str] = set()  # visitors who have had `dimred app FILE`'s file


def shelf() -> Shelf:
    return Shelf(session.visitor())


def begin_run() -> None:
    """Take the project as it now is. A new tab opens the one in its address, or the latest."""
    if "desk" not in st.session_state:
        st.session_state["desk"] = None
        _restore()
    if is_open() and desk().is_forgotten:
        st.session_state["notice"] = "This data was forgotten in another tab."
        close()
    _take_latest()
    if project_id() and st.query_params.get(_ADDRESS_KEY) != project_id():
        st.query_params[_ADDRESS_KEY] = project_id()


def _take_latest() -> None:
    """A whole page is drawn from one state, whatever another tab does meanwhile."""
    st.session_state.update(held=is_open() and desk().held, study=None, narrowed=None)


def _restore() -> None:
    reopen(st.query_params.get(_ADDRESS_KEY, ""))
    if is_open():
        return
    if (file := os.environ.get("DIMRED_OPEN")) and session.visitor() not in _given_the_start_file:
        _given_the_start_file.add(session.visitor())
        try_to_open(project_at(file))
    elif recent := shelf().recent():
        reopen(recent[0].project_id)


def is_open() -> bool:
    return st.session_state.get("desk") is not None


def has_data() -> bool:
    return is_open() and project().source is not None


def desk() -> Desk:
    return st.session_state["desk"]


def project() -> Project:
    return st.session_state["held"][0]


def project_id() -> str:
    return desk().project_id if is_open() else ""


def recipe() -> Recipe:
    return project().recipe


def table() -> Table:
    return study().own_table


def study() -> Study:
    if st.session_state["study"] is None:
        held, cells = st.session_state["held"]
        if held.source is None:
            raise DimredError("This project was saved without its data. Add it on the Overview.")
        st.session_state["study"] = Study.resumed(cells, held.recipe, held.source, jobs.runner())
    return st.session_state["study"]


def narrow_to(part: Study) -> None:
    """For the rest of this run, the page's charts are of this study."""
    st.session_state["narrowed"] = part


def charted_study() -> Study | None:
    return st.session_state["narrowed"] or (study() if has_data() else None)


def try_to_open(new: Project) -> None:
    """Make this the open project. If it cannot be read, the old one stays and "unread" says why."""
    try:
        _switch_to(Desk.for_new(shelf(), new))
    except DimredError as error:
        st.session_state["unread"] = (new.data_name, new, error)


def reopen(saved_id: str) -> None:
    try:
        found = Desk.find(shelf(), saved_id)
    except DimredError as error:
        found, st.session_state["complaint"] = None, str(error)
    if found:
        _switch_to(found)


def close() -> None:
    """Put the open project back on the shelf."""
    _switch_to(None)
    st.query_params.clear()


def forget() -> None:
    """Remove the open project's data from the disk, from every tab and from every cache."""
    desk().forget()
    close()
    st.session_state["forgot"] = secrets.token_hex(4)
    STORE.clear()
    POOL.forget()
    forget_vectors()


def _switch_to(new: Desk | None) -> None:
    jobs.drop()
    st.session_state.update(desk=new, scratch={})
    _take_latest()
    for unfinished in ("unread", "other data"):
        st.session_state.pop(unfinished, None)


def edit(change: Callable[[Project], Project]) -> None:
    """For a widget's callback. A change that is refused, such as a bad separator, is not made."""
    _at_the_desk(lambda desk: desk.change(change))


def undo() -> None:
    _at_the_desk(Desk.undo)


def redo() -> None:
    _at_the_desk(Desk.redo)


def _at_the_desk(act: Callable[[Desk], None]) -> None:
    try:
        if is_open():
            act(desk())
    except DimredError as error:
        st.session_state["complaint"] = str(error)
    _take_latest()


def edit_recipe(change: Callable[[Recipe], Recipe]) -> None:
    edit(lambda now: replace(now, recipe=change(now.recipe)))


def edit_write_up(change: Callable[[WriteUp], WriteUp]) -> None:
    edit(lambda now: replace(now, write_up=change(now.write_up)))


def choose(cls: type[Settings], /, **values: Any) -> None:
    edit_recipe(lambda now: now.choose(cls, **values))


def extend(cls: type[Settings], name: str, items: tuple[str, ...]) -> None:
    """Add to a setting that is a list."""
    edit_recipe(lambda now: now.choose(cls, **{name: (*getattr(now[cls], name), *items)}))


def rename(subject: Any, position: int, text: str) -> None:
    """Name one of an analysis's components, factors or groups."""
    kind, signatures = subject.name_kind, subject.signatures
    edit_recipe(
        lambda now: replace(now, names=renamed(now.names, kind, signatures, position, text))
    )


def seen(key: str, default: Any = None) -> Any:
    """A choice of view, such as a colour. It changes no result."""
    return project().view.get(key, default)


def look(key: str, value: Any) -> None:
    look_at({key: value})


def look_at(view: Mapping[str, Any]) -> None:
    edit(lambda now: replace(now, view={**now.view, **view}))


def scratch() -> dict[str, Any]:
    """Page state that survives a page switch, and is dropped with the project. Not saved."""
    return session.scratch()


def presenting() -> bool:
    return bool(st.session_state.get("presenting"))

"""The open project: what pages read their choices from, and write them to.

Every change is saved at once, so a refresh or a restart brings it back.
"""

import os
import secrets
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from dimred_core.analyses.names import names_for, renamed
from dimred_core.cache import STORE
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import prepare_for
from dimred_core.parameters import Settings
from dimred_core.project.autosave import Shelf
from dimred_core.project.opening import project_at
from dimred_core.project.project import Project, read_source
from dimred_core.project.recipe import Recipe, map_setup_of
from pages._ui.server import POOL, VISITOR_COOKIE

S = TypeVar("S", bound=Settings)

_ADDRESS_KEY = "project"
_given_the_start_file: set[str] = set()  # visitors who have had `dimred app FILE`'s file


def visitor() -> str:
    """This browser's secret. Without cookies it lasts as long as the connection."""
    cookie = st.context.cookies.get(VISITOR_COOKIE)
    usable = isinstance(cookie, str) and len(cookie) >= 32
    return str(st.session_state.setdefault("visitor", cookie if usable else secrets.token_hex(32)))


def shelf() -> Shelf:
    return Shelf(visitor())


def restore() -> None:
    """On a new connection, reopen the project in the address, or else the latest one."""
    if "project" not in st.session_state:
        st.session_state["project"] = None
        wanted = st.query_params.get(_ADDRESS_KEY, "")
        if shelf().has(wanted):
            reopen(wanted)
        elif (file := os.environ.get("DIMRED_OPEN")) and visitor() not in _given_the_start_file:
            _given_the_start_file.add(visitor())
            try_to_open(project_at(file))
        elif latest := next(iter(shelf().recent()), None):
            reopen(latest)
    if project_id() and st.query_params.get(_ADDRESS_KEY) != project_id():
        st.query_params[_ADDRESS_KEY] = project_id()


def is_open() -> bool:
    return st.session_state.get("project") is not None


def has_data() -> bool:
    return is_open() and project().source is not None


def project() -> Project:
    return st.session_state["project"]


def project_id() -> str:
    return st.session_state.get("project_id", "")


def try_to_open(new: Project) -> None:
    """Make this the open project. If it cannot be read, the old one stays and "unread" says why."""
    try:
        if new.source is not None:
            read_source(new.source, new.recipe.reading)
    except DimredError as error:
        st.session_state["unread"] = (new.data_name, new, error)
    else:
        _switch_to(shelf().add(new), new)


def reopen(saved_id: str) -> None:
    _switch_to(saved_id, shelf().get(saved_id))


def close() -> None:
    """Put the open project back on the shelf."""
    _switch_to("", None)
    st.query_params.clear()


def forget() -> None:
    """Remove the open project from the disk and from every cache."""
    shelf().forget(project_id())
    close()
    STORE.clear()
    POOL.forget()


def _switch_to(new_id: str, new: Project | None) -> None:
    st.session_state.update(project=new, project_id=new_id, scratch={})
    st.session_state.pop("unread", None)


def scratch() -> dict[str, Any]:
    """Page state that survives a page switch, and is dropped with the project. Not saved."""
    return st.session_state.setdefault("scratch", {})


def update(**changes: Any) -> None:
    st.session_state["project"] = replace(project(), **changes)
    shelf().update(project_id(), project())


def recipe() -> Recipe:
    return project().recipe


def settings(section: str, cls: type[S]) -> S:
    return recipe().settings(section, cls)


def choose(section: str, **values: Any) -> None:
    """Record choices. A way of reading that fails is refused, and the old one stays."""
    chosen = recipe().choose(section, **values)
    source = project().source
    if section == "reading" and source is not None:
        try:
            read_source(source, chosen.reading)
        except DimredError as error:
            st.session_state["complaint"] = str(error)
            return
    update(recipe=chosen)


def table() -> Table:
    source = project().source
    if source is None:
        raise DimredError("This project was saved without its data. Add it on the Overview page.")
    # Held here too, since a large table may not fit in the shared cache.
    held = scratch().get("table")
    if held is None or held[0] != recipe().reading:
        held = scratch()["table"] = (recipe().reading, read_source(source, recipe().reading))
    return held[1]


def prepared(method: str = "pca") -> Prepared:
    """The table under the user's preparation, as this method needs it."""
    return prepare_for(method, table(), recipe().preparation)


def map_setup() -> tuple[Prepared, str, Settings, int]:
    """The Map page's data, method, settings and number of seeds."""
    return map_setup_of(table(), recipe())


def names(kind: str, signatures: pd.DataFrame) -> list[str]:
    """The user's name, or "", for each column of `signatures`; see `project.names`."""
    return names_for(project().names, kind, signatures)


def rename(kind: str, signatures: pd.DataFrame, position: int, text: str) -> None:
    update(names=renamed(project().names, kind, signatures, position, text))


def presenting() -> bool:
    return bool(st.session_state.get("presenting"))

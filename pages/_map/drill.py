"""Looking at only some rows, and the way back. It is a choice of view: no other page changes."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from dimred_core.analyses.maps.findings import drill_sentence
from dimred_core.data.row_runs import as_runs
from dimred_core.study import Study
from pages._ui import key, selection, show, state

_SEEN_AS = "map.drill"
Step = tuple[str, str]
"""What some rows are called, and their numbers."""


def steps() -> Sequence[Step]:
    """The outermost first."""
    table_digest, taken = state.seen(_SEEN_AS, ("", ()))
    return taken if table_digest == state.table().digest else ()


def study() -> Study:
    whole, taken = state.study(), steps()
    return whole.map.drill(taken[-1][1]) if taken else whole


def into(title: str, rows: np.ndarray) -> None:
    _go((*steps(), (title, as_runs(rows))))


def leave() -> None:
    if steps():
        _go(())


def way_back() -> None:
    if taken := steps():
        back = ":material/arrow_back:"
        if len(taken) > 1:
            st.button("Back one step", on_click=_go, args=(taken[:-1],), icon=back)
        st.button("Back to all rows", on_click=leave, icon=None if len(taken) > 1 else back)
        show.caption(drill_sentence([title for title, _ in taken]))


def _go(taken: Sequence[Step]) -> None:
    state.look(_SEEN_AS, (state.table().digest, tuple(taken)))
    state.scratch().pop("enlarged", None)
    selection.clear()
    key.show_all()

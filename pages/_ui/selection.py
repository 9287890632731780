"""The rows that the user has picked. One selection is shared by every chart and page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dimred_core.analyses.maps.selection import inside
from dimred_core.data.prepare import Prepared
from pages._ui import state
from pages._ui.plot import LassoHandler


@dataclass(frozen=True, eq=False)
class Selection:
    table_digest: str
    rows: np.ndarray  # of the table
    title: str = ""  # what they are, if they were picked by name
    query: str = ""  # the search that found them
    is_ranked: bool = False  # whether the first matter most
    clicked: int | None = None  # the row by which their group was picked


def held(prepared: Prepared) -> Selection | None:
    """It may have no row that is among the prepared ones."""
    found = state.scratch().get("selection")
    return found if found and found.table_digest == prepared.table.digest else None


def current(prepared: Prepared) -> np.ndarray | None:
    """Positions among the prepared rows, in the order picked, or None if nothing is selected."""
    if (found := held(prepared)) is None:
        return None
    positions = np.searchsorted(prepared.rows, found.rows[np.isin(found.rows, prepared.rows)])
    return positions if len(positions) else None


def select(
    prepared: Prepared,
    positions: np.ndarray,
    *,
    title: str = "",
    query: str = "",
    is_ranked: bool = False,
    clicked: int | None = None,
) -> None:
    rows = prepared.rows[positions]
    state.scratch()["selection"] = Selection(
        prepared.table.digest, rows, title, query, is_ranked, clicked
    )


def clear() -> None:
    state.scratch().pop("selection", None)


def by_lasso(prepared: Prepared, panels: Sequence[np.ndarray]) -> LassoHandler:
    """For `show.chart`: selects every row inside the outline, drawn or not, unless it is hidden."""

    def handle(panel: int, outline: np.ndarray | None, hidden: np.ndarray) -> None:
        if outline is None:
            clear()
        else:
            select(prepared, np.setdiff1d(inside(panels[panel], outline), hidden))

    return handle

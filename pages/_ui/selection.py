"""The rows that the user has lassoed. One selection is shared by every chart and page."""

from collections.abc import Sequence

import numpy as np

from dimred_core.analyses.maps.selection import inside
from dimred_core.data.prepare import Prepared
from pages._ui import state
from pages._ui.plot import LassoHandler


def current(prepared: Prepared) -> np.ndarray | None:
    """Positions among the prepared rows, or None if nothing is selected."""
    table_digest, rows = state.scratch().get("selection", ("", ()))
    if table_digest != prepared.table.digest:
        return None
    positions = np.flatnonzero(np.isin(prepared.rows, rows))
    return positions if len(positions) else None


def select(prepared: Prepared, positions: np.ndarray) -> None:
    state.scratch()["selection"] = (prepared.table.digest, prepared.rows[positions])


def clear() -> None:
    state.scratch().pop("selection", None)


def by_lasso(prepared: Prepared, panels: Sequence[np.ndarray]) -> LassoHandler:
    """For `show.chart`: selects every row inside the outline, whether it was drawn or not."""

    def handle(panel: int, outline: np.ndarray | None) -> None:
        if outline is None:
            clear()
        else:
            select(prepared, inside(panels[panel], outline))

    return handle

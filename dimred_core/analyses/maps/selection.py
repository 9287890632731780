"""Which rows a user means: by lasso, by click or by search."""

import numpy as np
import pandas as pd

from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role


def inside(points: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Positions of all of the points within a closed outline, by the even-odd rule."""
    in_box = (points[:, :2] >= outline.min(axis=0)) & (points[:, :2] <= outline.max(axis=0))
    candidates = np.flatnonzero(in_box.all(axis=1))
    x, y = points[candidates, 0], points[candidates, 1]
    crossings = np.zeros(len(candidates), bool)
    for (x1, y1), (x2, y2) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y1 != y2:
            crossings ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    return candidates[crossings]


def nearest_within(
    points: np.ndarray, spot: np.ndarray, reach: float, skipped: np.ndarray
) -> int | None:
    """The position of the point that a click meant, if one is near enough."""
    distances = np.nan_to_num(np.linalg.norm(points[:, :2] - spot, axis=1), nan=np.inf)
    distances[skipped] = np.inf
    return int(distances.argmin()) if distances.min() <= reach else None


def search_rows(prepared: Prepared, query: str) -> np.ndarray:
    """Prepared rows with this number, or this text in an identifier, a label or any words.

    The best come first.
    """
    query = " ".join(query.casefold().split())
    rank = np.zeros(len(prepared.rows), int)
    worded = [column.name for column in prepared.table.columns if column.kind == "text"]
    for name in dict.fromkeys([*prepared.named(Role.IDENTIFIER, Role.LABEL), *worded]):
        codes, distinct = pd.factorize(prepared.frame[name])
        cells = (
            pd.Series(distinct.astype("str")).str.replace(r"\s+", " ", regex=True).str.casefold()
        )
        if prepared.frame[name].dtype.kind == "f":
            cells = cells.str.removesuffix(".0")
        exact = 4 if prepared.roles[name] is Role.IDENTIFIER else 2
        scores = np.where(cells == query, exact, cells.str.contains(query, regex=False))
        rank = np.maximum(rank, np.r_[scores, 0][codes])
    if query.isdecimal() and len(query) < 12:
        rank = np.maximum(rank, 3 * (prepared.rows == int(query)))
    found = np.flatnonzero(rank)
    return found[np.argsort(-rank[found], kind="stable")]

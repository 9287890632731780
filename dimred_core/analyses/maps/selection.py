"""Which rows a user means: by lasso, or by search."""

import numpy as np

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


def search_rows(prepared: Prepared, query: str) -> np.ndarray:
    """Prepared rows with this row number, or this text in an identifier or label. Best first."""
    query = query.strip().casefold()
    rank = np.zeros(len(prepared.rows), int)
    for name in prepared.named(Role.IDENTIFIER, Role.LABEL):
        cells = prepared.frame[name].astype("str").str.casefold()
        contains = cells.str.contains(query, regex=False, na=False).to_numpy()
        is_equal = (cells.str.removesuffix(".0") == query).to_numpy()
        exact = 4 if prepared.roles[name] is Role.IDENTIFIER else 2
        rank = np.maximum(rank, np.where(is_equal, exact, contains))
    if query.isdecimal() and len(query) < 12:
        rank = np.maximum(rank, 3 * (prepared.rows == int(query)))
    found = np.flatnonzero(rank)
    return found[np.argsort(-rank[found], kind="stable")]

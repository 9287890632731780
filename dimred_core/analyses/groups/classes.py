"""The user's own classes, judged as groups are: which are apart, and which does a group merge?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.grading import WeakestBorder, weakest_borders
from dimred_core.analyses.groups.hierarchy import judged_rows, table_hierarchy
from dimred_core.analyses.groups.matching import cross_counts
from dimred_core.analyses.groups.space import Space
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.sampling import sample_rows
from dimred_core.notes import Finding, counted, level_name, listing

Standing = Literal["apart", "overlaps", "blends", "mixed"]

_MOST_CLASSES = 30
_COVERED = 0.5  # Under this share of the rows in classes large enough, a column is not of classes.
_TOLD_APART = 1.0  # standard deviations, at which a rule is right for about 70% of the rows
_MOSTLY_RIGHT, _MOST_COMPARED = 0.7, 300
_MOST_OF_A_CLASS = 0.6
_STANDINGS: dict[Standing, tuple[str, str]] = {
    "apart": ("stands apart", "stand apart"),
    "overlaps": ("overlaps another", "are distinct but overlap"),
    "blends": ("differs from its neighbour, with no border", "differ, but with no border"),
    "mixed": ("is mixed with another", "are mixed with others"),
}


@dataclass(frozen=True)
class JudgedClass:
    name: str
    size: int
    standing: Standing  # at its weakest border
    nearest: str
    separation: float
    group: int | None  # the one that holds most of its rows


@stage
def judge_classes(prepared: Prepared, column: str, groups: np.ndarray) -> tuple[JudgedClass, ...]:
    """None if the column does not have two classes. `groups` has each row's group, or -1."""
    cells, judged = prepared.frame[column], judged_rows(prepared)
    sizes = cells.iloc[judged].value_counts().head(_MOST_CLASSES)
    kept = sizes.index[sizes >= FEWEST_ROWS]
    if len(kept) < 2 or sizes[kept].sum() < _COVERED * sizes.sum():
        return ()
    if cells.dtype.kind in "fiuM" and cells.nunique() > _MOST_CLASSES:
        return ()
    codes = kept.get_indexer(pd.Index(cells))
    names = [level_name(value) for value in kept]
    hierarchy, labels = table_hierarchy(prepared), codes[judged]
    borders = weakest_borders(hierarchy, labels)
    counts, in_groups = np.bincount(codes[codes >= 0]), cross_counts(codes, groups)
    return tuple(
        JudgedClass(
            names[at],
            int(counts[at]),
            _standing(border, hierarchy.space, labels == at, labels == border.rival),
            names[border.rival],
            max(border.gap.separation, 0.0),
            int(shares.argmax()) if shares.max() >= _MOST_OF_A_CLASS * counts[at] else None,
        )
        for at, (border, shares) in enumerate(zip(borders, in_groups, strict=True))
    )


def _standing(border: WeakestBorder, space: Space, own: np.ndarray, rival: np.ndarray) -> Standing:
    if border.grade != "none":
        return "apart" if border.grade == "gap" else "overlaps"
    differs = border.gap.separation >= _TOLD_APART or _neighbors_tell(space, own, rival)
    return "blends" if differs else "mixed"


def _neighbors_tell(space: Space, own: np.ndarray, rival: np.ndarray) -> bool:
    """A border's test passes over discrete columns and long tails, in which classes may differ."""
    from scipy.spatial.distance import pdist, squareform

    sides = [np.flatnonzero(side & space.counted) for side in (own, rival)]
    if (each := min(*map(len, sides), _MOST_COMPARED)) < FEWEST_ROWS:
        return False
    rows = np.concatenate([side[sample_rows(len(side), each, 0)] for side in sides])
    distances = squareform(pdist(space.features[rows]))
    np.fill_diagonal(distances, np.inf)
    is_own = np.arange(2 * each) < each
    right = np.mean(is_own[distances.argmin(axis=1)] == is_own)
    return bool(right > max(_MOSTLY_RIGHT, 0.5 + 1.5 / np.sqrt(2 * each)))


def classes_finding(
    column: str, classes: tuple[JudgedClass, ...], titles: dict[int, str], sizes: dict[str, int]
) -> Finding:
    """`sizes` are of every class of the column, judged or not."""
    having = {key: [one.name for one in classes if one.standing == key] for key in _STANDINGS}
    clauses = [
        f"{listing(names, 5)} {_STANDINGS[standing][len(names) > 1]}"
        for standing, names in having.items()
        if names
    ]
    merged = [
        f"The group “{title}” merges {listing(names)}."
        for number, title in titles.items()
        if len(names := [one.name for one in classes if one.group == number]) > 1
    ]
    others, rows = len(sizes) - len(classes), sum(sizes.values()) - sum(x.size for x in classes)
    smaller = counted(others, "smaller class", "smaller classes")
    caveat = [f"Not judged: {smaller}, with {counted(rows, 'row')}."] if others else []
    kind, detail = "judged class" if others else "class", " ".join([*merged[:3], *caveat])
    if len(having["apart"]) == len(classes):
        every = "Both" if len(classes) == 2 else f"All {len(classes)}"
        return Finding("classes-apart", f"{every} {kind}es of {column} stand apart.", detail)
    if len(having["mixed"]) == len(classes):
        text = f"No {kind} of {column} could be told from its nearest by these columns."
        return Finding("classes-mixed", text, " ".join(caveat), "nothing")
    text = f"Of {len(classes)} {kind}es of {column}: {'; '.join(clauses)}."
    return Finding("classes", text, detail)


def classes_table(classes: tuple[JudgedClass, ...], titles: dict[int, str]) -> pd.DataFrame:
    lines = [
        (
            one.name,
            one.size,
            one.standing,
            one.nearest,
            round(one.separation, 1),
            titles[one.group] if one.group else "No single group",
        )
        for one in classes
    ]
    headers = ["Class", "Rows", "Standing", "Nearest class", "Apart (SD)", "Mostly in"]
    return pd.DataFrame(lines, columns=headers)

"""A table's hierarchy: parts with gaps between them, each divided as the evidence allows."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dimred_core import work
from dimred_core.analyses.groups.borders import (
    Border,
    grade_border,
    neighboring_pairs,
    runs_across,
    thread_pieces,
)
from dimred_core.analyses.groups.first_claim import borders_convince, gaps_convince
from dimred_core.analyses.groups.islands import (
    Terrain,
    find_terrain,
    numbered,
    smallest_group,
)
from dimred_core.analyses.groups.ladder import Ladder
from dimred_core.analyses.groups.merging import separate
from dimred_core.analyses.groups.space import Space, group_space
from dimred_core.analyses.maps.settings import FIRST_LOOK_ROWS
from dimred_core.analyses.maps.stand_ins import stand_in
from dimred_core.blas import blas_limit
from dimred_core.cache import stage
from dimred_core.data.features import is_about_text
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.sampling import sample_rows
from dimred_core.errors import DimredError
from dimred_core.methods.fitting import fit_method
from dimred_core.methods.tsne import TsneSettings
from dimred_core.snapshots import Shared

ROWS_JUDGED = 5_000
_LADDERS_KEPT = 256
# A part is divided into up to four, and then into up to two more than it has been shown to hold.
_FIRST_RUNGS, _RUNGS_BEYOND, _MOST_RUNGS = 4, 2, 16
_MANY_PARTS = 6  # With more, each is only tried with one group more, or the wait would be long.
_LARGE_PART = 0.25  # of the rows. A few such parts are worth the whole search all the same.


class Ladders(Shared):
    """A ladder for each set of rows that was lately divided, so that no rung is climbed twice."""

    def __init__(self, features: np.ndarray, picture: np.ndarray) -> None:
        @lru_cache(_LADDERS_KEPT)
        def ladder(packed: bytes) -> Ladder:
            members = np.unpackbits(np.frombuffer(packed, np.uint8), count=len(features)) > 0
            return Ladder(features[members], picture[members])

        self._ladder = ladder

    def of(self, members: np.ndarray) -> Ladder:
        return self._ladder(np.packbits(members).tobytes())


@dataclass(frozen=True, eq=False)
class Hierarchy:
    space: Space
    plain: np.ndarray  # the rows' features as a new row's would be, with no rounding undone
    picture: np.ndarray  # a map of the same rows, from which starts are taken
    terrain: Terrain  # of that map
    parts: np.ndarray  # sets with gaps between them, from 0; -1 for a speck far from any
    finest: np.ndarray  # the parts, each divided as far as the evidence goes
    searched: list[int]  # for each part, the rung that its groups were joined from
    threads: tuple[np.ndarray | None, ...]  # for each part; see `thread_pieces`
    ladders: Ladders

    def is_finest(self, labels: np.ndarray) -> bool:
        return self.finest.max() > 0 and np.array_equal(labels, self.finest)

    def ladder(self, members: np.ndarray) -> Ladder:
        return self.ladders.of(members)


def judged_rows(prepared: Prepared) -> np.ndarray:
    if prepared.matrix:
        raise DimredError(
            f"Groups are checked against the original rows, and a {prepared.matrix} matrix has "
            "none. Open the table that it was made from."
        )
    if (some := prepared.independent) is not None:
        return some[sample_rows(len(some), ROWS_JUDGED, 0)]
    return sample_rows(len(prepared.rows), ROWS_JUDGED, 0)


@stage
def table_hierarchy(prepared: Prepared) -> Hierarchy:
    judged = judged_rows(prepared)
    with blas_limit(1):
        space = group_space(prepared.values[judged], prepared.preparer.sources)
    with work.portion(0, 0.4):
        picture = _picture(prepared, judged, space)
    # The matrices are small: more threads would only wait for each other, and round differently.
    with work.portion(0.4, 1), blas_limit(1):
        return build_hierarchy(space, picture, is_about_text(prepared))


def _picture(prepared: Prepared, judged: np.ndarray, space: Space) -> np.ndarray:
    """Always t-SNE as it comes. That is also the usual map, which is then not drawn twice."""
    values = prepared.values
    has_gaps = isinstance(values, np.ndarray) and np.isnan(values[judged]).any()
    if len(judged) < 2 * FEWEST_ROWS or space.counted.sum() < FEWEST_ROWS:
        return space.features[:, :2]
    if has_gaps or len(prepared.rows) > FIRST_LOOK_ROWS or prepared.independent is not None:
        some = np.nan_to_num(values[judged]) if has_gaps else values[judged]
        prepared, judged = stand_in(prepared, "judged", some, judged), np.arange(len(judged))
    try:
        return fit_method(prepared, "tsne", TsneSettings()).points[judged].astype(float)
    except DimredError:  # There are too few different rows to draw.
        return space.features[:, :2]


def build_hierarchy(space: Space, picture: np.ndarray, of_texts: bool = False) -> Hierarchy:
    """Texts lie in heaps, which can pass for a curve. Their topics are sought apart from this, so
    it only has to show whether they are more than one population."""
    terrain = find_terrain(picture)
    with work.portion(0, 0.4):
        separated = separate(space, terrain.hills)
    is_parted = separated.labels.max() > 0 and gaps_convince(space, separated)
    parts = separated.labels if is_parted else np.zeros(len(picture), int)
    masks = [parts == part for part in range(parts.max() + 1)]
    threads = tuple(None if of_texts else thread_pieces(space, members) for members in masks)
    hierarchy = Hierarchy(
        space,
        space.values @ space.axes,
        picture,
        terrain,
        parts,
        parts.copy(),
        [],
        threads,
        Ladders(space.features, picture),
    )
    for part, members in enumerate(masks):
        work.progress(0.4 + 0.6 * part / len(masks), "Looking for groups that touch")
        enough = (1 if is_parted else 2) if of_texts else _MOST_RUNGS
        labels, count = _finest_supported(hierarchy, part, enough)
        hierarchy.searched.append(count)
        hierarchy.finest[members] = np.where(labels == 0, part, hierarchy.finest.max() + labels)
    return hierarchy


def _finest_supported(hierarchy: Hierarchy, part: int, enough: int) -> tuple[np.ndarray, int]:
    """Climb the part's ladder, and join the groups of each rung until every border is supported."""
    members = hierarchy.parts == part
    is_one_of_many = hierarchy.parts.max() >= _MANY_PARTS and members.mean() < _LARGE_PART
    best, source, graded = np.zeros(members.sum(), int), 1, dict[bytes, Border]()
    for count in range(2, min(_MOST_RUNGS, len(best) // FEWEST_ROWS) + 1):
        shown = best.max() + 1
        last = shown + 1 if is_one_of_many else max(_FIRST_RUNGS, shown + _RUNGS_BEYOND)
        if count > last or shown >= enough:
            break
        rung = hierarchy.ladder(members).rung(count)
        if rung.beyond_chance:
            labels = np.full(len(members), -1)
            labels[members] = rung.labels
            joined = _joined(hierarchy, part, labels, best.max() + 2, graded)
            if joined is not None:
                best, source = joined[members], count
    return best, source


def _joined(
    hierarchy: Hierarchy, part: int, labels: np.ndarray, fewest: int, graded: dict[bytes, Border]
) -> np.ndarray | None:
    """Nothing, if under `fewest` sets would remain."""
    space, thread = hierarchy.space, hierarchy.threads[part]

    def supported(one: np.ndarray, other: np.ndarray) -> Border | None:
        if min(one.sum(), other.sum()) < smallest_group(len(labels)):
            return None
        if thread is not None and runs_across(thread, one, other):
            return None
        key = b"".join(sorted(np.packbits(side).tobytes() for side in (one, other)))
        if key not in graded:
            graded[key] = grade_border(space, one, other)
        return graded[key] if graded[key].supported else None

    while labels.max() + 1 >= fewest:
        borders = {}
        for one, other in neighboring_pairs(space.features, labels):
            if (border := supported(labels == one, labels == other)) is None:
                labels = numbered(np.where(labels == other, one, labels))
                break
            borders[one, other] = border
        else:
            is_mixed = hierarchy.parts.max() > 0 or borders_convince(space, labels, borders)
            return labels if is_mixed else None
    return None

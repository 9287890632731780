"""What t-SNE and UMAP share: the way from rows to a map, and the placing of new rows on it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.base import Fit, Model
from dimred_core.methods.map_space import (
    QUICK_ABOVE,
    MapSpace,
    Projection,
    map_space,
    space_neighbors,
    space_of,
)
from dimred_core.methods.neighbors import EXACT_ROWS, METRICS, Neighbors, nearest_to
from dimred_core.methods.result import as_drawn
from dimred_core.notes import Note, info
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored
from dimred_core.work import portion, progress

Watcher = Callable[[float, Callable[[], np.ndarray]], None]
"""Called at each step of a layout with the share done, and a way to get the points so far."""

FEW_ROWS = 1_200  # Up to here t-SNE needs no short cuts: all pairs repel, all neighbours attract.
MOST_LINKS = 300_000_000  # rows times neighbours, each of which costs 20 bytes or more

NOT_MEASUREMENTS = (
    "Gaps between groups and the sizes of groups are not measurements, and the picture depends on "
    "its settings."
)

_FRAME_SECONDS = 0.05
_FRAME_COST = 20  # times as long is spent laying out as showing
_SEARCH_SHARE = 0.2
_ANCHORS = 10  # training rows from which a new row is placed
_SAME_ROW = 1e-5  # in the space's units, in which a typical row lies about 1 from the centre
_PLACED_AT_ONCE = 5_000
_APPROXIMATE = info(
    "approximate-neighbors",
    f"With more than {QUICK_ABOVE:,} distinct rows, each row's neighbours were sought among the "
    "likeliest rows only, so some may have been missed.",
)


@dataclass(frozen=True)
class MapSettings(Settings):
    """The settings of a method that lays out a graph of neighbours."""

    def suited_to(self, count: int) -> tuple[Self, tuple[Note, ...]]:
        """These settings, lowered to what so many distinct rows allow."""
        raise NotImplementedError

    def neighbors_needed(self, count: int) -> int:
        raise NotImplementedError

    def lay_out(self, space: MapSpace, neighbors: Neighbors, watch: Watcher) -> np.ndarray:
        raise NotImplementedError


def metric_setting() -> Any:
    return setting(
        "euclidean",
        label="Distance",
        help="How rows are compared. Cosine ignores their size, and suits embeddings and counts.",
        choices=METRICS,
    )


def dimensions_setting(most: int) -> Any:
    return setting(
        2,
        label="Dimensions (k)",
        help="Two for a flat map, three for one that can be turned.",
        low=1,
        high=most,
        slider=(2, 3, 1),
        advanced=True,
    )


@stored("map-model")
@dataclass(frozen=True, eq=False)
class MapModel(Model):
    keeps_rows: ClassVar[bool] = True

    projection: Projection
    metric: str
    values: np.ndarray  # the distinct training rows, in the map's space
    points: np.ndarray  # their places

    def place(self, values: Any) -> np.ndarray:
        found = nearest_to(self.projection.apply(values), self.values, _ANCHORS, self.metric)
        places = self.points[found.indices[:, 0]].astype(float)
        new = np.flatnonzero(found.distances[:, 0] > _SAME_ROW)
        for rows in np.array_split(new, len(new) // _PLACED_AT_ONCE + 1):
            distances = found.distances[rows].astype(float)
            weights = (distances[:, :1] / distances) ** 8
            places[rows] = _consensus(self.points[found.indices[rows]], weights)
        return places


def _consensus(anchors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of the anchors where they are densest.

    A mean of them all would put a row that has neighbours on two islands in the sea between.
    """
    closeness = 1 / (1 + ((anchors[:, :, None] - anchors[:, None]) ** 2).sum(axis=3))
    central = (closeness * weights[:, None]).sum(axis=2).argmax(axis=1)
    weights = weights * closeness[np.arange(len(anchors)), central] ** 2
    return (weights[:, :, None] * anchors).sum(axis=1) / weights.sum(axis=1, keepdims=True)


def fit_map(prepared: Prepared, settings: Any) -> Fit:
    with portion(0, _SEARCH_SHARE):
        space = map_space(prepared, settings.metric)
        count = len(space.values)
        if count < 2:
            raise DimredError(
                f"Under {METRICS[settings.metric]} distance all rows are the same, so there is "
                "nothing to map. Choose another distance, or other columns."
            )
        settings, notes = settings.suited_to(count)
        needed = _affordable_neighbors(settings, count)
        if count > EXACT_ROWS or space.is_searched_quickly(needed):
            notes += (_APPROXIMATE,)
        neighbors = space_neighbors(prepared, settings.metric, needed)
    with portion(_SEARCH_SHARE, 1):
        points = settings.lay_out(space, neighbors, _watcher(space.positions))
    model = MapModel(space.projection, space.metric, space.values, points)
    return Fit(points[space.positions].astype(float), settings, model, (*space.notes, *notes))


def lay_out_rows(values: Any, settings: Any, metric: str | None = None) -> np.ndarray:
    """A map of any array, uncached. For part of a `MapSpace`, pass that space's metric."""
    with portion(0, _SEARCH_SHARE):
        space = space_of(values, metric or settings.metric)
        count = len(space.values)
        if count < 2:
            return np.zeros((len(space.positions), settings.k))
        settings, _ = settings.suited_to(count)
        neighbors = space.neighbors(_affordable_neighbors(settings, count))
    with portion(_SEARCH_SHARE, 1):
        return settings.lay_out(space, neighbors, _watcher(None))[space.positions].astype(float)


def _affordable_neighbors(settings: MapSettings, count: int) -> int:
    needed = settings.neighbors_needed(count)
    if needed * count > MOST_LINKS:
        raise DimredError(
            f"These settings need {needed:,} neighbours for each of {count:,} rows, and a map "
            f"holds at most {MOST_LINKS:,} in all. Lower perplexity or n_neighbors, or take a "
            "sample."
        )
    return needed


def _watcher(positions: np.ndarray | None) -> Watcher:
    """Report progress with a preview of each row's place, at a small share of the time."""
    due = 0.0

    def watch(done: float, points: Callable[[], np.ndarray]) -> None:
        nonlocal due
        started = time.monotonic()
        if started < due:
            return
        preview = None if positions is None else as_drawn(points())[positions]
        progress(done, "Laying out the map", preview)
        now = time.monotonic()
        due = now + max(_FRAME_SECONDS, min(_FRAME_COST * (now - started), 1.0))

    return watch

"""Where the names of groups go on a map of a given size, so that none covers another."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from unicodedata import east_asian_width

import numpy as np

from dimred_core.cache import stage
from dimred_core.snapshots import Shared

LINE_HEIGHT = 1.3  # Plotly's, in font sizes
_PADDING = 10  # pixels in all: a label's border, its padding and some air
_MARGIN = 1.04  # around the points
_CELLS = 64  # across the grids on which density is judged
_MOST_COVERED, _MOST_WHEN_CROWDED = 0.25, 0.36  # of the map, by labels
_LETTERS_IN_A_LINE = 24
# The fullest first: the font's size, the most lines of a name, and whether the remark follows.
_FORMS = ((13, 3, True), (12, 3, True), (12, 3, False), (11, 3, False), (11, 2, False))
_REACHES = np.array([4, 12, 22, 34, 48, 64, 84])
_ANGLES = np.radians(np.arange(90, 450, 30))
_HEADINGS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_WAY = np.linspace(0, 0.9, 10)  # the shares of a leader at which it is checked
_ANYWHERE = np.argwhere(np.ones((31, 31))) / 30
# A label moves this share of the map's width to avoid hiding the whole of a group, or a clash.
_COST_OF_HIDING, _COST_OF_A_CLASH = 1.5, 0.6
_HIDDEN_BY_A_CELL = 0.003  # of another group, however large that is


@dataclass(frozen=True)
class GroupMark:
    """What a map says of one group."""

    number: int
    name: str
    color: str
    sign: str  # of its firmness
    remark: str  # a last line, where there is room
    is_firm: bool

    @property
    def title(self) -> str:
        is_nameless = self.name == f"Group {self.number}"
        return self.name if is_nameless else f"{self.number}. {self.name}"


@dataclass(frozen=True)
class Label:
    mark: GroupMark
    lines: tuple[str, ...]  # The first follows the sign. It may be only the number.
    remark: str  # the mark's, or "" for lack of room
    font_size: int
    center: tuple[float, float]  # this and the rest in the map's own coordinates
    size: tuple[float, float]
    anchor: tuple[float, float]  # where the group is densest

    @property
    def is_named(self) -> bool:
        return self.lines != (str(self.mark.number),)

    @property
    def needs_leader(self) -> bool:
        return bool((np.abs(np.subtract(self.center, self.anchor)) > np.divide(self.size, 2)).any())


@dataclass(frozen=True)
class LabelLayout(Shared):
    """Labels that stay apart wherever the ranges are drawn at least `width` pixels wide."""

    width: float
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    labels: tuple[Label, ...]


def text_width(text: str) -> float:
    """In font sizes, erring on the wide side."""
    return sum(
        1.0 if east_asian_width(c) in "WF" or c in "MWmw%…" else 0.72 if c.isupper() else 0.58
        for c in text
    )


def frame_around(points: np.ndarray, aspect: float) -> tuple[np.ndarray, np.ndarray]:
    """The low corner and the extent of the smallest frame of this shape that holds the points."""
    low, high = (np.array([end(axis) for axis in points.T]) for end in (np.nanmin, np.nanmax))
    # On a coarse grid, so that a figure's ranges do not give away its outermost rows.
    step = 2 ** np.floor(np.log2((high - low).max() / 64 or 1))
    low, high = np.floor(low / step) * step, np.ceil(high / step) * step
    width = _MARGIN * max(high[0] - low[0], (high[1] - low[1]) * aspect) or 1.0
    extent = np.array([width, width / aspect])
    return (low + high - extent) / 2, extent


@stage
def lay_out_labels(
    points: np.ndarray,
    numbers: np.ndarray,
    marks: tuple[GroupMark, ...],
    aspect: float,
    widths: tuple[float, ...],
) -> tuple[LabelLayout, ...]:
    """A layout for each width. `numbers` has each point's group, and `aspect` is width / height."""
    low, extent = frame_around(points, aspect)
    members = {mark: (points[numbers == mark.number] - low) / extent for mark in marks}
    present = [mark for mark in marks if len(members[mark])]
    present.sort(key=lambda mark: (not mark.is_firm, -len(members[mark])))
    shares = [_grid(members[mark]) / len(members[mark]) for mark in present]
    anchors = [_densest(members[mark]) for mark in present]
    worth = sum(shares, np.zeros((_CELLS, _CELLS)))
    costs = (worth + _HIDDEN_BY_A_CELL * (worth > own) for own in shares)
    hidden = {
        x: np.pad(cost.cumsum(0).cumsum(1), (1, 0)) for x, cost in zip(present, costs, strict=True)
    }
    ranges = [(float(start), float(start + span)) for start, span in zip(low, extent, strict=True)]
    layouts, text = [], _Typesetter()
    for width in widths:
        placer = _Placer(np.array([width, width / aspect]), hidden, low, extent[0] / width, text)
        layouts.append(LabelLayout(width, ranges[0], ranges[1], placer.place(present, anchors)))
    return tuple(layouts)


def _cells(shares: np.ndarray, count: int) -> np.ndarray:
    return np.clip((shares * count).astype(int), 0, count - 1)


def _grid(shares: np.ndarray) -> np.ndarray:
    across, up = _cells(shares, _CELLS).T
    return np.bincount(across * _CELLS + up, minlength=_CELLS**2).reshape(_CELLS, _CELLS)


def _densest(shares: np.ndarray) -> np.ndarray:
    """The middle of a cell that has members, since a group in pieces may have an empty centre."""
    counts, steps = _grid(shares), np.arange(_CELLS)
    blur = np.exp(-0.5 * ((steps[:, None] - steps) / 4) ** 2)
    crowd = np.where(counts > 0, blur @ counts @ blur, -1)
    return (np.array(np.unravel_index(crowd.argmax(), crowd.shape)) + 0.5) / _CELLS


Wording = tuple[tuple[str, ...], str]
"""A label's lines, and its remark."""


class _Typesetter:
    """Remembers line breaks and widths, which are the same at every size of one map."""

    def __init__(self) -> None:
        self.wrapped, self.width = cache(_wrapped), cache(text_width)


class _Placer:
    """Places labels one by one, firm and large groups' first. All in pixels."""

    def __init__(
        self,
        room: np.ndarray,
        hidden: dict[GroupMark, np.ndarray],
        low: np.ndarray,
        unit: float,
        text: _Typesetter,
    ) -> None:
        self.text = text
        self.room, self.hidden, self.low, self.unit = room, hidden, low, unit
        self.font = 12
        self.centers, self.halves = np.empty((0, 2)), np.empty((0, 2))
        self.leaders = np.empty((0, 2))  # points along them

    def place(self, marks: Sequence[GroupMark], shares: Sequence[np.ndarray]) -> tuple[Label, ...]:
        anchors, labels = np.reshape(shares, (-1, 2)) * self.room, []
        for at, (mark, wording) in enumerate(zip(marks, self._wordings(marks), strict=True)):
            others = np.delete(anchors, at, axis=0)
            briefer = [
                (self.text.wrapped(mark, most), "") for most in range(len(wording[0]), 0, -1)
            ]
            is_named = wording != _numbered(mark)
            for lines, remark in dict.fromkeys([wording, *briefer * is_named, _numbered(mark)]):
                half = self._size((lines, remark)) / 2
                center = self._best_spot(mark, anchors[at], half, others, lines[0].isdecimal())
                if center is not None:
                    self.centers = np.vstack([self.centers, center])
                    self.halves = np.vstack([self.halves, half])
                    self.leaders = np.vstack([self.leaders, _along(anchors[at], center)])
                    places = np.array([center, 2 * half, anchors[at]]) * self.unit
                    places[::2] += self.low
                    pairs = [(float(x), float(y)) for x, y in places]
                    labels.append(Label(mark, lines, remark, self.font, *pairs))
                    break
        return tuple(sorted(labels, key=lambda label: label.mark.number))

    def _wordings(self, marks: Sequence[GroupMark]) -> list[Wording]:
        """The fullest that all can have. Failing that, the first groups get the names."""
        budget = _MOST_COVERED * self.room.prod()
        for font, most_lines, has_remark in _FORMS:
            self.font = font
            named = [(self.text.wrapped(m, most_lines), m.remark * has_remark) for m in marks]
            if sum(self._size(wording).prod() for wording in named) <= budget:
                return named
        numbered, budget = list(map(_numbered, marks)), _MOST_WHEN_CROWDED * self.room.prod()
        least, most = ([self._size(x).prod() for x in form] for form in (numbered, named))
        count = np.count_nonzero(sum(least) + np.cumsum(np.subtract(most, least)) <= budget)
        return named[:count] + numbered[count:]

    def _size(self, wording: Wording) -> np.ndarray:
        (first, *rest), remark = wording
        lines = [f"M {first}", *rest, *filter(None, [remark])]
        return (
            self.font * np.array([max(map(self.text.width, lines)), LINE_HEIGHT * len(lines)])
            + _PADDING
        )

    def _free(self, spots: np.ndarray, half: np.ndarray) -> np.ndarray:
        spots = np.clip(spots, half, self.room - half)
        return spots[~_inside(spots, self.centers, half + self.halves).any(axis=1)]

    def _best_spot(
        self,
        mark: GroupMark,
        anchor: np.ndarray,
        half: np.ndarray,
        others: np.ndarray,
        is_needed: bool,
    ) -> np.ndarray | None:
        """On the group, unless that hides much of it or of others. None if there is no room."""
        if (2 * half > self.room).any():
            return None
        to_edge = 1 / (np.abs(_HEADINGS) / half).max(axis=1)
        moves = _HEADINGS * (to_edge + _REACHES[:, None])[..., None]
        spots = anchor + np.vstack([[0, 0], _HEADINGS * half * 0.7, moves.reshape(-1, 2)])
        spots = self._free(spots, half)
        if not len(spots) and is_needed:
            spots = self._free(_ANYWHERE * self.room, half)
        if not len(spots):
            return None
        left, low = _cells((spots - half) / self.room, _CELLS).T
        right, high = _cells((spots + half) / self.room, _CELLS).T + 1
        sums = self.hidden[mark]
        hides = sums[right, high] - sums[left, high] - sums[right, low] + sums[left, low]
        leader = np.linalg.norm(np.maximum(np.abs(spots - anchor) - half, 0), axis=1)
        # A label on another group's heart would be read as that group's, and no line crosses one.
        clashes = _inside(np.vstack([others, self.leaders]), spots, half).any(axis=0)
        lines = _along(anchor, spots)
        clashes |= _inside(lines, self.centers, self.halves).any(axis=(0, 2))
        cost = self.room[0] * (_COST_OF_HIDING * hides + _COST_OF_A_CLASH * clashes)
        cost += leader + 0.25 * np.linalg.norm(spots - anchor, axis=1)
        if is_needed:
            return spots[cost.argmin()]
        return None if clashes.all() else spots[np.where(clashes, np.inf, cost).argmin()]


def _along(start: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Points on the way to each end, in a new first axis."""
    return start + np.multiply.outer(_WAY, ends - start)


def _inside(points: np.ndarray, centers: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """Whether each point is in each box, in a new last axis."""
    across, up = (np.abs(points[..., at, None] - centers[:, at]) < halves[..., at] for at in (0, 1))
    return across & up


def _numbered(mark: GroupMark) -> Wording:
    return (str(mark.number),), ""


def _wrapped(mark: GroupMark, most_lines: int) -> tuple[str, ...]:
    text = mark.title
    # An underscore is the only place to break many a column's name.
    breakable = text.replace("_", "_\t")
    wrap = partial(textwrap.wrap, breakable, expand_tabs=False, replace_whitespace=False)
    lines = wrap(width=_LETTERS_IN_A_LINE)
    if 1 < len(lines) <= most_lines:  # Even lines make a smaller box.
        narrower = range(
            max(len(text) // len(lines), *map(len, breakable.split())), _LETTERS_IN_A_LINE
        )
        lines = next((x for x in (wrap(width=n) for n in narrower) if len(x) == len(lines)), lines)
    lines = [" ".join(line.replace("\t", "").split()) for line in lines]
    if len(lines) > most_lines:
        lines[most_lines - 1] = lines[most_lines - 1][: _LETTERS_IN_A_LINE - 1].rstrip(",…") + "…"
    return tuple(lines[:most_lines])

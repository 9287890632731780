"""Give one value to many callers, so that nothing that one does to it reaches another.

No large buffer is copied. Arrays are shared read-only, pandas copies a frame's columns when they
are written to, and whatever holds these is made anew for each caller.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import is_dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import as_strided

T = TypeVar("T")

_Maker = Callable[[dict[int, Any]], Any]
"""Makes a part anew, given the parts that were already made for the same caller."""


class Snapshot(Generic[T]):
    """A value as it is now. Its arrays become read-only, for its present holder too."""

    def __init__(self, value: T) -> None:
        maker = _maker(value, {})
        self._make: _Maker = maker or (lambda _: value)

    def copy(self) -> T:
        return self._make({})


def detached(value: T) -> T:
    """A copy whose arrays are read-only, and whose other parts are its own."""
    return Snapshot(value).copy()


class Shared:
    """Marks a class whose content no caller can change, so that all may hold one instance."""


_UNCHANGING = (str, Shared, int, float, type(None), bytes, np.generic, frozenset)


class Memo(Shared):
    """Values that are worked out on demand, once for all copies of the object that holds this."""

    def __init__(self) -> None:
        self._snapshots: dict[str, Snapshot[Any]] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Memo, ()

    def get(self, name: str, compute: Callable[[], T]) -> T:
        if name not in self._snapshots:
            self._snapshots[name] = Snapshot(compute())
        return self._snapshots[name].copy()


def _maker(part: Any, planned: dict[int, tuple[Any, _Maker | None]]) -> _Maker | None:
    """None for a part that cannot be changed. A part that is held twice is made once."""
    if id(part) not in planned:
        make = _plan(part, planned)
        planned[id(part)] = part, make and _once(make)  # The part is kept so that its id is.
    return planned[id(part)][1]


def _once(make: _Maker) -> _Maker:
    def make_once(made: dict[int, Any]) -> Any:
        if id(make) not in made:
            made[id(make)] = make(made)
        return made[id(make)]

    return make_once


def _plan(part: Any, planned: dict[int, Any]) -> _Maker | None:
    kind = type(part)
    if isinstance(part, _UNCHANGING):
        return None
    if isinstance(part, tuple):
        items = _items_maker(part, planned)
        build = getattr(kind, "_make", kind)  # a named tuple's, or tuple itself
        return items and (lambda made: build(items(made)))
    if is_dataclass(kind):
        return _object_maker(part, planned, is_frozen=part.__dataclass_params__.frozen)
    if kind is list:
        return _items_maker(part, planned) or _constant_items(part)
    if kind is dict:
        keys, values = tuple(part), tuple(part.values())
        make_values = _items_maker(values, planned) or _constant_items(values)
        return lambda made: dict(zip(keys, make_values(made), strict=True))
    if kind is np.ndarray:
        part.setflags(write=False)
        # Unlike a plain view, this one cannot be made writable again.
        locked = as_strided(part, writeable=False)
        return lambda _: locked.view()
    if isinstance(part, pd.DataFrame | pd.Series):
        frame = part.copy(deep=False)
        return lambda _: frame.copy(deep=False)
    if isinstance(part, pd.Index):  # whose cells NumPy can write to, unseen by pandas
        index = part.copy(deep=True)
        return lambda _: index.copy(deep=True)
    if hasattr(part, "indptr"):
        part.sum_duplicates()  # SciPy would otherwise do so later, in place.
        return _object_maker(part, planned, is_frozen=False)
    own = deepcopy(part)
    return None if own is part else lambda _: deepcopy(own)


def _items_maker(parts: Sequence[Any], planned: dict[int, Any]) -> _Maker | None:
    """Makes a list like `parts`; None if none of them can be changed."""
    makers = [
        (at, make)
        for at, part in enumerate(parts)
        if not isinstance(part, _UNCHANGING) and (make := _maker(part, planned))
    ]
    if not makers:
        return None
    kept = list(parts)
    for at, _ in makers:
        kept[at] = None

    def make_items(made: dict[int, Any]) -> list[Any]:
        items = kept.copy()
        for at, make in makers:
            items[at] = make(made)
        return items

    return make_items


def _constant_items(parts: Sequence[Any]) -> _Maker:
    kept = tuple(parts)
    return lambda _: list(kept)


def _object_maker(part: Any, planned: dict[int, Any], is_frozen: bool) -> _Maker | None:
    kind, state = type(part), vars(part).copy()
    names, values = tuple(state), tuple(state.values())
    items = _items_maker(values, planned)
    if items is None and is_frozen:
        return None
    make_values = items or _constant_items(values)

    def make_object(made: dict[int, Any]) -> Any:
        copy = object.__new__(kind)
        vars(copy).update(zip(names, make_values(made), strict=True))
        return copy

    return make_object

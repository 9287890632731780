"""Stage caches: keyed by a full digest of the inputs, and held within one memory budget."""

import hashlib
import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import fields, is_dataclass
from functools import wraps
from operator import itemgetter
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from cachetools import LRUCache

from dimred_core.snapshots import Snapshot
from dimred_core.work import inside_a_stage

P = ParamSpec("P")
T = TypeVar("T")

BUDGET_BYTES = int(os.environ.get("DIMRED_CACHE_MB", "1024")) * 2**20
_MOST_ITEMS_MEASURED = 64  # A longer list, of columns say, is sized from a sample.


def digest(*parts: object) -> str:
    """SHA-256 of all of the content. An object with a `cache_key` is stood in for by that."""
    hasher = hashlib.sha256()
    _feed(hasher, parts)
    return hasher.hexdigest()


def _feed(hasher: Any, part: Any) -> None:
    hasher.update(type(part).__name__.encode())
    if part is None or isinstance(part, str | int | float | np.generic):
        hasher.update(f"{part!r};".encode(errors="backslashreplace"))
    elif isinstance(part, bytes):
        hasher.update(b"%d;" % len(part))
        hasher.update(part)
    elif isinstance(part, np.ndarray):
        _feed(hasher, (part.dtype.str, *part.shape))
        if part.dtype == object:
            _feed(hasher, [repr(cell) for cell in part.ravel()])
        else:
            hasher.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8))
    elif isinstance(part, pd.DataFrame):
        _feed(hasher, [part.columns, part.index, *(column.array for _, column in part.items())])
    elif isinstance(part, pd.Series):
        _feed(hasher, [repr(part.name), part.index, part.array])
    elif isinstance(part, pd.RangeIndex):
        _feed(hasher, (part.start, part.stop, part.step))
    elif isinstance(part, pd.Index | pd.api.extensions.ExtensionArray):
        cells = pd.util.hash_pandas_object(pd.Series(part), index=False)
        _feed(hasher, (str(part.dtype), cells.to_numpy()))
    elif isinstance(part, tuple | list):
        hasher.update(b"%d;" % len(part))
        for item in part:
            _feed(hasher, item)
    elif isinstance(part, Mapping):
        _feed(hasher, list(part.items()))
    elif hasattr(part, "cache_key"):
        _feed(hasher, part.cache_key)
    elif hasattr(part, "tocsr"):
        rows = part.tocsr()
        _feed(hasher, (rows.shape, rows.indptr, rows.indices, rows.data))
    elif inspect.isfunction(part) or inspect.isclass(part):
        _feed(hasher, (part.__module__, part.__qualname__))
    elif is_dataclass(part):
        _feed(hasher, [getattr(part, field.name) for field in fields(part)])
    else:
        raise TypeError(f"Cannot digest a {type(part).__name__}.")


def size_of(value: Any) -> int:
    """Bytes that a value keeps alive, with parts that it holds twice counted once."""
    return _measure(value, {})


def _measure(part: Any, seen: dict[int, Any]) -> int:
    if isinstance(part, np.ndarray):
        part = _owner(part)
    if isinstance(part, str | int | float):
        return sys.getsizeof(part)
    if id(part) in seen:
        return 0
    seen[id(part)] = part
    if isinstance(part, np.ndarray):
        return _measure(part.ravel().tolist(), seen) if part.dtype == object else part.nbytes
    if isinstance(part, pd.Series):
        return part.memory_usage()
    if isinstance(part, pd.DataFrame):
        texts = np.flatnonzero([dtype.kind == "O" for dtype in part.dtypes])
        return 8 * part.size + sum(part.iloc[:, at].nbytes for at in texts)
    if isinstance(part, Mapping):
        return _measure(list(part.values()), seen)
    if isinstance(part, tuple | list):
        step = 1 + len(part) // _MOST_ITEMS_MEASURED
        return sys.getsizeof(part) + step * sum(_measure(item, seen) for item in part[::step])
    if is_dataclass(part) or hasattr(part, "tocsr"):
        return _measure(vars(part), seen)
    return sys.getsizeof(part)


def _owner(array: np.ndarray) -> np.ndarray:
    """A slice keeps the whole of its array alive."""
    holder: Any = array
    while (holder := getattr(holder, "base", None)) is not None:
        array = holder if isinstance(holder, np.ndarray) else array
    return array


class Store:
    """A thread-safe store that forgets what was least recently used.

    Each caller gets a copy of its own, whose arrays are read-only. See `snapshots`.
    """

    def __init__(self, budget_bytes: int = BUDGET_BYTES) -> None:
        self._values: LRUCache[str, Any] = LRUCache(budget_bytes, getsizeof=itemgetter(1))
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[str, Any] = WeakValueDictionary()

    def get(self, key: str, default: Any = None) -> Any:
        with self._lock:
            snapshot, _ = self._values.get(key, (None, 0))
        return default if snapshot is None else snapshot.copy()

    def put(self, key: str, value: T) -> T:
        """Returns what `get` would, even if the value is too large to keep."""
        snapshot, size = Snapshot(value), size_of(value)
        if size <= self._values.maxsize:
            with self._lock:
                self._values[key] = (snapshot, size)
        return snapshot.copy()

    def compute_once(self, key: str, compute: Callable[[], T]) -> T:
        """Threads that want the same value wait for the first, as seeds do for one search."""
        with self._lock:
            turn = self._turns.setdefault(key, threading.RLock())
        with turn:
            value = self.get(key, self)
            return self.put(key, compute()) if value is self else value

    def clear(self) -> None:
        with self._lock:
            self._values.clear()

    @property
    def used_bytes(self) -> int:
        return int(self._values.currsize)


STORE = Store()
_store = ContextVar("store", default=STORE)


def current_store() -> Store:
    return _store.get()


@contextmanager
def caching_in(store: Store) -> Iterator[None]:
    """Keep a block's stages in a store of the caller's, so that they are freed along with it."""
    token = _store.set(store)
    try:
        yield
    finally:
        _store.reset(token)


def call_key(function: Callable[..., Any], *args: Any, **kwargs: Any) -> str:
    arguments = inspect.signature(function).bind(*args, **kwargs)
    arguments.apply_defaults()
    return digest(function, arguments.arguments)


def stage(function: Callable[P, T]) -> Callable[P, T]:
    """Cache a pure function. The arrays of its value are read-only."""

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        def compute() -> T:
            return function(*map(_private, args), **{k: _private(x) for k, x in kwargs.items()})

        with inside_a_stage():
            return current_store().compute_once(call_key(function, *args, **kwargs), compute)

    return cached


def _private(argument: Any) -> Any:
    """The value may hold an argument, which must stay the caller's to write to."""
    is_writable = isinstance(argument, np.ndarray) and argument.flags.writeable
    return argument.copy(order="K") if is_writable else argument

"""Tables go to a worker once, and not with each job: a call names them by their cache keys."""

import io
import pickle
from collections.abc import Callable
from typing import Any

from dimred_core.cache import STORE
from dimred_core.data.prepared import Prepared
from dimred_core.data.table import Table

Packed = tuple[bytes, list[Any]]
"""A pickle, and its large buffers, which reach the pipe without a copy."""


class _Packer(pickle.Pickler):
    value: Any
    named: dict[str, Any]

    def persistent_id(self, part: Any) -> str | None:
        if part is self.value or not isinstance(part, Table | Prepared):
            return None
        self.named[part.cache_key] = part
        return part.cache_key


class _Unpacker(pickle.Unpickler):
    fetch: Callable[[str], Packed]

    def persistent_load(self, key: str) -> Any:
        return STORE.compute_once(key, lambda: unpack(self.fetch(key), self.fetch))


def pack(value: Any, named: dict[str, Any]) -> Packed:
    """The tables inside `value` are left out, and added to `named`."""
    stream, buffers = io.BytesIO(), list[pickle.PickleBuffer]()
    packer = _Packer(stream, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append)
    packer.value, packer.named = value, named
    packer.dump(value)
    return stream.getvalue(), [pickle.PickleBuffer(buffer.raw()) for buffer in buffers]


def unpack(packed: Packed, fetch: Callable[[str], Packed]) -> Any:
    """`fetch` gets a table that is not in this process's cache."""
    unpacker = _Unpacker(io.BytesIO(packed[0]), buffers=packed[1])
    unpacker.fetch = fetch
    return unpacker.load()

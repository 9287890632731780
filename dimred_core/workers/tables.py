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


def pack(value: Any, named: dict[str, Any]) -> Packed:
    """The tables inside `value` are left out, and added to `named`."""

    class Packer(pickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            if part is value or not isinstance(part, Table | Prepared):
                return None
            named[part.cache_key] = part
            return part.cache_key

    stream, buffers = io.BytesIO(), list[pickle.PickleBuffer]()
    Packer(stream, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append).dump(value)
    return stream.getvalue(), [pickle.PickleBuffer(buffer.raw()) for buffer in buffers]


def unpack(packed: Packed, fetch: Callable[[str], Packed]) -> Any:
    """`fetch` gets a table that is not in this process's cache."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, key: str) -> Any:
            return STORE.compute_once(key, lambda: unpack(fetch(key), fetch))

    return Unpacker(io.BytesIO(packed[0]), buffers=packed[1]).load()

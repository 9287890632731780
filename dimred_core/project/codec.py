"""Dimred's frozen values as JSON and plain arrays, and back. Nothing is pickled or executed."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from io import BytesIO
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.project.row_labels import plain_label, plain_labels, put_together, taken_apart
from dimred_core.project.schema import build, class_of
from dimred_core.stored import tag_of


class ManifestEncoder:
    """Turns a value into JSON, and collects the arrays and files that it refers to."""

    def __init__(self) -> None:
        self.members: dict[str, bytes] = {}
        self._written: dict[int, tuple[Any, str]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return {"$enum": tag_of(type(value)), "value": value.value}
        if isinstance(value, np.generic):
            return self.encode(value.item())
        if isinstance(value, float) and not isfinite(value):
            return {"$float": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        if isinstance(value, Mapping):
            return {"$map": self.encode(list(value.items()))}
        if isinstance(value, bytes):
            return {"$bytes": self._member(value, "bin", lambda: value)}
        if isinstance(value, np.ndarray):
            if value.dtype == object:
                return {"$objects": self.encode(value.tolist())}
            return {"$array": self._member(value, "npy", lambda: _npy(value))}
        if isinstance(value, pd.Index):
            if parts := taken_apart(value):
                return {"$labels": self.encode([*parts, plain_label(tuple(value.names))])}
            name = self.encode(plain_label(value.name))
            return {"$index": self.encode(plain_labels(value)), "name": name}
        if isinstance(value, pd.DataFrame):
            cells = [column.to_numpy() for _, column in value.items()]
            return {"$frame": self.encode([value.index, value.columns, cells])}
        if hasattr(value, "tocsr"):
            rows = value.tocsr()
            return {"$sparse": self.encode([rows.data, rows.indices, rows.indptr, rows.shape])}
        if is_dataclass(value):
            stored = (field.name for field in fields(value) if field.name != "cache_key")
            return {"$class": tag_of(type(value))} | {
                name: self.encode(getattr(value, name)) for name in stored
            }
        raise TypeError(f"A {type(value).__name__} cannot be saved in a project.")

    def _member(self, value: Any, suffix: str, content: Callable[[], bytes]) -> str:
        if id(value) not in self._written:
            name = f"parts/{len(self.members)}.{suffix}"
            self.members[name] = content()
            self._written[id(value)] = (value, name)
        return self._written[id(value)][1]


def decode(node: Any, member: Callable[[str], bytes]) -> Any:
    """Undo `ManifestEncoder.encode`. Only the classes of the schema can be made."""

    def walk(node: Any) -> Any:
        match node:
            case list():
                return tuple(map(walk, node))
            case {"$class": tag, **stored}:
                return build(tag, {str(name): walk(item) for name, item in stored.items()})
            case {"$enum": tag, "value": value}:
                return class_of(tag)(value)
            case {"$float": text}:
                return float(text)
            case {"$map": items}:
                return dict(walk(items))
            case {"$bytes": name}:
                return member(name)
            case {"$array": name}:
                return np.lib.format.read_array(BytesIO(member(name)), allow_pickle=False)
            case {"$objects": items}:
                return np.fromiter(walk(items), object, len(items))  # A tuple is one item.
            case {"$index": cells, "name": name}:
                return pd.Index(walk(cells), name=walk(name), tupleize_cols=False)
            case {"$labels": stored_parts}:
                kind, parts, names = walk(stored_parts)
                return put_together(kind, parts).set_names(list(names))
            case {"$frame": parts}:
                index, columns, cells = walk(parts)
                return pd.DataFrame(dict(enumerate(cells)), index=index).set_axis(columns, axis=1)
            case {"$sparse": parts}:
                return _sparse(*walk(parts))
            case dict():
                raise ValueError("unknown kind of value")
        return node

    return walk(node)


def _npy(array: np.ndarray) -> bytes:
    buffer = BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _sparse(data: np.ndarray, indices: np.ndarray, starts: np.ndarray, shape: Any) -> Any:
    from scipy.sparse import csr_array

    rows = csr_array((data, indices, starts), shape=shape)
    rows.check_format()
    return rows


def as_dict(node: Any) -> dict[str, Any]:
    """An encoded dictionary with its values still encoded, for upgrades to work on."""
    return dict(node["$map"])


def as_map(values: dict[str, Any]) -> Any:
    return {"$map": [list(item) for item in values.items()]}

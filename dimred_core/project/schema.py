"""What a project file may hold: the classes marked `@stored`, with values of the declared types."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints
from uuid import uuid4

import dimred_core.analyses.registry  # noqa: F401
from dimred_core.errors import DimredError
from dimred_core.methods.registry import all_methods
from dimred_core.notes import listing
from dimred_core.stored import CLASS_BY_TAG


def class_of(tag: str) -> Any:
    if tag not in CLASS_BY_TAG:
        all_methods()  # A method's tags are known once it is imported, as each analysis's are.
    if tag not in CLASS_BY_TAG:
        raise DimredError(f"It holds a {tag!r}, which Dimred does not know.")
    return CLASS_BY_TAG[tag]


def build(tag: str, values: dict[str, Any]) -> Any:
    """An instance from its stored fields. Any that the file lacks take their defaults."""
    cls = class_of(tag)
    declared = {field.name: field for field in fields(cls)}
    if "cache_key" in declared:  # A file must not choose which cached results it is handed.
        values["cache_key"] = uuid4().hex
    if unknown := values.keys() - declared.keys():
        raise DimredError(f"A {tag} has no {listing(sorted(unknown))}.")
    for name, field in declared.items():
        if name in values and not _conforms(values[name], _types(cls)[name]):
            raise DimredError(f"The {name} of a {tag} is not of the right kind.")
        if name not in values and field.default is field.default_factory is MISSING:
            raise DimredError(f"A {tag} lacks its {name}.")
    return cls(**values)


@cache
def _types(cls: Any) -> dict[str, Any]:
    return get_type_hints(cls)


def _conforms(value: Any, declared: Any) -> bool:
    origin, parts = get_origin(declared), get_args(declared)
    if declared is Any:
        return True
    if origin in (Union, UnionType):
        return any(_conforms(value, part) for part in parts)
    if origin is Literal:
        return isinstance(value, str | int) and value in parts
    kind: Any = int | float if declared is float else origin or declared
    if not isinstance(value, kind):
        return False
    if origin is tuple:
        parts = parts[:1] * len(value) if parts[-1] is ... else parts
        return len(parts) == len(value) and all(map(_conforms, value, parts))
    if origin in (Mapping, dict):
        return all(_conforms(k, parts[0]) and _conforms(v, parts[1]) for k, v in value.items())
    return True

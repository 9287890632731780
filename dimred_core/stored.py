"""The classes that a project file may hold, each under a tag that never changes.

A file names tags, not modules, so code can move freely, and a file can name nothing else.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TypeVar

C = TypeVar("C", bound=type)

_classes: dict[str, type] = {}
_tags: dict[type, str] = {}

CLASS_BY_TAG: Mapping[str, type] = MappingProxyType(_classes)


def stored(tag: str) -> Callable[[C], C]:
    """Let a frozen dataclass or an enum be saved. Its fields and their types are the format."""

    def register(cls: C) -> C:
        # A notebook cell may define its class again.
        if _classes.get(tag, cls).__qualname__ != cls.__qualname__:
            raise TypeError(f"The tag {tag} already belongs to {_classes[tag].__qualname__}.")
        _classes[tag], _tags[cls] = cls, tag
        return cls

    return register


def tag_of(cls: type) -> str:
    if cls not in _tags:
        raise TypeError(f"A {cls.__name__} cannot be saved in a project. Mark it with @stored.")
    return _tags[cls]

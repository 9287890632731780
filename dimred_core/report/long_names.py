"""A survey's headers can be whole questions. What is handed over calls them something shorter."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from dimred_core.analyses.later import Later
from dimred_core.data.short_names import short_names
from dimred_core.figures.axes import shortened
from dimred_core.figures.style import plain

T = TypeVar("T")

_LONGEST = 48  # letters. A longer name is in no sentence by accident, so it can be replaced in any.


class LongNames:
    def __init__(self, columns: Collection[str]) -> None:
        long = [name for name in columns if len(name) > _LONGEST]
        short = [shortened(name, _LONGEST) for name in short_names(long)]
        uses = Counter([*short, *columns])
        self.short = {name: x for name, x in zip(long, short, strict=True) if uses[x] == 1}

    def in_words(self, value: T) -> T:
        """Text, or a section or the like with all of the text inside it."""
        return _replaced(value, {name: f"‘{short}’" for name, short in self.short.items()})

    def in_layout(self, layout: T) -> T:
        """A Plotly figure's, whose text is escaped."""
        return _replaced(layout, {plain(name): plain(x) for name, x in self.short.items()})


def _replaced(value: Any, by_name: dict[str, str]) -> Any:
    if not by_name:
        return value
    names = re.compile("|".join(map(re.escape, sorted(by_name, key=len, reverse=True))))

    def walked(part: Any) -> Any:
        if isinstance(part, str):
            return names.sub(lambda found: by_name[found[0]], part)
        if isinstance(part, tuple | list):
            return type(part)(map(walked, part))
        if isinstance(part, Later):
            return Later(lambda: map(walked, part))
        if isinstance(part, dict):
            return {key: walked(x) for key, x in part.items()}
        if is_dataclass(part) and not isinstance(part, type):
            return replace(part, **{x.name: walked(getattr(part, x.name)) for x in fields(part)})
        return part

    return walked(value)

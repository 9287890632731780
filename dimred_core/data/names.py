"""Column names as people type them, matched to the names that a table has."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property

from dimred_core.errors import DimredError
from dimred_core.notes import listing

NONE = "none"  # typed in place of a column, to have none recognised


def folded(text: str) -> str:
    """The same for spellings that differ in letter case, spacing, or `_` for a space."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        self._positions = {name: position for position, name in enumerate(names)}

    @cached_property
    def _folded(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name in self._positions:
            found[folded(name)] = None if folded(name) in found else name
        return found

    def find(self, typed: str) -> str | None:
        for spelling in (typed, typed.strip()):
            if spelling in self._positions:
                return spelling
        unquoted = re.sub(r"""^\s*(["'`])(.*)\1\s*$""", r"\2", typed)
        return self._folded.get(folded(typed)) or self._folded.get(folded(unquoted))

    def one(self, typed: str) -> str:
        if (name := self.find(typed)) is not None:
            return name
        close = get_close_matches(folded(typed), self._folded, n=1)
        hint = (
            f"Did you mean {self._folded[close[0]]}?"
            if close and self._folded[close[0]]
            else f"The columns are {listing(self._positions, most=20)}."
        )
        raise DimredError(f"There is no column called {typed.strip()!r}. {hint}")

    def means_none(self, typed: str | None) -> bool:
        """A column that is called so comes first."""
        return typed is not None and folded(typed) == NONE and self.find(typed) is None

    def unless_none(self, typed: str | None) -> str | None:
        return None if typed is None or self.means_none(typed) else self.one(typed)

    def many(self, entries: Iterable[str]) -> tuple[str, ...]:
        """Each entry is a name, a run `first:last`, or several of those with commas between."""
        found: list[str] = []
        for entry in entries:
            pieces = entry.split(",")
            while pieces:
                # The longest run of pieces wins, since a name may hold commas of its own.
                lengths = range(min(len(pieces), 12), 0, -1)
                length = next((n for n in lengths if self.find(",".join(pieces[:n]))), 1)
                found += self._run(",".join(pieces[:length]))
                del pieces[:length]
        return tuple(dict.fromkeys(found))

    def _run(self, typed: str) -> list[str]:
        if not typed.strip():
            return []
        if self.find(typed) is not None or typed.count(":") != 1:
            return [self.one(typed)]
        first, last = sorted(self._positions[self.one(end)] for end in typed.split(":"))
        return list(self._positions)[first : last + 1]

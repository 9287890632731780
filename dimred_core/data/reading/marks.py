"""Whether a column's decimal mark is a point or a comma."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import pyarrow.compute as pc

from dimred_core.data.reading.numbers import Text, readings, votes
from dimred_core.data.reading.options import Rule
from dimred_core.data.table import Column
from dimred_core.notes import Note, warning


@dataclass(frozen=True)
class Conventions:
    """What the user and the rest of the file say about how values are written."""

    mark: str | None
    day_first: bool | None
    separator: str
    votes: Counter[str]
    follows: Callable[[Rule], bool]
    stores_numbers: bool  # digits that are stored as text were then meant as text


def settle_mark(
    column: Column, cells: Text, levels: list[str], conventions: Conventions
) -> tuple[Column, list[Note]]:
    """The user's word comes first, then the column's own cells, the other columns, and custom."""
    if conventions.mark:
        return replace(column, decimal=conventions.mark), []
    own = votes(levels)
    if not (own["."] or own[","]):
        marked = pc.unique(cells.filter(pc.match_substring_regex(cells, "[.,]")))
        own = votes(levels := [*marked[:20_000].to_pylist(), *levels])
    for counted in (own, conventions.votes):
        if counted["."] != counted[","]:
            return replace(column, decimal="." if counted["."] > counted[","] else ","), []
    if not own["?"]:
        return column, []

    example = next(level for level in levels if votes([level])["?"])
    by_point, by_comma, _ = readings(example) or (0, 0, "")
    choice = f"Set decimal to point to read it as {by_point:g}, or to comma for {by_comma:g}."
    mark = _customary_mark(example, levels, conventions.separator)
    if mark is None:
        doubt = f"{example!r} in {column.name} is ambiguous: nothing shows the decimal mark."
        return replace(column, doubt=f"{doubt} {choice}"), []
    text = (
        f"Read {example!r} in {column.name} as {by_point if mark == '.' else by_comma:g}. {choice}"
    )
    usual = mark == "." and "." in example
    return replace(column, decimal=mark, decimal_guessed=True), [] if usual else [
        warning("decimal-mark-guessed", text, column.name)
    ]


def _customary_mark(example: str, levels: list[str], separator: str) -> str | None:
    written, other = (".", ",") if "." in example else (",", ".")
    if separator == "," or any(sign in example for sign in "$£¥"):
        return "."
    if any(len(level) == 3 and level.isdecimal() for level in levels):
        return other  # 950 beside 1,286
    if separator == ";":
        return "," if written == "," else None
    return "." if written == "." else None

"""The same work for each column of a long table, on this machine's threads."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from dimred_core.work import fan_out, work_context

T = TypeVar("T")
U = TypeVar("U")

_ROWS_WORTH_A_THREAD = 50_000


def for_each(function: Callable[[T], U], columns: Sequence[T], rows: int, text: str) -> list[U]:
    if rows < _ROWS_WORTH_A_THREAD:
        return [function(column) for column in columns]
    # Sending a column to a cluster would take longer than the work.
    with work_context(spreader=None):
        return fan_out(function, columns, text=text)

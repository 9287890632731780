"""Parts of a section that are slow to work out, and that its headline does not need."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Later(Sequence[T]):
    """Worked out when first read, so that a page can draw what comes before it."""

    def __init__(self, work_out: Callable[[], Iterable[T]]) -> None:
        self._work_out = work_out
        self._items: tuple[T, ...] | None = None

    def __getitem__(self, at: Any) -> Any:
        return self._all()[at]

    def __len__(self) -> int:
        return len(self._all())

    def _all(self) -> tuple[T, ...]:
        if self._items is None:
            self._items = tuple(self._work_out())
        return self._items

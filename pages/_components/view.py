"""What the page has worked out, for its tabs to draw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from dimred_core.data.prepare import Prepared
from dimred_core.figures.scatter import Coloring
from dimred_core.methods.pca import PcaModel
from dimred_core.methods.result import Result
from dimred_core.validation.components.meaning import Meaning
from dimred_core.validation.how_many import Advice
from pages._ui import jobs

T = TypeVar("T")

_QUICK_CELLS = 400_000


def computed(function: Callable[..., T], prepared: Prepared, *args: Any, text: str) -> T:
    """A small table is done on the spot, since the workers may still be warming up."""
    if prepared.values.size <= _QUICK_CELLS:
        return function(prepared, *args)
    return jobs.run(function, prepared, *args, text=text)


@dataclass(frozen=True, eq=False)
class View:
    prepared: Prepared
    result: Result
    model: PcaModel
    advice: Advice
    meaning: Meaning
    pair: tuple[int, ...]  # the components plotted; only one when k is 1
    coloring: Coloring | None

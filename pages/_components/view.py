"""What the page has worked out, for its tabs to draw."""

from dataclasses import dataclass

from dimred_core.analyses.components.how_many import Advice
from dimred_core.analyses.components.meaning import Meaning
from dimred_core.data.prepare import Prepared
from dimred_core.figures.coloring import Coloring
from dimred_core.methods.pca import PcaModel
from dimred_core.methods.result import Result


@dataclass(frozen=True, eq=False)
class View:
    prepared: Prepared
    result: Result
    model: PcaModel
    advice: Advice
    meaning: Meaning
    pair: tuple[int, ...]  # the components plotted; only one when k is 1
    coloring: Coloring | None

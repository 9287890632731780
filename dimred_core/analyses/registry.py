"""The list of analyses. A new one is a line in `Analyses`."""

from typing import Any, Generic, Self, TypeVar, overload
from weakref import WeakValueDictionary

from dimred_core.analyses.audit.analysis import DataAudit
from dimred_core.analyses.base import Analysis
from dimred_core.analyses.compare.analysis import Compare
from dimred_core.analyses.components.analysis import Components
from dimred_core.analyses.confirmation.analysis import ModelTest
from dimred_core.analyses.correlates.analysis import Correlates
from dimred_core.analyses.correspondence.analysis import Correspondence
from dimred_core.analyses.factors.analysis import Factors
from dimred_core.analyses.groups.analysis import Grouping
from dimred_core.analyses.kind.analysis import TableKind
from dimred_core.analyses.labels.analysis import Labels
from dimred_core.analyses.maps.analysis import Map
from dimred_core.analyses.prediction.analysis import Predicting
from dimred_core.analyses.texts.analysis import Texts
from dimred_core.analyses.totals.analysis import Totals

A = TypeVar("A", bound=Analysis)


class Declared(Generic[A]):
    """An attribute of a study that gives the outcome of one analysis."""

    def __init__(self, cls: type[A]) -> None:
        self.cls, self.__doc__ = cls, cls.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, study: None, owner: type) -> Self: ...
    @overload
    def __get__(self, study: object, owner: type) -> A: ...
    def __get__(self, study: Any, owner: type) -> Any:
        if study is None:
            return self
        # The study keeps what was worked out, but not the outcome, which refers back to it. A
        # discarded study's arrays are then freed at once.
        memory = study._memory.setdefault(self.name, {})
        outcomes = study._memory.setdefault(Declared, WeakValueDictionary())
        return outcomes.setdefault(self.name, self.cls(study, self.name, memory))


class Analyses:
    kind = Declared(TableKind)
    correspondence = Declared(Correspondence)
    texts = Declared(Texts)
    components = Declared(Components)
    factors = Declared(Factors)
    confirmation = Declared(ModelTest)
    groups = Declared(Grouping)
    totals = Declared(Totals)
    map = Declared(Map)
    labels = Declared(Labels)
    compare = Declared(Compare)
    correlates = Declared(Correlates)
    prediction = Declared(Predicting)
    audit = Declared(DataAudit)

    @classmethod
    def declared(cls) -> dict[str, type[Analysis]]:
        """Each analysis by its name, those of a subclass too."""
        attributes = (item for base in reversed(cls.__mro__) for item in vars(base).items())
        return {name: value.cls for name, value in attributes if isinstance(value, Declared)}

"""What an analysis declares, and what its outcome supplies to every interface."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import pandas as pd

from dimred_core.analyses.cards import Cards
from dimred_core.analyses.notebook import ShowsItself
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.notes import Finding, Note, counted
from dimred_core.parameters import Settings
from dimred_core.plain import plain_values
from dimred_core.work import progress

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from dimred_core.figures.style import Chart
    from dimred_core.study import Study

T = TypeVar("T")
Drawing = Callable[[], "Chart"]  # A chart is drawn only when it is wanted.


@dataclass(frozen=True)
class Task(Generic[T]):
    """A piece of slow work. The function is importable, so that a worker can do it."""

    function: Callable[..., T]
    args: tuple[Any, ...]
    text: str  # what is being done
    is_light: bool = False  # quicker than handing it to a worker, and on numpy alone
    methods: tuple[str, ...] = ()  # those that it may fit


Runner = Callable[[Task[Any]], Any]


def run_here(task: Task[T]) -> T:
    progress(0, task.text)
    return task.function(*task.args)


@dataclass(frozen=True, eq=False)
class Section:
    """A part of the report."""

    key: str  # saved with the analyst's order, so it never changes
    title: str
    page: str  # where its evidence is in the app
    finding: Finding
    chart: Drawing | None = None
    supporting: Sequence[Finding] = ()
    table: pd.DataFrame | None = None
    sentence: str = ""  # for the summary, where the finding cannot stand alone
    weight: int = 50  # The heaviest come first, and only they are in the summary. At 0 it never is.
    quoting: Finding | None = None  # in place of `finding`, where cells may be quoted
    quoting_table: pd.DataFrame | None = None  # in place of `table`, where texts may be quoted
    picture: Drawing | None = None  # for the first page: one that needs no training to read
    cards: Cards | None = None
    left_out: tuple[str, ...] = ()  # what it passed over, which the first page says
    question: str = ""  # Of the sections that answer the same one, only one is in the summary.
    is_caveat: bool = False  # It is about the table, and no answer to a question.


@dataclass(frozen=True, eq=False)
class Labeler:
    """Says something of each new row, such as its group. Subclasses are saved with a project."""

    keeps_rows: ClassVar[bool] = False  # whether it holds anything about single training rows

    def label(self, table: Table) -> pd.DataFrame:
        """Columns to add, with a line for each row. No row's line depends on the others."""
        raise NotImplementedError

    def without_rows(self) -> Self:
        """For a project that holds nothing of single rows, unless it `keeps_rows`."""
        return self


def once(compute: Callable[[Any], T]) -> Callable[[Any], T]:
    """For a property of an outcome that is worked out when first used.

    Not `cached_property`, whose one lock would make every visitor wait for the slowest.
    """

    @wraps(compute)
    def remembered(outcome: "Outcome") -> T:
        if compute not in outcome._memory:
            outcome._memory[compute] = compute(outcome)
        return outcome._memory[compute]

    return remembered


class Outcome(ShowsItself):
    """Findings in words, with the tables and figures behind them."""

    def __init__(self, memory: dict[Any, Any] | None = None) -> None:
        self._memory = {} if memory is None else memory

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What was found, the main thing first."""
        return tuple(self._findings())

    @property
    def notes(self) -> tuple[Note, ...]:
        """Decisions that were made for the user, and cautions."""
        return tuple(dict.fromkeys(self._notes()))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By title. They are the caller's to change."""
        return {title: table.copy(deep=False) for title, table in self._tables()}

    @property
    def figures(self) -> "dict[str, go.Figure]":
        """Plotly figures, by title."""
        charts = (draw() for draw in self._charts())
        return {chart.title: chart.standing_alone() for chart in charts}

    def summary(self) -> dict[str, Any]:
        """The numbers, under the keys that they have in `result.json`."""
        return plain_values(self._summary())

    def _findings(self) -> Iterator[Finding]:
        raise NotImplementedError

    def _notes(self) -> Iterator[Note]:
        return iter(())

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        return iter(())

    def _charts(self) -> Iterator[Drawing]:
        return iter(())

    def _summary(self) -> dict[str, Any]:
        return {}


class Analysis(Outcome):
    """One question about a study's table. Each part of the answer is worked out when first used."""

    page: ClassVar[str]
    declares: ClassVar[tuple[type[Settings], ...]] = ()  # Their fields become flags and keywords.
    is_nested: ClassVar[bool] = True  # whether `result.json` has the summary under its name

    def __init__(self, study: "Study", name: str, memory: dict[Any, Any]) -> None:
        super().__init__(memory)
        self.study, self.name = study, name

    @property
    def obstacle(self) -> str:
        """Why the question cannot be put to this table under this recipe, if it cannot."""
        return ""

    @property
    def is_asked(self) -> bool:
        """Whether the recipe calls for it, so that even `dimred run` does it."""
        return False

    @property
    def is_offered(self) -> bool:
        """Whether a review has it unasked."""
        return True

    @property
    def is_added(self) -> bool:
        """Whether the user has added it by name, with `also`."""
        return self.name in self.study.added

    @property
    def is_included(self) -> bool:
        """Whether a review has it."""
        return self.is_added or (not self.obstacle and (self.is_asked or self.is_offered))

    @property
    def methods(self) -> tuple[str, ...]:
        """The methods whose settings it uses. Its numbers are saved with the first one's model."""
        return ()

    @property
    def labeler(self) -> Labeler | None:
        return None

    @property
    def quoted_columns(self) -> tuple[str, ...]:
        """The columns whose values its words, tables or charts may print."""
        return ()

    @property
    def finds_structure(self) -> bool | None:
        """None unless it is a test of whether there is any, and had enough data to tell."""
        return None

    @property
    def prepared(self) -> Prepared:
        """The rows and columns that it works on."""
        return self.study.prepared()

    @property
    def verdicts(self) -> tuple[Finding, ...]:
        """What a saved project says of it when it is opened without its data."""
        return self.findings[:1]

    def sections(self) -> Iterator[Section]:
        """Its part of the report."""
        first, *rest = self.findings
        yield Section(
            self.name, self.title, self.page, first, next(self._charts(), None), tuple(rest)
        )

    def limits(self) -> Iterator[str]:
        """What it cannot establish."""
        return iter(())

    def record(self) -> Iterator[tuple[str, str]]:
        """Lines for the report's record."""
        for cls in self.declares:
            yield self.title, self.study.settings(cls).describe()

    def files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """What `dimred run` writes for it, beside its keys of `result.json`."""
        return iter(())

    def result_keys(self) -> dict[str, Any]:
        return {self.name: self.summary()} if self.is_nested else self.summary()

    def reproduce(self) -> tuple[str, str]:
        """The command, and the Python lines, that give this outcome again."""
        return self.study.reproduce(self.name)

    def run(self, function: Callable[..., T], *args: Any, text: str, is_light: bool = False) -> T:
        """Have slow work done wherever the study does it."""
        self.require()
        return self.study.runner(Task(function, args, text, is_light, self.methods))

    def require(self) -> None:
        if self.obstacle:
            raise DimredError(self.obstacle)


def row_count(prepared: Prepared, used: int | None = None) -> str:
    """`used` is for a result that rests on fewer rows than were prepared."""
    read, used = len(prepared.table.frame), len(prepared.rows) if used is None else used
    return (
        f"{prepared.table.name}: {counted(read, 'row')} read, {used:,} used, "
        f"{read - used:,} set aside · {counted(prepared.input_count, 'column')}"
    )

"""A table as it was read: typed cells, and a first guess at what each column is for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.as_read import AsRead
from dimred_core.data.reasons import Reason
from dimred_core.notes import Note
from dimred_core.snapshots import Shared, detached
from dimred_core.stored import stored

MatrixKind = Literal["dissimilarity", "similarity", "correlation"]


@stored("role")
class Role(StrEnum):
    INPUT = "input"
    LABEL = "label"
    IDENTIFIER = "identifier"
    DATE = "date"
    TARGET = "target"
    PROTECTED = "protected"
    IGNORED = "ignored"


@stored("column")
@dataclass(frozen=True)
class Column(Shared):
    name: str
    kind: Literal["number", "text", "date"]
    role: Role
    why: Reason | None = None  # if the role is not the obvious one
    description: str = ""  # a variable label or question text from the file
    words: tuple[tuple[str, float], ...] = ()  # answers or value labels, each with its number
    decimal: str = ""  # the mark that its numbers were read with, if they were text
    decimal_guessed: bool = False  # from custom, since no cell shows it
    unit: str = ""  # written after its numbers, in lower case
    missing_codes: tuple[float, ...] = ()  # still in the cells; preparing makes them missing
    possible_codes: tuple[float, ...] = ()  # not clear enough to act on unasked
    is_item: bool = False  # whole numbers on a short scale, such as 1 to 5
    doubt: str = ""  # why its numbers cannot be read without the user's word

    @property
    def reason(self) -> str:
        """`why`, in words."""
        return self.why.words if self.why else ""

    @property
    def word_by_number(self) -> dict[float, str]:
        """Where several words have one number, the first."""
        return {number: word for word, number in reversed(self.words)}


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame  # unique text headers; the index is the caller's, or 0, 1, ... for a file
    columns: tuple[Column, ...]  # of `frame`
    digest: str  # of the content alone
    notes: tuple[Note, ...] = ()
    sparse: Any = None  # a CSR array of the inputs; `frame` then holds only labels
    matrix: MatrixKind | None = None  # set when the number columns form a square matrix
    observations: int | None = None  # how many rows a correlation matrix was computed from
    sheets: tuple[str, ...] = ()  # every sheet of a workbook
    sheet: str | None = None  # the one that was read
    sparse_columns: tuple[str, ...] = ()
    has_header: bool = True  # if not, the names are made up and columns match by position
    # The text of columns whose reading rests on other rows, so that a model can read them its way.
    written: Mapping[str, pd.Series] = field(default_factory=dict)
    stated: str = ""  # "rows" or "counts", if the user said that it holds those
    expression: Any = None  # of single cells: the genes behind the rows, as `cells.Expression`
    as_read: AsRead | None = field(default=None, repr=False)  # the cells that `digest` is of

    def __post_init__(self) -> None:
        object.__setattr__(self, "sparse", detached(self.sparse))
        if self.as_read is None or self.as_read.digest != self.digest:
            in_memory = isinstance(self.frame, pd.DataFrame)
            as_read = AsRead(self.frame, self.sparse, self.digest) if in_memory else None
            object.__setattr__(self, "as_read", as_read)

    def __reduce__(self) -> tuple[Any, ...]:
        """The cells travel once, unless they were edited."""
        as_read = self.as_read if self.is_edited else None
        state = vars(self) | {"as_read": as_read}
        return Table, tuple(state[field.name] for field in fields(self))

    @property
    def is_edited(self) -> bool:
        """Whether the cells have changed since they were read. If so, `load` reads them again."""
        return self.as_read is not None and not self.as_read.matches(self.frame, self.sparse)

    @cached_property
    def cache_key(self) -> str:
        # The name is in the key so that no visitor is handed a result that carries another's.
        index = self.frame.index
        described = repr((self.columns, self.notes, self.matrix, self.observations, index.names))
        rows = index.to_frame(index=False, allow_duplicates=True) if index.nlevels > 1 else index
        return digest(self.digest, self.name, described, self.stated, rows)

    @cached_property
    def by_name(self) -> Mapping[str, Column]:
        return {column.name: column for column in self.columns}

    def copy(self) -> "Table":
        """A table that no edit of this one reaches. The cells are shared until either is edited."""
        copy = replace(self, frame=detached(self.frame), written=detached(self.written))
        vars(copy)["cache_key"] = self.cache_key  # A long index takes a while to digest.
        return copy

    def take(self, positions: np.ndarray) -> "Table":
        """Some of the rows, read as the whole table was."""
        return replace(
            self,
            frame=self.frame.iloc[positions],
            digest=digest(self.digest, positions),
            sparse=None if self.sparse is None else self.sparse[positions],
            expression=None if self.expression is None else self.expression.take(positions),
            written={name: text.iloc[positions] for name, text in self.written.items()},
        )

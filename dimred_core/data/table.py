"""A table as it was read: typed cells, and a first guess at what each column is for."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

import pandas as pd

from dimred_core.notes import Note

MatrixKind = Literal["dissimilarity", "similarity", "correlation"]


class Role(StrEnum):
    INPUT = "input"
    LABEL = "label"
    IDENTIFIER = "identifier"
    DATE = "date"
    TARGET = "target"
    PROTECTED = "protected"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "text", "date"]
    role: Role
    reason: str = ""  # why the role is not the obvious one
    description: str = ""  # a variable label or question text from the file


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame  # unique text headers; the index is the caller's, or 0, 1, ... for a file
    columns: tuple[Column, ...]
    digest: str  # of the content alone
    notes: tuple[Note, ...] = ()
    sparse: Any = None  # a CSR array of the inputs; `frame` then holds only labels
    matrix: MatrixKind | None = None  # set when the number columns form a square matrix

    @property
    def cache_key(self) -> tuple[object, ...]:
        # The name is in the key so that no visitor is handed a result that carries another's.
        return (self.digest, self.name, self.columns, self.notes, self.matrix)

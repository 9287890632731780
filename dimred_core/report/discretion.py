"""What may be handed over. Everything here lists what is allowed, so what is new stays in."""

import json
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

from dimred_core.data.features import is_about_text
from dimred_core.data.identity import identifying_columns
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.rows import filtered
from dimred_core.data.table import Role
from dimred_core.figures.anonymous import anonymous_figure
from dimred_core.notes import Note, counted, info, listing
from dimred_core.project.project import Pin

# Notes on reading and preparing that give only counts, settings and the names of columns.
_QUOTING_NO_CELL = frozenset({
    "answers-scored", "array-chosen", "booleans-read", "bounds-read", "bytes-skipped",
    "categories-unbalanced", "categories-weighted", "cells-set-aside", "constant-columns",
    "covariances-rescaled", "dates-out-of-range", "declared-missing", "descriptions-read",
    "encoding-guessed", "errors-as-missing", "filler-skipped", "headers-numbered",
    "labels-scored", "log-taken", "looks-long", "looks-transposed", "made-wide",
    "magnitudes-read", "total-kept", "matrix-averaged", "matrix-cells-kept",
    "matrix-gaps", "matrix-mirrored", "matrix-read", "missing-cells", "missing-codes",
    "more-remarks", "mostly-missing", "n-read", "never-an-input", "no-header", "not-analysed",
    "power-transformed", "row-names", "rows-flattened", "rows-set-aside", "scaled-uncentred",
    "sheet-chosen", "short-lines", "statistics-skipped", "summary-line-skipped", "title-skipped",
    "transposed", "unit-removed", "vectors-as-text", "vectors-cut", "vectors-expanded",
    "winsorised", "axes-unscaled", "margin-skipped", "totals-divided", "totals-kept",
    "stored-axes", "marker-genes", "genes-as-columns", "genes-chosen", "genes-reduced",
    "genes-logged", "cell-totals", "thin-cells", "not-for-text", "text-encoded", "texts-cut",
    "texts-repeated",
})  # fmt: skip


@dataclass(frozen=True, eq=False)
class Shown:
    """What the reader gets of a chart."""

    title: str
    caption: str
    figure: dict[str, Any] | None  # None if it is withheld


class Discretion:
    """The rules for one table, given what the user has chosen to include."""

    def __init__(self, prepared: Prepared, identifiers: bool = False, cells: bool = False) -> None:
        self._prepared, self._identifiers, self._cells = prepared, identifiers, cells
        # A matrix's items are its column names, and a map of them is nothing without those.
        self._names_rows = identifiers or prepared.matrix is not None
        self._withheld = set() if self._names_rows else set(identifying_columns(prepared))

    def allows(self, columns: Iterable[str]) -> bool:
        """Whether the values of these columns may be printed."""
        return self._withheld.isdisjoint(columns)

    def of_pin(self, pin: Pin) -> Self:
        """A pin may be of another sheet, whose identifiers this table does not have."""
        own = copy(self)
        own._withheld = self._withheld if self._identifiers else {*self._withheld, *pin.identifying}
        return own

    def table_notes(self, notes: Iterable[Note]) -> Iterator[Note]:
        """Of the notes on reading and preparing."""
        left_out = []
        for note in notes:
            may_quote = self._cells and (self._identifiers or note.subject)
            if note.code in _QUOTING_NO_CELL or (may_quote and self.allows([note.subject])):
                yield note
            else:
                left_out.append(note.code.replace("-", " "))
        if left_out:
            kinds = listing(dict.fromkeys(left_out), most=12)
            text = f"Left out, since they may quote the file: {counted(len(left_out), 'note')}"
            yield info("notes-withheld", f"{text} ({kinds}).")

    def filter_columns(self, preparation: Preparation) -> list[str]:
        """The columns that the row filter names."""
        return list(
            filtered(self._prepared.table, preparation.where)[1] if preparation.where else ()
        )

    def filter_words(self, where: str, columns: Sequence[str]) -> str:
        """A row filter, quoted unless it picks rows by who they are."""
        if self.allows(columns):
            return f"the row filter “{where}”"
        return f"a row filter on {listing(columns)}"

    def preparation(self, preparation: Preparation) -> Preparation:
        """Without a row filter that picks rows by who they are."""
        is_allowed = self.allows(self.filter_columns(preparation))
        return preparation if is_allowed else replace(preparation, where=None)

    def figure(self, figure_json: str, quotes: tuple[str, ...] | None) -> dict[str, Any] | None:
        """None if it is nothing without the values that it prints. `quotes` may be unknown."""
        if quotes is None:  # An identifier never gets a line of its own, but a label may.
            columns = self._prepared.table.columns
            quotes = tuple(x.name for x in columns if x.role is not Role.IDENTIFIER)
        return anonymous_figure(
            json.loads(figure_json),
            # Pointing at a text shows all of it, and that is a raw row.
            names_rows=self._names_rows and (self._cells or not is_about_text(self._prepared)),
            names_categories=self.allows(quotes),
            exact=self._cells,
        )

"""Tables whose columns are the things to be placed, such as genes by samples."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dimred_core.data.reading import limits
from dimred_core.data.reading.header import is_value
from dimred_core.data.reading.naming import name_words
from dimred_core.data.reading.numbers import is_missing
from dimred_core.data.reading.objects import cell_text, text_cells
from dimred_core.data.reading.source import Cells, RawColumn
from dimred_core.data.reading.text_columns import Typed, probe
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing, warning

_FEATURES = {"gene", "genes", "geneid", "ensembl", "probe", "probeset", "transcript", "protein",
             "peptide", "metabolite", "otu", "asv", "taxon", "mirna", "snp", "feature", "variable",
             "analyte", "wavelength", "wavenumber"}  # fmt: skip
_SAMPLE = re.compile(
    r"(?i)(sample|patient|subject|donor|mouse|participant|respondent|ctrl|control|treated|tumou?r"
    r"|wt|ko|gsm|[sed]rr|.*[\W_]rep)[\W_]*\d+"
)
_FEWEST_TO_RANK = 10
_ROWS_JUDGED = 2_000


def transposed(cells: Cells, typed: Sequence[Typed], name: str) -> Cells:
    """`typed` is `cells`, column by column. The first column that is no input names the rows."""
    holds_values = [_holds_values(item) for item in typed]
    things = [at for at, holds in enumerate(holds_values) if holds]
    others = [item for item, holds in zip(typed, holds_values, strict=True) if not holds]
    if not things:
        raise DimredError(f"{name} has no column of numbers to make a row of. Do not transpose it.")
    limits.check_shape(name, len(things), cells.rows)
    if others:
        headers = [cell_text(cell) for cell in others[0].series.astype(object).fillna("")]
    else:
        headers = [*map(str, range(cells.rows) if cells.index is None else cells.index)]
    block, has_words = np.full((cells.rows, len(things)), np.nan), np.zeros(cells.rows, bool)
    for place, at in enumerate(things):
        if typed[at].column.kind == "number":
            block[:, place] = typed[at].values
        if not isinstance(written := cells.columns[at].cells, np.ndarray):
            has_words |= np.isnan(block[:, place]) & ~is_missing(written)
    columns = [RawColumn("", pa.array([typed[at].column.name for at in things]), role=Role.LABEL)]
    for row, header in enumerate(headers):
        values = block[row]
        if has_words[row]:  # such as each sample's group
            values = text_cells(_cell(cells.columns[at].cells, row) for at in things)
        columns.append(RawColumn(header, values))
    text = f"Transposed: {counted(len(things), 'column')} became the rows."
    text += f" Left out: {listing(x.column.name for x in others[1:])}." if others[1:] else ""
    notes = [*cells.notes, info("transposed", text)]
    return replace(cells, columns=columns, notes=notes, index=None, has_header=True)


def _holds_values(item: Typed) -> bool:
    if item.column.doubt:
        raise DimredError(item.column.doubt)
    if item.column.kind == "text":
        levels = probe(item.values)
        return (
            sum(map(is_value, levels)) >= len(levels) / 2
            and item.column.role is not Role.IDENTIFIER
        )
    return (
        item.column.kind == "number"
        and item.column.role is Role.INPUT
        and not _names_features(item)
    )


def _cell(cells: Any, row: int) -> Any:
    return cells[row] if isinstance(cells, np.ndarray) else cells[row].as_py()


def _names_features(item: Typed) -> bool:
    words = name_words(item.column.name)
    return (
        bool(words) and words[0] in _FEATURES and set(words[1:]) <= {"id", "name", "symbol", "nm"}
    )


def transposing_hint(typed: Sequence[Typed]) -> list[Note]:
    """Rows that are genes may be meant to be mapped, so this is never done unasked."""
    inputs = [x for x in typed[1:] if x.column.kind == "number" and x.column.role is Role.INPUT]
    if len(inputs) < 4 or (typed[0].column.kind != "text" and not _names_features(typed[0])):
        return []
    some = inputs[:: 1 + len(inputs) // 50]
    if sum(bool(_SAMPLE.fullmatch(x.column.name)) for x in some) < 0.8 * len(some):
        if not _names_features(typed[0]) or len(typed[0].values) < _FEWEST_TO_RANK:
            return []
        # Features differ in level, so samples agree on their order. A gene's properties do not.
        ranks = pd.DataFrame({at: x.values[:_ROWS_JUDGED] for at, x in enumerate(some)}).rank()
        if not ranks.corr().median().median() > 0.5:
            return []
    if not typed[0].series.is_unique:
        return []
    text = (
        f"The columns ({listing((x.column.name for x in inputs), most=3)}) look like samples, and "
        "the rows like their measurements. To place the columns, set transpose (--transpose)."
    )
    return [warning("looks-transposed", text)]

"""Another table's cells, read the way that the training table's were."""

import numpy as np
import pandas as pd
import pyarrow as pa

from dimred_core.data.names import Names, folded
from dimred_core.data.reading.numbers import is_missing, parse_numbers, score_words
from dimred_core.data.steps.categories import Categories, level_codes
from dimred_core.data.table import Column, Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, listing, warning


def matched_names(table: Table, inputs: tuple[str, ...], layout: tuple[str, ...]) -> list[str]:
    """What `table` calls each input. `layout` is every column of the training table."""
    present = table.sparse_columns or tuple(table.by_name)
    if not table.has_header:
        for known in (layout, inputs):
            if len(known) == len(present):
                by_position = dict(zip(known, present, strict=True))
                return [by_position[name] for name in inputs]
        raise DimredError(
            f"The new rows have {counted(len(present), 'column')} with no names, and the model "
            f"needs {len(inputs):,}: {listing(inputs)}. Give them in that order, or add a header."
        )
    names = Names(present)
    found = {name: names.find(name) for name in inputs}
    if absent := [name for name, match in found.items() if match is None]:
        raise DimredError(
            f"The new rows lack {counted(len(absent), 'column')} that the model needs: "
            f"{listing(absent, most=10)}. Add what is missing, under the same name."
        )
    return [match for match in found.values() if match is not None]


def numbers_like(trained: Column, table: Table, name: str) -> tuple[np.ndarray, list[Note]]:
    column = table.by_name[name]
    if column.kind == "date":
        raise DimredError(f"{name} holds dates, and the model needs numbers. Check that column.")
    if column.doubt and not trained.decimal:
        raise DimredError(column.doubt)
    unsure = column.decimal_guessed or column.words != trained.words or column.unit != trained.unit
    if column.kind == "number" and not (name in table.written and (unsure or trained.words)):
        return table.frame[name].to_numpy(float), []
    text = table.written.get(name, table.frame[name])
    cells = pa.array(text, pa.string())
    marks = (trained.decimal, column.decimal)
    mark = next(filter(None, marks if column.decimal_guessed else marks[::-1]), ".")
    values = parse_numbers(cells, mark, trained.unit or column.unit)
    if trained.words:
        scores = score_words(cells, trained.words)
        values = scores if column.words else np.where(np.isnan(scores), values, scores)
    unread = text[np.isnan(values) & ~is_missing(cells)]
    if unread.empty:
        return values, []
    what = f"{counted(len(unread), 'cell')} of {name}, such as {unread.iloc[0]!r}"
    if len(unread) > 2 and np.isnan(values).all():
        raise DimredError(f"The model needs numbers, and cannot read {what}. Check that column.")
    return values, [
        warning("unreadable-cells", f"Could not read {what}: counted as missing.", name)
    ]


def codes_like(trained: Categories, table: Table, name: str) -> tuple[np.ndarray, list[Note]]:
    known = {_level_key(level): at for at, level in enumerate(trained.levels)}
    known |= {level: at for at, level in enumerate(trained.levels)}

    def look_up(cells: pd.Series) -> np.ndarray:
        codes, levels = level_codes(cells)
        return np.array([*(known.get(x, known.get(_level_key(x), -1)) for x in levels), -1])[codes]

    if table.by_name[name].kind == "date":
        raise DimredError(f"{name} holds dates, and the model needs categories. Check it.")
    codes = look_up(table.frame[name])
    if name in table.written:
        as_written = look_up(table.written[name])
        codes = np.where(as_written >= 0, as_written, codes)
    unseen = table.frame[name][codes < 0].dropna()
    if unseen.empty:
        return codes, []
    text = (
        f"In {counted(len(unseen), 'row')}, {name} has a category that the model never saw "
        f"({listing(level_codes(unseen)[1])}). It counts as the average category."
    )
    return codes, [warning("unseen-category", text, name)]


def _level_key(level: str) -> str:
    try:
        return f"{float(level):.15g}"
    except ValueError:
        return folded(level)

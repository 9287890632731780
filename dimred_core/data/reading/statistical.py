"""SPSS and Stata files: codes stay numbers, with their labels and declared missing values."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.reading import limits
from dimred_core.data.reading.objects import frame_cells
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.source import Cells, InputFile
from dimred_core.notes import counted, info, listing


def read_statistical(source: InputFile, reading: Reading) -> Cells:
    import pyreadstat

    is_spss = source.start(3) == b"$FL"
    reader: Any = pyreadstat.read_sav if is_spss else pyreadstat.read_dta

    def read(**options: Any) -> Any:
        with source.open() as stream:
            return reader(stream, encoding=reading.encoding, **options)

    _, about = read(metadataonly=True)
    limits.check_shape(source.name, about.number_rows or 0, about.number_columns)
    # A compressed file need not state its length.
    most = (
        min(limits.ROWS, min(limits.CELLS, limits.cells_that_fit()) // max(1, about.number_columns))
        + 1
    )
    frame, about = read(
        user_missing=is_spss,
        dates_as_pandas_datetime=True,
        row_limit=0 if about.number_rows else most,
    )
    declared = {name: _declared(frame[name], spans) for name, spans in about.missing_ranges.items()}
    declared = {name: hidden for name, hidden in declared.items() if hidden.any()}
    for name, hidden in declared.items():
        frame[name] = frame[name].mask(hidden)
    cells = frame_cells(frame, source.name)
    cells.index = None
    for column in cells.columns:
        column.description = about.column_names_to_labels.get(column.name) or ""
        labels = about.variable_value_labels.get(column.name, {}).items()
        column.words = tuple((word, float(code)) for code, word in labels if isinstance(code, Real))
    if declared:
        count = counted(sum(int(hidden.sum()) for hidden in declared.values()), "cell")
        text = f"The file declares {count} as missing, in {listing(declared, most=8)}."
        cells.notes.append(info("declared-missing", text))
    return cells


def _declared(cells: pd.Series, spans: list[dict[str, Any]]) -> np.ndarray:
    return np.logical_or.reduce([cells.between(span["lo"], span["hi"]) for span in spans])

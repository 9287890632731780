"""A correlation table as journals print it: numbered, one triangle, beside means and deviations."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from dimred_core.data.names import folded
from dimred_core.data.reading.numbers import means_missing, readings
from dimred_core.data.reading.objects import cell_text
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.source import Cells, RawColumn
from dimred_core.data.reading.squares import is_symmetric
from dimred_core.notes import info, listing

_STATISTIC = re.compile(
    r"(m|mean|mw|s\.?d\.?|std\.? ?(dev\.?)?|standard deviation|se|n|range|min\.?|max\.?|mdn|median"
    r"|skew(ness)?|kurt(osis)?|(cronbach.?s )?(α|alpha)|ω|omega|cr|ave|reliability|items)"
    r"|(m|mean) ?(\(sd\)|± ?sd)"
)
_NUMBERED = re.compile(r"[(\[]?(\d+)[.)\]]?(?:\s*(\D.*))?")
_SAMPLE_SIZE = re.compile(r"\b[Nn] ?= ?(\d{1,3}(?:,\d{3})+|\d+)(?![\d.]*\s*(?:[-–]|to )\s*\d)")
_MOST_VARIABLES = 150
_MOST_STATISTICS = 10


def journal_square(cells: Cells, reading: Reading) -> tuple[Cells, Reading] | None:
    """The correlations alone, and how to read them; None if this is not such a table."""
    if (
        not 3 <= cells.rows <= _MOST_VARIABLES
        or abs(len(cells.columns) - cells.rows) > _MOST_STATISTICS
    ):
        return None
    texts = [[cell_text(x).strip() for x in np.asarray(y.cells)] for y in cells.columns]
    label = int(texts[0][:3] in (["1", "2", "3"], ["1.", "2.", "3."]))  # numbers may have a column
    if len(texts) < label + 3:
        return None
    rows = [at for at, name in enumerate(texts[label]) if not _is_statistic(name)]
    names = [_without_number(texts[label][row], place) for place, row in enumerate(rows)]
    beside = [x for x in range(label + 1, len(texts)) if _is_statistic(cells.columns[x].name)]
    across = [x for x in range(label + 1, len(texts)) if x not in beside and cells.columns[x].name]
    places = [_place(cells.columns[at].name, names) for at in across]
    count = len(names)
    # A triangle leaves its last or its first column empty, and so may lack it.
    orders = ([*range(count)], [*range(count - 1)], [*range(1, count)])
    if count < 3 or len(set(names) - {""}) < count or places not in orders:
        return None
    written = np.full((count, count), "", object)
    written[:, places] = np.array([[texts[at][row] for row in rows] for at in across], object).T
    left_out = [cells.columns[at].name for at in beside] + [
        x for x in texts[label] if _is_statistic(x)
    ]
    # Without any of these signs, the triangle may as well hold similarities or distances.
    is_from_a_paper = (
        left_out or any("*" in cell for cell in written.flat) or "correl" in cells.title.lower()
    )
    if (
        not (is_from_a_paper or reading.input or reading.n)
        or (values := _correlations(written)) is None
    ):
        return None

    notes = list(cells.notes)
    if left_out:
        notes.append(info("statistics-skipped", f"Left out {listing(left_out)}: no correlations."))
    sizes = {int(x.replace(",", "")) for x in _SAMPLE_SIZE.findall(f"{cells.title} {cells.footer}")}
    if reading.n is None and len(sizes) == 1 and (size := sizes.pop()) > 2:
        reading = replace(reading, n=size)
        notes.append(info("n-read", f"The table says that it comes from {size:,} rows."))
    columns = [RawColumn(cells.columns[label].name, pa.array(names))]
    columns += [RawColumn(*pair) for pair in zip(names, values.T.copy(), strict=True)]
    return replace(cells, columns=columns, notes=notes, index=None), replace(
        reading, input="correlation"
    )


def _is_statistic(name: str) -> bool:
    return _STATISTIC.fullmatch(folded(name)) is not None


def _without_number(name: str, place: int) -> str:
    parts = _NUMBERED.fullmatch(name)
    return " ".join(
        (parts[2] if parts and parts[2] and int(parts[1]) == place + 1 else name).split()
    )


def _place(header: str, names: list[str]) -> int:
    if parts := _NUMBERED.fullmatch(header := header.strip()):
        return int(parts[1]) - 1
    return names.index(header) if header in names else -1


def _correlations(written: np.ndarray) -> np.ndarray | None:
    values = np.array([[_coefficient(cell) for cell in row] for row in written])
    # A paper may give reliabilities on the diagonal. Distances have zeros, covariances more.
    if (np.diag(values) == 0).any() or (np.abs(np.diag(values)) > 1).any():
        return None
    np.fill_diagonal(values, np.nan)
    halves = np.array([side[np.triu_indices(len(values), 1)] for side in (values, values.T)])
    filled = (~np.isnan(halves)).mean(axis=1)
    is_triangle = filled.min() == 0 or (filled.min() > 0.8 and is_symmetric(values))
    if filled.max() < 0.8 or not is_triangle or np.nanmax(np.abs(halves)) > 1:
        return None
    np.fill_diagonal(values, 1)
    return values


def _coefficient(cell: str) -> float:
    """Infinity for a word, which no table of correlations has."""
    if read := readings(re.sub(r"(?<=\d)\s*([*†‡+]+|[a-c]|n\.?s\.?)$", "", cell)):
        return float(np.fmin(*np.abs(read[:2])) * np.sign(np.fmax(*read[:2])))
    return np.nan if means_missing(cell) else np.inf

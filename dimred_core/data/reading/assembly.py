"""From any format's cells to a `Table`: names, types, roles and the digest."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, dropwhile

import numpy as np
import pyarrow.compute as pc

from dimred_core.data.reading import long_tables, roles
from dimred_core.data.reading.codes import Codes, find_codes
from dimred_core.data.reading.dates import are_spreadsheet_days, dates_from_numbers
from dimred_core.data.reading.frames import table_of, whole_if_so
from dimred_core.data.reading.journal import journal_square
from dimred_core.data.reading.keys import with_keys
from dimred_core.data.reading.marks import Conventions
from dimred_core.data.reading.matrices import as_matrix
from dimred_core.data.reading.naming import is_named_as_date, mentions_a_date
from dimred_core.data.reading.numbers import means_missing, votes
from dimred_core.data.reading.options import MARKS, Reading, Rule, to_undo
from dimred_core.data.reading.source import Cells, RawColumn, no_rows
from dimred_core.data.reading.squares import clear_crossed_diagonal
from dimred_core.data.reading.study_design import with_design
from dimred_core.data.reading.text_columns import Typed, as_scores, kept_as_text, probe, type_text
from dimred_core.data.reading.transposing import transposed, transposing_hint
from dimred_core.data.reading.unit_runs import with_unit_runs
from dimred_core.data.reading.words import MOST_ANSWERS, TRUTHS, is_answer, score_answers
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Column, MatrixKind, Role, Table
from dimred_core.data.weight_columns import with_weights
from dimred_core.notes import Note, counted, info, listing, warning
from dimred_core.work import for_each

_MOST_NOTES = 8  # about single columns


def assemble(cells: Cells, name: str, reading: Reading) -> Table:
    cells = _named(cells, name)
    may_be_journal = reading.follows(Rule.JOURNAL) and reading.input in (None, "correlation")
    if may_be_journal and (square := journal_square(cells, reading)):
        cells, reading = _named(square[0], name), square[1]
    typed, notes = _typed(cells, reading)
    hint = f"{name} {cells.title}"
    if not reading.reshapes and (matrix := as_matrix(typed, cells.index, reading, hint)):
        typed, kind, matrix_notes = matrix
        return _table(
            typed, replace(cells, index=None), name, notes + matrix_notes, reading.n, kind
        )
    _guess_roles(typed, cells.columns, reading)

    # A caller who hands over a DataFrame expects its rows back.
    long, may_widen = None, not (reading.long or reading.transpose) and cells.index is None
    if reading.long and not reading.keeps_lines:
        long = long_tables.named_long(reading.long, typed)
    elif may_widen and reading.input != "rows" and (long := long_tables.find_tally(typed)):
        reading = replace(reading, input="counts")
    elif not reading.long and not reading.transpose and (found := long_tables.find_long(typed)):
        if found[1] and may_widen:
            long = found[0]
        else:
            notes.append(long_tables.long_hint(found[0], typed))
    if not (long or reading.transpose):
        table = _table(typed, cells, name, notes + transposing_hint(typed), reading.n)
        return replace(table, stated=reading.stated_rows)
    if long:
        wide = long_tables.widened(cells, typed, long, name)
        return assemble(wide, name, replace(reading, long=("none",)))
    turned = transposed(replace(cells, notes=notes), typed, name)
    return assemble(turned, name, replace(reading, long=("none",), transpose=False))


def _named(cells: Cells, name: str) -> Cells:
    """Without the columns that have neither a name nor a value. The others are named in place."""
    raw = [column for column in cells.columns if column.name.strip() or not is_blank(column)]
    if not raw or not cells.rows:
        raise no_rows(name)
    _set_side_notes_apart(cells)
    clear_crossed_diagonal(raw)
    return replace(cells, columns=raw, notes=[*cells.notes, *name_columns(raw, cells.has_header)])


def _typed(cells: Cells, reading: Reading) -> tuple[list[Typed], list[Note]]:
    as_written = partial(type_column, conventions=conventions_of(cells, reading))
    typed = for_each(as_written, cells.columns, cells.rows, "Reading")
    return typed, [*cells.notes, *_score_answers(typed), *typing_notes(typed)]


def _table(
    typed: list[Typed],
    cells: Cells,
    name: str,
    notes: list[Note],
    n: int | None,
    matrix: MatrixKind | None = None,
) -> Table:
    return replace(
        table_of(typed, name, cells.index),
        notes=tuple(notes),
        matrix=matrix,
        observations=n,
        sheets=cells.sheets,
        sheet=cells.sheet,
        has_header=cells.has_header,
    )


def is_blank(column: RawColumn) -> bool:
    if isinstance(column.cells, np.ndarray):
        return bool(np.isnan(column.cells).all())
    return not pc.any(pc.not_equal(pc.utf8_trim_whitespace(column.cells), "")).as_py()


def _set_side_notes_apart(cells: Cells) -> None:
    """Past the last header and an empty column, cells are jottings beside the table."""
    named = [at for at, column in enumerate(cells.columns) if column.name.strip()]
    beyond = cells.columns[named[-1] + 1 :] if named else []
    for column in dropwhile(lambda column: not is_blank(column), beyond):
        column.role, column.reason = Role.IGNORED, Reason.BESIDE_TABLE


def name_columns(raw: Sequence[RawColumn], has_header: bool) -> list[Note]:
    """Give each column a tidy name of its own."""
    for at, column in enumerate(raw):
        column.name = " ".join(unicodedata.normalize("NFC", column.name).lstrip("\ufeff").split())
        unnamed = roles.ROW_NAMES if has_header and (at == 0 or column.role) else f"column{at + 1}"
        column.name = column.name or unnamed
    taken, seen, renamed = {column.name for column in raw}, Counter[str](), []
    for column in raw:
        seen[name := column.name] += 1
        if seen[name] > 1:
            while (fresh := f"{name}_{seen[name]}") in taken:
                seen[name] += 1
            taken.add(fresh)
            renamed.append(fresh)
            column.name = fresh
    return (
        [info("headers-numbered", f"Repeated headers were numbered: {listing(renamed)}.")]
        if renamed
        else []
    )


def conventions_of(cells: Cells, reading: Reading) -> Conventions:
    counted_votes = cells.votes
    if counted_votes is None:
        texts = [x.cells for x in cells.columns if not isinstance(x.cells, np.ndarray)][:50]
        counted_votes = votes(level for text in texts for level in probe(text)[:100])
    day_first = None if reading.dates is None else reading.dates == "day-first"
    stores_numbers = not cells.separator and any(
        isinstance(column.cells, np.ndarray) for column in cells.columns
    )
    mark = MARKS.get(reading.decimal or "")
    return Conventions(
        mark, day_first, cells.separator, counted_votes, reading.follows, stores_numbers
    )


def type_column(raw: RawColumn, conventions: Conventions) -> Typed:
    column = Column(
        raw.name, "number", raw.role or Role.INPUT, raw.reason, raw.description, raw.words
    )
    if not isinstance(raw.cells, np.ndarray):
        return type_text(column, raw.cells, conventions)
    if raw.cells.dtype.kind == "M":
        return Typed(replace(column, kind="date"), raw.cells)
    if conventions.separator and conventions.votes["."]:
        column = replace(column, decimal=".")
    values = whole_if_so(raw.cells)
    if values.dtype.kind == "f" and (infinite := np.isinf(values)).any():
        return Typed(column, np.where(infinite, np.nan, values), errors=int(infinite.sum()))
    return Typed(column, values)


def typing_notes(typed: Sequence[Typed]) -> list[Note]:
    notes = _most_pressing([note for item in typed for note in item.notes])
    if truths := [item.column.name for item in typed if item.column.words in TRUTHS]:
        notes.append(info("booleans-read", f"Read true and false as 1 and 0: {listing(truths)}."))
    if bounded := [item for item in typed if item.bounds]:
        cells = counted(sum(item.bounds for item in bounded), "cell")
        text = (
            "A value below a limit, such as <0.1, counts as half of it, and one above a limit as "
            f"the limit: {cells} in {listing(item.column.name for item in bounded)}."
        )
        notes.append(info("bounds-read", f"{text} {to_undo(Rule.BOUNDS)}"))
    if faulty := [item for item in typed if item.errors]:
        cells = counted(sum(item.errors for item in faulty), "cell")
        names = listing((item.column.name for item in faulty), most=10)
        notes.append(
            warning(
                "errors-as-missing",
                f"Infinities and spreadsheet errors count as missing: {cells} in {names}.",
            )
        )
    return notes


def _most_pressing(notes: list[Note]) -> list[Note]:
    """Warnings come before the rest, and one of each kind before a second of any."""
    if len(notes) <= _MOST_NOTES:
        return notes
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)
    ranked = sorted(notes, key=lambda note: (note.level == "info", next(turns[note.code])))
    shown, rest = ranked[: _MOST_NOTES - 2], ranked[_MOST_NOTES - 2 :]
    columns = listing(dict.fromkeys(note.subject for note in rest))
    text = f"Reading gave {counted(len(rest), 'more note')}, on {columns}."
    return [*shown, Note(rest[0].level, "more-remarks", text)]


def _score_answers(typed: list[Typed]) -> list[Note]:
    answers = {}
    for at, item in enumerate(typed):
        if item.column.kind == "text" and any(map(is_answer, probe(item.values)[:MOST_ANSWERS])):
            counts = pc.value_counts(item.values.drop_null())
            if len(counts) <= MOST_ANSWERS:
                pairs = (entry.values() for entry in counts.to_pylist())
                answers[at] = {cell: times for cell, times in pairs if not means_missing(cell)}
    by_scale: dict[str, list[str]] = {}
    scored = score_answers(answers)
    for at in answers.keys() - scored if scored else ():
        if odd := next((cell for cell in answers[at] if not is_answer(cell)), None):
            typed[at].column = replace(typed[at].column, why=Reason.OFF_SCALE)
            typed[at].notes.append(kept_as_text(typed[at].column, odd, "is not on a known scale"))
    for at, scores in scored.items():
        typed[at] = as_scores(typed[at].column, pc.fill_null(typed[at].values, ""), scores)
        top = next(word for word, score in scores if score == scores[-1][1])
        scale = f"from 1 ({scores[0][0]}) to {scores[-1][1]:g} ({top})"
        by_scale.setdefault(scale, []).append(typed[at].column.name)
    return [
        info("answers-scored", f"Scored answers {scale}: {listing(x, most=8)}.")
        for scale, x in by_scale.items()
    ]


def _extremes(values: np.ndarray) -> tuple[float, float]:
    if values.dtype.kind == "i":  # far quicker, where there can be no gap to step over
        return float(values.min()), float(values.max())
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))


def _serial_dates(item: Typed, low: float, high: float, reading: Reading) -> np.ndarray | None:
    if not reading.follows(Rule.SERIAL_DATES):
        return None
    name = item.column.name
    is_named = is_named_as_date if reading.follows(Rule.DATE_NAMES) else mentions_a_date
    is_dated = is_named(name) or (
        reading.follows(Rule.TIMES) and are_spreadsheet_days(name, item.values, low, high)
    )
    return dates_from_numbers(item.values, low, high) if is_dated else None


def _guess_role(pair: tuple[Typed, RawColumn], reading: Reading) -> Codes:
    (item, source), codes = pair, Codes()
    if item.column.kind == "number":
        low, high = _extremes(item.values)
        if source.role is None and (dates := _serial_dates(item, low, high, reading)) is not None:
            item.column, item.values = replace(item.column, kind="date"), dates
        else:
            codes = find_codes(item.values, low, high)
            if source.role is None:
                item.column = roles.number_role(item.column, item.values, low, high, reading)
            if source.is_nominal and reading.follows(Rule.NAMED_NUMBERS):
                item.column = roles.nominal_role(item.column, item.values)
    item.column = roles.role_by_kind(item.column)
    return codes


def _guess_roles(typed: list[Typed], raw: Sequence[RawColumn], reading: Reading) -> None:
    pairs = list(zip(typed, raw, strict=True))
    found = for_each(partial(_guess_role, reading=reading), pairs, len(typed[0].values), "Reading")
    columns = roles.with_noes_counted([x.column for x in typed], reading.input == "counts")
    columns = roles.with_missing_codes(columns, found)
    if reading.follows(Rule.KEYS):
        columns = with_keys(columns, typed)
        columns = with_design(columns, typed) if reading.follows(Rule.DESIGN) else columns
        columns = with_unit_runs(columns, typed) if reading.follows(Rule.UNIT_RUNS) else columns
    if reading.follows(Rule.MOSTLY_MISSING):
        free = (at for at, x in enumerate(columns) if x.kind == "number" and raw[at].role is None)
        shares = {at: roles.known_share(typed[at].values) for at in free}
        columns = roles.without_mostly_missing(columns, shares)
    if reading.follows(Rule.WEIGHTS):
        columns = with_weights(columns, [item.values for item in typed])
    for item, column in zip(typed, roles.without_survey_metadata(columns), strict=True):
        item.column = column

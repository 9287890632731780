"""What a column of text holds: numbers, dates, answers in words, or just text."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.data.reading import dates
from dimred_core.data.reading.durations import DURATION, are_durations, seconds_in
from dimred_core.data.reading.magnitudes import SHORTENED, factor_of
from dimred_core.data.reading.marks import Conventions, settle_mark
from dimred_core.data.reading.naming import is_named_as_code
from dimred_core.data.reading.numbers import (
    NO_TEXT,
    Text,
    distinct,
    has_magnitudes,
    is_bound,
    is_missing,
    means_missing,
    parse_numbers,
    readings,
    score_words,
)
from dimred_core.data.reading.options import Rule, to_undo
from dimred_core.data.reading.spellings import other_spellings
from dimred_core.data.reading.words import MOST_ANSWERS, Scores, numbered_answers, truth_values
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Column, Role
from dimred_core.notes import Note, counted, info, listing, warning

_PROBE = 400
_MOST_CATEGORIES = 50
_MOST_STRAY = 0.1  # the share of words that a column of numbers may hold
_FEWEST_MEASURED = 6
_CUT_VECTOR = re.compile(r"(\w+\()?[\[({]+[-+\deE.,\s]*\d\.?[,\s]*(\.\.\.|…)[^A-DF-Z]*")
_ERROR = r"(?i)^(#.*[!?]|[+-]?(inf|infinity|∞)|err:\d+)$"


@dataclass
class Typed:
    column: Column
    values: Any  # Arrow text, or a NumPy array of floats or dates
    written: Text | None = None
    errors: int = 0  # infinities and spreadsheet errors, now missing
    bounds: int = 0  # cells such as <0.05
    notes: list[Note] = field(default_factory=list)

    @property
    def series(self) -> pd.Series:
        return pd.Series(
            pd.array(self.values, "str") if self.column.kind == "text" else self.values
        )


def type_text(column: Column, cells: Text, conventions: Conventions) -> Typed:
    return with_one_spelling(_typed(column, trimmed(cells), conventions), conventions)


def _typed(column: Column, cells: Text, conventions: Conventions) -> Typed:
    levels = [level for level in probe(cells) if not means_missing(level)]
    if not levels and len(cells) > _PROBE:
        levels = [level for level in distinct(cells)[0] if not means_missing(level)][:_PROBE]
    if not levels:
        return Typed(replace(column, kind="number"), np.full(len(cells), np.nan), cells)
    if sum(map(dates.is_date, levels)) >= 0.8 * len(levels):
        return as_dates(column, cells, conventions)
    if conventions.follows(Rule.TIMES) and are_durations(column.name, levels):
        return _as_durations(column, cells, levels)
    if truths := truth_values(levels):
        return as_scores(column, cells, truths)
    if len(levels) <= MOST_ANSWERS and (scores := numbered_answers(levels)):
        return as_scores(column, cells, scores)
    if conventions.stores_numbers and all(x.isdecimal() or not x for x in probe(cells)):
        return as_text(column, cells, Reason.DIGITS)
    if sum(bool(readings(level)) or is_bound(level) for level in levels) >= 0.3 * len(levels):
        return _as_numbers_if_so(column, cells, levels, conventions)
    if any(map(_CUT_VECTOR.fullmatch, levels[:20])):
        return _as_cut_vectors(column, cells)
    return as_text(column, cells)


def _as_cut_vectors(column: Column, cells: Text) -> Typed:
    typed = as_text(replace(column, role=Role.IGNORED), cells, Reason.CUT_VECTORS)
    text = (
        f"The vectors in {column.name} were cut short by ... when they were saved, so they cannot "
        "be analysed. Save the table again as Parquet, or turn each vector into a list first."
    )
    typed.notes.append(warning("vectors-cut", text, column.name))
    return typed


def trimmed(cells: Text) -> Text:
    cells = pc.fill_null(pc.utf8_trim_whitespace(cells), "")
    if any(cell.startswith('="') for cell in cells[:20].to_pylist()):  # shielded from Excel
        return pc.replace_substring_regex(cells, '^="(.*)"$', r"\1")
    return cells


def probe(cells: Text) -> list[str]:
    """The different cells among a few hundred, spread over the column."""
    if len(cells) > _PROBE:
        cells = cells.take(np.linspace(0, len(cells) - 1, _PROBE).astype(int))
    return [cell for cell in dict.fromkeys(cells.to_pylist()) if cell is not None]


def as_text(column: Column, cells: Text, why: Reason | None = None) -> Typed:
    others = [level for level in probe(cells) if level not in NO_TEXT]
    # Beside EU and APAC, or beside DE and FR, NA is a place.
    codes = {level for level in others if re.fullmatch(r"[A-Z]{2,5}", level)}
    among_codes = len(codes) > len(others) / 2 and not {"YES", "TRUE", "MALE", "HIGH"} & codes
    gaps = [token for token in NO_TEXT if not (among_codes and token == "NA")]
    is_gap = pc.is_in(cells, pa.array(gaps))
    values = pc.if_else(is_gap, None, cells) if pc.any(is_gap).as_py() else cells
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        levels, positions = distinct(values)
        tidy = [
            unicodedata.normalize("NFC", level).replace("\xa0", " ") or None for level in levels
        ]
        values = pa.array(tidy, pa.string()).take(positions)
    column = replace(column, kind="text", why=column.why or why)
    return Typed(column, values, cells if values.null_count else None)


def with_one_spelling(typed: Typed, conventions: Conventions) -> Typed:
    if (
        typed.column.kind != "text"
        or typed.column.doubt
        or len(probe(typed.values)) > _MOST_CATEGORIES
    ):
        return typed
    counts = dict(entry.values() for entry in pc.value_counts(typed.values.drop_null()).to_pylist())
    if mended := other_spellings(counts, only_rare=not conventions.follows(Rule.SPELLINGS)):
        levels, positions = distinct(typed.values)
        cells = [mended.get(level, level) or None for level in levels]
        typed.values = pa.array(cells, pa.string()).take(positions)
        pairs = listing(f"{slip!r} as {word!r}" for slip, word in mended.items())
        name = typed.column.name
        typed.notes.append(info("answers-mended", f"In {name}, read {pairs}.", name))
    return typed


def as_scores(column: Column, cells: Text, scores: Scores) -> Typed:
    values = score_words(cells, scores)
    typed = Typed(replace(column, kind="number", words=scores), values, cells)
    return with_stray_cells_reported(typed, "is not on its scale")


def as_dates(column: Column, cells: Text, conventions: Conventions) -> Typed:
    column = replace(column, kind="date")
    if re.match(r"\d{4}-\d\d-", cells[0].as_py()):
        try:
            return Typed(column, np.asarray(pc.cast(cells, pa.timestamp("us"))))
        except pa.ArrowInvalid:
            pass  # a time zone, a gap or another spelling: pandas takes them all
    levels, positions = distinct(cells)
    first = dates.day_first(levels) if conventions.day_first is None else conventions.day_first
    if first is None:
        return as_text(column, cells, Reason.DAY_OR_MONTH)
    typed = Typed(column, dates.parse_dates(levels, first)[positions], cells)
    if np.isnan(typed.values).all():
        return as_text(column, cells)
    return with_stray_cells_reported(typed, "is not a date")


def _as_durations(column: Column, cells: Text, levels: list[str]) -> Typed:
    typed = as_numbers(replace(column, unit=DURATION), cells, bounds=False)
    example = next(level for level in levels if not np.isnan(seconds_in(level)))
    text = f"Read {column.name} as durations: {example} is {seconds_in(example):g}."
    typed.notes.append(info("durations-read", f"{text} {to_undo(Rule.TIMES)}", column.name))
    return typed


def as_numbers(column: Column, cells: Text, bounds: bool) -> Typed:
    values = parse_numbers(cells, column.decimal or ".", column.unit, bounds)
    errors = pc.sum(pc.match_substring_regex(cells.filter(np.isnan(values)), _ERROR)).as_py()
    typed = Typed(replace(column, kind="number"), values, cells, errors or 0)
    if bounds:
        unplain = cells.filter(pc.match_substring_regex(cells, "^[<>≤≥bB]"))
        typed.bounds = sum(map(is_bound, unplain.to_pylist()))
    return with_stray_cells_reported(typed, "is not a number")


def _as_numbers_if_so(
    column: Column, cells: Text, levels: list[str], conventions: Conventions
) -> Typed:
    if all(level.isdecimal() for level in levels[:20]):
        digits = pc.utf8_is_decimal(cells)
        lengths = pc.if_else(digits, pc.utf8_length(cells), 0)
        if pc.any(pc.and_(pc.starts_with(cells, "0"), pc.greater(lengths, 1))).as_py():
            return as_text(column, cells, Reason.LEADING_ZEROS)
        if pc.max(lengths).as_py() > 15:
            return as_text(replace(column, role=Role.IDENTIFIER), cells, Reason.LONG_CODES)
    column, notes = settle_mark(column, cells, levels, conventions)
    if column.doubt:
        return Typed(replace(column, kind="text"), cells, cells)
    units = Counter(read[2].lower() for level in levels if (read := readings(level)))
    may_be_short = conventions.follows(Rule.MAGNITUDES) and any(factor_of(x) > 1 for x in units)
    if may_be_short and has_magnitudes(cells):
        column = replace(column, unit=SHORTENED)
        text = f"In {column.name}, K, M and the like were read as thousands and millions."
        notes.append(info("magnitudes-read", f"{text} {to_undo(Rule.MAGNITUDES)}", column.name))
    elif (unit := max(units, key=units.__getitem__, default="")) not in ("", "%"):
        column = replace(column, unit=unit)
        notes.append(
            info(
                "unit-removed",
                f"Read {column.name} as numbers, without the unit {unit}.",
                column.name,
            )
        )
    # Among a few values that repeat, "<1" and ">5" are the end classes of a banding.
    measured = sum(readings(level) is not None for level in levels)
    is_banding = measured < min(_FEWEST_MEASURED, max(1, len(cells) / 10))
    typed = as_numbers(column, cells, conventions.follows(Rule.BOUNDS) and not is_banding)
    numbers, stray = int(np.count_nonzero(~np.isnan(typed.values))), _stray_cells(typed)
    allowed = 0 if is_named_as_code(column.name) else max(_MOST_STRAY * numbers, numbers > 1)
    if numbers and len(stray) <= allowed:
        typed.notes += notes
        return typed
    if numbers <= len(stray):
        return as_text(column, cells)
    mixed = as_text(column, cells, Reason.MIXED)
    mixed.notes.append(kept_as_text(column, stray[0].as_py(), "is not a number"))
    return mixed


def kept_as_text(column: Column, cell: str, fault: str) -> Note:
    text = f"{column.name} was kept as text: {cell[:30]!r} {fault}."
    return info("kept-as-text", text, column.name)


def _stray_cells(typed: Typed) -> Text:
    assert typed.written is not None
    unread = typed.written.filter(np.isnan(typed.values))
    return unread.filter(~is_missing(unread))


def with_stray_cells_reported(typed: Typed, fault: str) -> Typed:
    if len(stray := _stray_cells(typed)):
        text = (
            f"{stray[0].as_py()[:40]!r} in {typed.column.name} {fault}. "
            f"{counted(len(stray), 'such cell')} counted as missing."
        )
        typed.notes.append(warning("stray-cells", text, typed.column.name))
    return typed

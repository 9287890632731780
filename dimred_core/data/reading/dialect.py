"""How a text file is laid out, judged from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, islice

import numpy as np

from dimred_core.data.reading.fields import LINE_END, WIDE_GAP, split_lines
from dimred_core.data.reading.header import HEAD_ROWS, Header, find_header, is_value
from dimred_core.data.reading.numbers import NO_TEXT, PLAIN, readings, votes
from dimred_core.data.reading.options import SEPARATORS, Reading
from dimred_core.data.reading.source import no_rows
from dimred_core.errors import DimredError
from dimred_core.notes import info

_HEAD_BYTES = 2**17
_QUOTED = re.compile(r'(?<![^,;\t|\n])"(?:[^"]++|"")*+"?')
_ORDINARY = re.compile(rf"(?!0\d|\d{{16}}){PLAIN[1:]}")


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: Header
    header_row: list[str]  # as written, to know it if it comes again
    offset: int  # of the first row of data, in bytes
    first_line: int
    width: int
    ragged: bool  # rows differ in length by design, as in a triangle
    votes: Counter[str]
    plain_columns: frozenset[int]  # numbers that need no more than parsing


def find_dialect(block: bytes, name: str, reading: Reading) -> Dialect:
    lines = _first_lines(block, reading.header or 0)
    if re.match(r"\s*<(!doctype|html|\?xml)", lines[0], re.IGNORECASE):
        raise DimredError(f"{name} is a web page or XML, not a table. Save the table as CSV.")
    stated = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)
    separator = SEPARATORS.get(reading.separator or "") or (
        stated[1] if stated else _guess(lines, name)
    )
    if separator == " " and _even_rows(lines, WIDE_GAP, name) > _even_rows(lines, " ", name):
        separator = WIDE_GAP
    rows = split_lines(["\n", *lines[1:]] if stated else lines, separator, name)
    ends = [0, *accumulate(1 + len(re.findall(LINE_END, " ".join(row))) for row in rows)]
    rows = [[cell.strip() for cell in row] for row in rows]
    named_row = None if reading.header is None else sum(end < reading.header for end in ends) - 1
    header = find_header(rows, reading, named_row)
    body = [row for row in rows[header.start :] if any(row)]
    if not body:
        raise no_rows(name)

    (usual, count), *_ = Counter(len(row) for row in body if len(row) > 1).most_common() or [(1, 1)]
    ragged = len(set(map(len, body))) > max(2, len(body) / 2)
    width = (
        max(map(len, body)) if ragged else usual if header.names[1:] or count > 1 else len(body[0])
    )
    header_row = header.names
    header = _aligned(header, width, body, separator)
    width = max(width, len(header.names))
    counted = votes(islice((cell for row in body for cell in row), 2_000))
    points = counted[","] <= counted["."] and (separator != ";" or counted["."] > 0)
    settled = reading.decimal == "point" or (points and not reading.decimal)
    return Dialect(
        separator,
        header,
        header_row,
        offset=len("".join(lines[: ends[header.start]]).encode()),
        first_line=ends[header.start] + 1,
        width=width,
        ragged=ragged,
        votes=counted,
        plain_columns=_plain_columns(body, width) if settled else frozenset(),
    )


def _first_lines(block: bytes, skipped: int) -> list[str]:
    lines, size = [], 0
    for match in re.finditer(rb"[^\r\n]*(?:\r\n|\r|\n|$)", block):
        lines.append(match[0].decode())
        size += len(match[0])
        if len(lines) >= skipped + (HEAD_ROWS if size < _HEAD_BYTES else 24):
            break
    return lines


def _even_rows(lines: list[str], separator: str, name: str) -> int:
    widths = Counter(len(row) for row in split_lines(lines, separator, name) if len(row) > 1)
    return max(widths.values(), default=0)


def _guess(lines: list[str], name: str) -> str:
    """The separator that gives rows of one length, and cells that read as values."""
    text = _QUOTED.sub(lambda cell: '"text"' if "\n" in cell[0] else cell[0], "".join(lines))
    lines = [line for line in text.splitlines(keepends=True) if line.strip()]
    lower = [_shortened(line) for line in lines[len(lines) // 2 :][:30]]
    known = cache(is_value)

    def merit(separator: str) -> float:
        rows = split_lines(lower, separator, name)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0
        cells = [cell.strip() for row in rows for cell in row]
        values = np.average([*map(known, cells)], weights=[len(cell) + 1 for cell in cells])
        even = (max(widths.values()) + widths.total()) / 2 / len(rows)
        everywhere = sum(separator in line for line in lines) / len(lines)
        return (values + even + everywhere) * (1 if separator != " " else 0.7 * (values > 0.3))

    merits = {separator: merit(separator) for separator in SEPARATORS.values()}
    # A comma may be a decimal mark or be inside a name. A tab or a semicolon seldom is.
    best = next(sign for sign, score in merits.items() if score >= 0.93 * max(merits.values()))
    one_column = best not in lines[0] and all(readings(x) for x in lines[1:]) if lines else True
    return "\t" if one_column or merits[best] < 0.8 else best


def _shortened(line: str) -> str:
    start = line[:2_000].rstrip("\r\n")
    return start + '"' * (len(line) > 2_000 and start.count('"') % 2) + "\n"


def _aligned(header: Header, width: int, body: list[list[str]], separator: str) -> Header:
    names = header.names
    if names and names[0].startswith("#"):  # as NumPy writes a header
        bare = names[0] == "#" and len(names) > width
        names = names[1:] if bare else [names[0].removeprefix("# "), *names[1:]]
    if names and len(names) == width - 1 and any(row[-1] for row in body if len(row) == width):
        note = info(
            "row-names", "The header is one field short, so the first column holds row names."
        )
        return replace(
            header,
            names=["", *names],
            descriptions=["", *header.descriptions],
            notes=[*header.notes, note],
        )
    if names and len(names) < width - 1 and any(row[-1] for row in body if len(row) == width):
        raise DimredError(
            f"The header has {len(names)} fields and the rows have {width}. Numbers or text may "
            f"hold a {separator!r} without quotes. Export it again, or set header or separator."
        )
    while len(names) > width and not names[-1]:
        names = names[:-1]
    return replace(header, names=names)


def _plain_columns(body: list[list[str]], width: int) -> frozenset[int]:
    rows = [row for row in body if len(row) == width]
    plain = set()
    for at, cells in enumerate(zip(*rows[:: max(1, len(rows) * width // 8_000)], strict=True)):
        numbers = set(cells).difference(NO_TEXT)
        # Digits of one fixed length may be codes, with leading zeros further down.
        like_codes = (
            len(set(map(len, numbers))) == 1 and min(numbers).isdecimal() and min(numbers)[2:]
        )
        if numbers and not like_codes and all(map(_ORDINARY.fullmatch, numbers)):
            plain.add(at)
    return frozenset(plain)

"""Where a table starts in a file or sheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from dimred_core.data.reading.dates import is_date
from dimred_core.data.reading.numbers import is_bound, means_missing, readings
from dimred_core.data.reading.options import Reading, Rule
from dimred_core.data.reading.words import is_answer
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info

Row = Sequence[str]
HEAD_ROWS = 400
_COLUMNS_JUDGED = 60
_MOST_DETAIL_LINES = 30
_PLACEHOLDER = re.compile(
    r"pending|tb[ac]|awaiting.*|absent|cancell?ed|failed|error|void|withdrawn|not (yet|done).*",
    re.IGNORECASE,
)
# A remark opens as one does, or is a sentence that its commas have cut into cells.
_REMARK = re.compile(
    r"(?i:(notes?|n\.?b\.?|source|remarks?|comments?|warning|important|hinweis)[:.] "
    r"|please |\*+ ?\w+ |(prepared|exported|generated|created|updated|checked|compiled)"
    r" (by|on|from)[: ]+\w)"
    r"|[A-Z][^\t ]*( [^\t ]+){2,}(\t[^A-Z\t][^\t]*)*\t[^A-Z\t][^\t]* [^\t]*[.!]$"
)


@dataclass(frozen=True)
class Header:
    start: int  # the first row of data
    names: list[str]  # empty if the table has no header
    descriptions: list[str]
    title: str
    notes: list[Note]


def is_value(cell: str) -> bool:
    return readings(cell) is not None or is_date(cell) or is_answer(cell)


def find_header(rows: Sequence[Row], reading: Reading, named_row: int | None = None) -> Header:
    """`named_row` is the user's word on which row holds the names, from 0; -1 for none."""
    if named_row is None and _is_bare_triangle(rows):
        return Header(0, [], [], "", [])
    shape = _Shape(rows)
    if reading.follows(Rule.HEADER_LINES):
        shape.rule_out_headings()
    if named_row is not None and named_row >= len(rows):
        raise DimredError("The header line is past the end of the table. Set header lower.")
    if named_row is None:
        block = shape.header_rows()
        start = block[-1] + 1 if block else shape.first_wide
        named_row = _naming_row(rows, block) if block else -1
    elif named_row < 0:
        block, start = [], shape.first_wide
    else:
        start = named_row + 1
        while start < min(len(rows) - 1, named_row + 4) and shape.is_heading(start):
            start += 1
        block = list(range(named_row, start))

    above = [row for row in rows[: block[0] if block else start] if any(row)]
    title = " ".join(cell for row in above for cell in row if cell)
    others = [rows[at] for at in block if at != named_row]
    notes = []
    if above:
        notes.append(
            info("title-skipped", f"Skipped {counted(len(above), 'line')} above the table.")
        )
    if others:
        notes.append(
            info(
                "descriptions-read",
                f"Took {counted(len(others), 'more header line')} as description.",
            )
        )
    if not block:
        notes.append(
            info(
                "no-header", "No header was found, so columns are numbered. Set header to name one."
            )
        )
        return Header(start, [], [], title, notes)
    return Header(start, *_names(rows[named_row], others), title, notes)


def _is_bare_triangle(rows: Sequence[Row]) -> bool:
    """Its first lines are as short as titles."""
    top = [[cell for cell in row if cell] for row in rows[:4]]
    return [*map(len, top)] == [1, 2, 3, 4] and all(readings(x) for row in top for x in row)


class _Shape:
    """Which of the first rows look like data, judged by the columns that hold values lower down."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.filled = [sum(map(bool, row)) for row in rows]
        self.is_value = lru_cache(maxsize=None)(is_value)
        usual = np.quantile([count for count in self.filled if count] or [0], 0.75, method="higher")
        least = max(usual / 2, min(usual, 2))
        self.wide = [at for at, count in enumerate(self.filled) if count >= max(least, 1)]
        self.first_wide = self.wide[0] if self.wide else len(rows)
        lower = [rows[at] for at in self.wide[max(len(self.wide) // 2, len(self.wide) - 30) :]]
        width = max(map(len, lower), default=0)
        self.not_headings: set[int] = set()
        self.value_columns = [
            column
            for column in range(0, width, max(1, width // _COLUMNS_JUDGED))
            if (kinds := self._kinds(row[column] for row in lower if column < len(row)))[True]
            > kinds[False]
        ]

    def rule_out_headings(self) -> None:
        """Not every line of words is a heading: one above may be a remark, one below a row."""
        top = self.wide[:_MOST_DETAIL_LINES]
        for at, below in pairwise(top):
            is_remark = _REMARK.match("\t".join(filter(None, self.rows[at])))
            if not is_remark or (self.value_columns and not self.is_heading(below)):
                break
            self.wide.remove(at)
            self.filled[at], self.first_wide = 1, below  # like a title
            self.not_headings.add(at)
        headings = [at for at in top if self.is_heading(at)]
        self.not_headings.update(at for at in headings[1:] if self._is_like_the_data(at))

    def _is_like_the_data(self, at: int) -> bool:
        """By its labels, or by words that stand in for values."""
        row, below = self.rows[at], self.rows[at + 1 :]
        words = [row[x] for x in self.value_columns if x < len(row) and not means_missing(row[x])]
        words = [word for word in words if not self.is_value(word)]
        if words and all(_PLACEHOLDER.fullmatch(word) or is_bound(word) for word in words):
            return True
        labels = [
            x
            for x, cell in enumerate(row[:_COLUMNS_JUDGED])
            if cell and x not in self.value_columns
        ]
        # Units and questions differ from column to column, or stand under no label at all.
        return (
            bool(labels)
            and len(set(words)) <= 2
            and all(
                sum(_pattern(row[x]) == _pattern(other[x]) for other in below if x < len(other)) > 1
                for x in labels
            )
        )

    def _kinds(self, cells: Iterable[str]) -> Counter[bool]:
        return Counter(self.is_value(x) for x in cells if not means_missing(x))

    def kinds(self, at: int) -> Counter[bool]:
        row = self.rows[at]
        return self._kinds(row[column] for column in self.value_columns if column < len(row))

    def is_heading(self, at: int) -> bool:
        if at in self.not_headings:
            return False
        kinds = self.kinds(at)
        if all(set(cell) <= set("-:=") for cell in self.rows[at]):
            return self.filled[at] > 1 and any(len(cell) > 2 for cell in self.rows[at])
        return kinds[False] > kinds[True] and kinds[False] >= len(self.value_columns) / 2

    def header_rows(self) -> list[int]:
        if not self.value_columns:
            return self.wide[:1]
        last = self._last_heading()
        if last is None:
            return [self.first_wide] if self._names_are_numbers(self.first_wide) else []
        below = next((at for at in self.wide if at > last), last)
        if self.filled[last] < self.filled[below] / 2 and self._names_are_numbers(below):
            return [below]
        block = [last]
        for at in reversed(range(last)):
            # Past a blank line, only another full line of headings still belongs to the header.
            full = self.filled[at] >= max(3, self.filled[last]) and self.is_heading(at)
            adjoins = at + 1 == block[0] and self.filled[at] > 1 and not self._is_detail(at)
            if full or adjoins:
                block.insert(0, at)
            elif self.filled[at]:
                break
        if last + 2 < len(self.rows) and self._is_sparse_heading(last + 1):
            block.append(last + 1)
        return block

    def _last_heading(self) -> int | None:
        """The last line of headings before the data has clearly begun."""
        last, run = None, 0
        for at in (at for at, count in enumerate(self.filled) if count):
            if self.is_heading(at):
                if last is not None and self.rows[at] == self.rows[last]:
                    break
                last, run = at, 0
            elif at in self.wide and not self._is_detail(at):
                run += 1
                begun = run >= (1 if last is not None and last in self.wide else 3)
                if begun and not self._starts_again(at):
                    break
        return last

    def _starts_again(self, at: int) -> bool:
        """Whether a blank line and a header follow soon, with more rows below than above."""
        return any(
            not self.filled[later - 1] and self.is_heading(later)
            for later in self.wide
            if at < later <= min(_MOST_DETAIL_LINES, len(self.rows) / 2)
        )

    def _is_detail(self, at: int) -> bool:
        """A comment, or a line such as "Exported:, 2025-04-01"."""
        first, rest = self.rows[at][0], self.rows[at + 1 : at + 12]
        if first.endswith(":") or (first.startswith("#") and at not in self.wide):
            return True
        narrow = self.filled[at] == 2 < max(self.filled[at:]) and all(self.rows[at][:2])
        return narrow and any(self.is_heading(at + 1 + step) for step in range(len(rest)))

    def _is_sparse_heading(self, at: int) -> bool:
        """Units, with a dash or nothing for the columns that have none."""
        kinds, later = self.kinds(at), self.kinds(at + 1)
        entries = kinds[False] + list(self.rows[at]).count("-")
        starts_triangle = any(x and x in self.rows[at - 1][1:] for x in self.rows[at][:1])
        is_data = kinds[True] or starts_triangle or at in self.not_headings
        return entries > 1 and not (is_data or later[False])

    def _names_are_numbers(self, at: int) -> bool:
        """Whether a row of mostly numbers is a header: years, wavelengths, or 0, 1, 2."""
        if self.kinds(at)[False]:
            return True
        row, below = self.rows[at], [self.rows[x] for x in self.wide if x > at][:20]
        if not below:
            return False
        if not row[0] and all(row[1:]) and all(other[0] for other in below):
            return True
        return _is_series(row) and sum(map(_is_series, below)) < len(below) / 4


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _is_series(row: Row) -> bool:
    if sum(map(is_date, row)) > max(2, len(row) / 2):
        return True
    numbers = np.array([np.nanmax(read[:2]) for cell in row if (read := readings(cell))])
    steps = np.diff(numbers)
    if len(numbers) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    years = ((numbers > 1800) & (numbers < 2200) & (numbers % 1 == 0)).all()
    even = np.ptp(steps) <= 1e-6 * abs(steps[0]) and (len(numbers) > 3 or numbers[0] == 0)
    return bool(years or even or len(numbers) > 9)


def _naming_row(rows: Sequence[Row], block: list[int]) -> int:
    """The first line that tells nearly as many columns apart as any: not groups, not units."""
    if any("ImportId" in cell for cell in rows[block[-1]][:3]) and len(block) > 2:
        return block[-3]
    different = [len(set(rows[at]) - {""}) + sum(map(bool, rows[at])) for at in block]
    return next(at for at, n in zip(block, different, strict=True) if n >= 0.92 * max(different))


def _names(row: Row, others: list[Row]) -> tuple[list[str], list[str]]:
    width = max(map(len, [row, *others]))
    names, *lines = ([*line, *[""] * (width - len(line))] for line in (row, *others))
    lines = [line for line in lines if not any("ImportId" in cell for cell in line)]
    descriptions = [
        " ".join(line[at] for line in lines if line[at].strip("-:=")) for at in range(width)
    ]
    repeats, group = Counter(names), ""
    for at, name in enumerate(names):
        group = descriptions[at] or group  # a merged cell has its text in its first column
        if not name:
            names[at] = descriptions[at]
        elif repeats[name] > 1:
            names[at] = f"{group} {name}".strip()
    return names, descriptions

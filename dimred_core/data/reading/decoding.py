"""The bytes of a text file as UTF-8, in blocks of whole records."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from dimred_core.data.reading import limits
from dimred_core.data.reading.source import InputFile
from dimred_core.errors import DimredError

BLOCK_BYTES = 4 * 2**20
# What spreadsheets save. With every encoding allowed, a few accents pass for an exotic one.
_USUAL = ("utf-8", "utf-8-sig", "utf-16", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932",
          "euc-kr", "gb18030")  # fmt: skip
# UTF-16 has no words in this sense, so it goes whole.
_WORD_BEYOND_ASCII = re.compile(rb"(?s)^[\xfe\xff]{2}.*|[A-Za-z]{0,20}+[\x80-\xff][@-\xff]*+(?!\Z)")
_CONTROL = bytes([*range(9), *range(14, 26), *range(28, 32)])


def survey(source: InputFile, encoding: str | None, in_memory: bool) -> tuple[str, int]:
    """The encoding and the number of lines, from one pass that keeps nothing."""
    size, lines, telling = 0, 0, b""
    if in_memory:
        limits.check_bytes(source.name, source.size)
    for block in source.blocks(BLOCK_BYTES):
        if not telling and not block.isascii():
            telling = block + b"\n" * (len(block) < BLOCK_BYTES)  # else its last word may be cut
        size, lines = size + len(block), lines + count_lines(block)
        if size > limits.LINE_BYTES * (lines + 1):
            raise _endless_line(source)
        if in_memory:
            limits.check_bytes(source.name, size, verb="unpacks to")
            limits.check_shape(source.name, lines - 1, 1)
    if not (encoding := encoding or _encoding_of(telling)):
        raise _not_text(source)
    return encoding, lines


def count_lines(block: bytes) -> int:
    codes = np.frombuffer(block, np.uint8)
    return max(int(np.count_nonzero(codes == end)) if end in block else 0 for end in b"\n\r")


def _encoding_of(block: bytes) -> str | None:
    if not block:
        return "utf-8"
    import chardet

    # A table is mostly digits, which would drown the few words that show the encoding.
    words = dict.fromkeys(word[0] for word in islice(_WORD_BEYOND_ASCII.finditer(block), 2_000))
    sample = b"".join(word + b"\n" for word in words)
    return chardet.detect(sample, include_encodings=_USUAL, prefer_superset=True)["encoding"]


def record_blocks(source: InputFile, encoding: str, size: int) -> Iterator[bytes]:
    carried, first = b"", True
    for block in _as_utf8(source, encoding, size):
        if first:
            block, first = block.removeprefix(codecs.BOM_UTF8), False
            start = block[:4096]
            if len(start) - len(start.translate(None, _CONTROL)) > 2 + len(start) / 50:
                raise _not_text(source)
        if b"\0" in block:
            block = block.replace(b"\0", b"")
        quotes = carried.count(b'"')
        if len(block) >= size / 2 and (end := _last_record_end(block, quotes)):
            yield b"".join((carried, memoryview(block)[:end]))  # one copy, where + would make two
            carried = block[end:]
        elif len(carried := carried + block) > limits.LINE_BYTES + size:
            raise _endless_line(source)
    if carried := carried.rstrip(b"\x1a"):
        yield carried


def _as_utf8(source: InputFile, encoding: str, size: int) -> Iterator[bytes]:
    try:
        "".encode(encoding)  # refuses codecs that are not for text
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise DimredError(
            f"There is no encoding called {encoding!r}. Try utf-8 or cp1252."
        ) from None
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    try:
        for block in source.blocks(size):
            yield block if is_utf8 and block.isascii() else decoder.decode(block).encode()
        decoder.decode(b"", final=True)
    except UnicodeError:
        raise DimredError(
            f"{source.name} is not {encoding} text throughout: it may be binary or cut off. "
            "Save it as CSV in UTF-8, or set encoding."
        ) from None


def _last_record_end(text: bytes, quotes_before: int) -> int:
    """The last line end outside quotes. A stray quote, as in 5'11", must not hide them all."""
    newline = b"\n" if b"\n" in text else b"\r"
    end = last = text.rfind(newline) + 1
    quotes = quotes_before + (text.count(b'"', 0, end) if b'"' in text else 0)
    for _ in range(500):
        if not end or quotes % 2 == 0:
            return end or last
        earlier = text.rfind(newline, 0, end - 1) + 1
        quotes, end = quotes - text.count(b'"', earlier, end), earlier
    return last


def _not_text(source: InputFile) -> DimredError:
    return DimredError(
        f"{source.name} is a binary file, not a table in a format that Dimred reads. "
        "Save it as CSV, Excel or Parquet."
    )


def _endless_line(source: InputFile) -> DimredError:
    return DimredError(
        f"{source.name} has a line longer than the limit of {limits.LINE_BYTES // 2**20} MB, so it "
        "is not a table of text. Save it as CSV, with one row to a line."
    )

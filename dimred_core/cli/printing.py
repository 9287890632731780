"""Every line that a command prints, since any may hold a name from the user's file."""

import sys
from typing import TextIO


def printable(text: str) -> str:
    """A column name must not be able to steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def say(line: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"  # It may be a narrow one.
    print(printable(line).encode(encoding, "replace").decode(encoding), file=stream)

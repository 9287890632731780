"""A child process's pipes to its parent, kept apart from the standard streams."""

import os
from typing import BinaryIO


def take_input() -> BinaryIO:
    """What the parent sends. Standard input becomes the null device.

    On Windows, importing NumPy or SciPy is reported to hang while another thread waits on a pipe
    that is descriptor 0.
    """
    pipe = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return pipe


def take_output() -> BinaryIO:
    """The way to the parent. A stray print goes to standard error, where it garbles no reply."""
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return pipe

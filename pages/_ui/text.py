"""Keep users' text as text wherever Streamlit would read it as Markdown."""

import re

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit makes links, icons and arrows of these even when they are escaped.
_TRIGGERS = re.compile(r"(?<=:)(?=[\w/+-]*[A-Za-z/_+])|(?<=www)(?=\.)|(?=@)|(?<=[<>-])(?=[->=])")
_WORD_JOINER = "\u2060"


def markdown_safe(text: object) -> str:
    """For every label, caption and message that holds a column name or a cell."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\1", _TRIGGERS.sub(_WORD_JOINER, one_line))

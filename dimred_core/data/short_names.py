"""Short labels for long headers, which in a survey's export differ only in a few words."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

_LONG = 22  # letters; a name within this is left alone
_SHARED_START = 15  # letters that make headers one family, such as the rows of one question
_SHARED_END = 30  # and those that do at the end, where chance is likelier
_PIECES = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|.", re.DOTALL)
_EDGE = " \t\n[](){}:;,.?!-–—_/|\"'"


def short_names(names: Iterable[object]) -> list[str]:
    """Each name without what its family has in common. Names that differ keep differing."""
    whole = [str(name) for name in names]
    families: dict[str, list[str]] = {}
    for name in dict.fromkeys(whole):
        if len(name) > _LONG:
            families.setdefault(re.sub(r"\d+", "0", name)[:_SHARED_START], []).append(name)
    by_end: dict[str, list[str]] = {}
    for name in (family[0] for family in families.values() if len(family) == 1):
        by_end.setdefault(name[-_SHARED_END:], []).append(name)
    short = {name: name for name in whole}
    for family in (*families.values(), *by_end.values()):
        if len(family) > 1:
            short |= zip(family, _differing(family), strict=True)
    uses = Counter(short.values())
    return [short[name] if short[name] and uses[short[name]] == 1 else name for name in whole]


def _shared_length(pieces: list[list[str]]) -> int:
    return len(list(takewhile(lambda alike: len(set(alike)) == 1, zip(*pieces, strict=False))))


def _differing(family: list[str]) -> list[str]:
    pieces = [_PIECES.findall(name) for name in family]
    start = _shared_length(pieces)
    end = _shared_length([each[start:][::-1] for each in pieces])
    middles = [each[start : len(each) - end] for each in pieces]
    labels = ["".join(each).strip(_EDGE) for each in middles]
    if max(map(len, labels)) <= _LONG:
        return labels
    # Words from the middle go only if they are much of it, so that a sentence stays one.
    words = [[piece for piece in each if piece[0].isalnum()] for each in middles]
    shared = set(words[0]).intersection(*words)
    if sum(map(len, shared)) < min(map(len, labels)) / 3:
        return labels
    return [" ".join(word for word in each if word not in shared) for each in words]

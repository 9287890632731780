"""Spellings of one category, such as Yes, yes and YES."""

import re
from collections.abc import Mapping

from dimred_core.data.names import folded

_SHORT_WORDS = {"no", "ja", "si", "sí", "ok"}  # otherwise Co is not CO, and mg is not Mg
_INITIALS = ({"y", "n"}, {"m", "f"})
_GENOTYPE = re.compile(r"((.)\2 ?)+")  # AaBb is not aabb
_RARE = 5  # times fewer rows than the usual spelling


def other_spellings(counts: Mapping[str, int], only_rare: bool) -> dict[str, str]:
    """Each spelling that is not its category's most usual one, with that one."""
    keys = {level: folded(level).removesuffix(".") for level in counts}
    are_initials = set(keys.values()) in _INITIALS
    usual: dict[str, str] = {}
    mended = {}
    for level in sorted(counts, key=lambda level: -counts[level]):
        key = keys[level]
        if (main := usual.setdefault(key, level)) == level:
            continue
        is_slip = len(key) > 2 and _RARE * counts[level] <= counts[main]
        is_word = (len(key) > 2 and not _GENOTYPE.fullmatch(key)) or key in _SHORT_WORDS
        if is_slip or (not only_rare and (is_word or are_initials)):
            mended[level] = main
    return mended

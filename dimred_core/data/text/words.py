"""Texts as words, in any script."""

import re
import unicodedata
from functools import cache

# Scripts that are written without spaces. In Thai, Lao, Burmese, Khmer and Chinese characters, each
# pair of signs stands for a word. A run of katakana is a word, and hiragana is grammar.
_PAIRED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3400-\u9fff\uf900-\ufaff"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_UNSPACED = f"{_PAIRED}{_KATAKANA}\u3041-\u309f"
_STEM_LETTERS = 5
_IS_PAIRED = re.compile(f"[{_PAIRED}]")
# Links, mail addresses and markup say nothing of the topic. Each is of a bounded length.
_NOT_PROSE = re.compile(
    r"https?://\S+|www\.\S+|[\w.+-]{1,64}@\w[\w.-]+|</?[a-z][^<>]{0,200}>|&#?\w{2,8};"
)


def split_words(text: str) -> list[str]:
    """In lower case, without numbers."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    if any(sign in text for sign in ("http", "www.", "@", "<", "&")):
        text = _NOT_PROSE.sub(" ", text)
    found = _word_pattern().findall(text)
    if text.isascii() or not _IS_PAIRED.search(text):
        return found
    return [part for word in found for part in _parts(word)]


def stem(word: str) -> str:
    """What the forms of a word share. Its beginning serves for that in most languages."""
    word = word.rpartition("'")[2] if "'" in word[1:3] and len(word) > 5 else word  # l'hôtel
    is_plural = len(word) > 3 and word.endswith("s") and not word.endswith("ss")
    return (word[:-1].rstrip("'") if is_plural else word)[:_STEM_LETTERS]


def word_count(text: str) -> int:
    return len(split_words(text))


def _parts(word: str) -> list[str]:
    if not _IS_PAIRED.match(word):
        return [word]
    return [word[at : at + 2] for at in range(max(len(word) - 1, 1))]


@cache
def _word_pattern() -> re.Pattern[str]:
    """Python's own `\\w` leaves out vowel signs, and would cut every Hindi word to pieces."""
    signs = map(chr, range(0x300, 0x1E00))
    marks = "".join(sign for sign in signs if unicodedata.category(sign).startswith("M"))
    letter = f"[^\\W\\d_{_UNSPACED}]"
    more = f"(?:[^\\W_{_UNSPACED}]++|[{marks}]|'(?={letter}))"
    runs = f"[{_PAIRED}]+|[{_KATAKANA}]{{2,}}"
    return re.compile(f"{runs}|(?<!\\w){letter}{more}+|(?<=[{_UNSPACED}_]){letter}{more}+")

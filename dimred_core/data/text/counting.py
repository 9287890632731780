"""How often each text uses each word."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from dimred_core import work
from dimred_core.cache import stage
from dimred_core.data.text.words import split_words

MOST_LETTERS = 50_000  # of one text: some fifteen pages
_LONGEST_WORD = 40
_TEXTS_AT_ONCE = 1_000


@dataclass(frozen=True, eq=False)
class WordCounts:
    counts: Any  # CSR, different texts by words
    words: tuple[str, ...]
    positions: np.ndarray  # of each row's text among the different ones

    @property
    def uses(self) -> np.ndarray:
        return self.counts.sum(axis=0)


def tidy_texts(cells: pd.Series) -> pd.Series:
    """With single spaces, and "" for a cell that is missing or blank."""
    texts = cells.astype("str").fillna("").reset_index(drop=True).rename(None)
    return texts.str.replace("[\\s\u00a0\u200b\u3000]+", " ", regex=True).str.strip()


@stage
def count_words(texts: pd.Series) -> WordCounts:
    """Texts that have the same words in the same order are one, whatever their case or signs."""
    from scipy.sparse import csr_array

    codes, distinct = pd.factorize(texts)
    numbers: dict[str, int] = defaultdict(count().__next__)
    seen: dict[bytes, int] = {}
    same, found, ends = np.empty(len(distinct), int), array("i"), [0]
    for at, text in enumerate(distinct.tolist()):
        if not at % _TEXTS_AT_ONCE:
            work.progress(at / len(distinct), "Counting words")
        words = split_words(text[:MOST_LETTERS])
        own = array("i", [numbers[word] for word in words if len(word) <= _LONGEST_WORD])
        same[at] = seen.setdefault(own.tobytes(), len(seen))
        if len(seen) == len(ends):
            found += own
            ends.append(len(found))
    parts = (np.ones(len(found), np.float32), np.array(found, np.int32), np.array(ends))
    counts = csr_array(parts, shape=(len(seen), len(numbers)))
    counts.sum_duplicates()
    return WordCounts(counts, tuple(numbers), same[codes])


def merged(counts: Any, columns: Sequence[int] | np.ndarray, width: int) -> Any:
    """Each column is added to the one that `columns` gives it, or dropped for -1."""
    from scipy.sparse import csr_array

    kept = np.flatnonzero(np.asarray(columns) >= 0)
    places = (kept.astype(np.int32), np.asarray(columns, np.int32)[kept])
    return counts @ csr_array((np.ones(len(kept), np.float32), places), (len(columns), width))


def users_of(counts: Any) -> np.ndarray:
    """How many of these texts have each word."""
    return np.bincount(counts.indices, minlength=counts.shape[1])

"""Texts as vectors with nothing downloaded: TF-IDF, and then truncated SVD."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, Self

import numpy as np
import pandas as pd

from dimred_core import work
from dimred_core.blas import blas_limit
from dimred_core.cache import stage
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.sampling import sample_rows
from dimred_core.data.text.counting import MOST_LETTERS, WordCounts, count_words, merged, users_of
from dimred_core.data.text.encoder import Encoded, Encoder, as_directions
from dimred_core.data.text.function_words import function_words
from dimred_core.data.text.words import stem
from dimred_core.errors import DimredError
from dimred_core.notes import counted
from dimred_core.stored import stored

# Later axes follow single words more than topics: see the figures in docs/text.md.
DIMENSIONS = 24
_TEXTS_A_DIMENSION = 5
_MOST_STEMS, _MOST_TEXTS_FITTED = 30_000, 50_000
_LOST = 0.01  # of the texts may be left with no word, so that no rare word need be kept


@stored("text-vocabulary")
@dataclass(frozen=True, eq=False)
class Vocabulary(Encoder):
    stems: np.ndarray  # as digests in rising order, so that a project lists no word of any text
    idf: np.ndarray
    is_rare: np.ndarray
    ignored: tuple[str, ...]  # function words, from published lists

    @property
    def description(self) -> str:
        return f"the words that they share (TF-IDF of {counted(len(self.stems), 'word stem')})"

    @property
    def limit(self) -> str:
        return f"{MOST_LETTERS:,} characters"

    def encode(self, texts: pd.Series) -> Encoded:
        found = count_words(texts)
        known = _by_stem(found, self.stems, self.ignored)
        meaningful = found.counts @ ~pd.Index(found.words, dtype="str").isin(self.ignored)
        unknown = 1 - known.sum(axis=1) / np.maximum(meaningful, 1)
        return Encoded(
            self.directions(known)[found.positions],
            unknown[found.positions],
            (texts.str.len() > MOST_LETTERS).to_numpy(),
        )

    def directions(self, counts: Any) -> np.ndarray:
        """Of texts by stems."""
        return as_directions(_weighting(self.idf).transform(counts) @ self.axes)

    def counts(self, texts: pd.Series) -> Any:
        """Rows by stems."""
        found = count_words(texts)
        return _by_stem(found, self.stems, self.ignored)[found.positions]

    def refitted(self, counts: Any) -> Self:
        return replace(self, axes=_axes(counts, self.idf))

    def without_rows(self) -> Self:
        kept = np.flatnonzero(~self.is_rare)
        parts = {name: getattr(self, name)[kept] for name in ("axes", "stems", "idf", "is_rare")}
        return replace(self, **parts) if len(kept) < len(self.stems) else self


@stage
def fit_vocabulary(texts: pd.Series) -> Vocabulary:
    """A text that is repeated counts once."""
    with work.portion(0, 0.6):
        found = count_words(texts)
    work.progress(0.6, "Weighting words")
    ignored = function_words(found.words, found.uses)
    every = np.unique(_digests(word for word in found.words if word not in ignored))
    counts = _by_stem(found, every, ignored)
    users = users_of(counts)
    kept = _shared_stems(counts, users)
    if len(kept) < 2:
        raise DimredError(
            "The texts share too few words to be compared. Use more or longer texts, or a sentence "
            "model, which compares their meaning."
        )
    idf = _weighting(None).fit(counts[:, kept]).idf_
    stems, is_rare = every[kept], users[kept] < FEWEST_ROWS
    return Vocabulary(_axes(counts[:, kept], idf), stems, idf, is_rare, tuple(sorted(ignored)))


def _axes(counts: Any, idf: np.ndarray) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd

    weights = _weighting(idf).transform(counts[sample_rows(counts.shape[0], _MOST_TEXTS_FITTED, 0)])
    width = min(DIMENSIONS, max(2, weights.shape[0] // _TEXTS_A_DIMENSION), len(idf))
    with blas_limit(1):  # More threads round differently, and a map would magnify that.
        _, sizes, axes = randomized_svd(weights, width, n_oversamples=20, n_iter=7, random_state=0)
    return np.ascontiguousarray(axes[sizes > 1e-4 * sizes[0]].T)


def _shared_stems(counts: Any, users: np.ndarray) -> np.ndarray:
    """Rare stems are kept only where texts would otherwise have nothing to be compared by."""
    common, shared = users >= FEWEST_ROWS, users >= 2
    lost = np.mean((counts @ common == 0) & (counts @ shared > 0))
    is_enough = lost <= _LOST and common.sum() >= 4 * DIMENSIONS
    kept = np.flatnonzero(common if is_enough else shared)
    return np.sort(kept[np.argsort(-users[kept], kind="stable")[:_MOST_STEMS]])


def _by_stem(found: WordCounts, stems: np.ndarray, ignored: Iterable[str]) -> Any:
    places = pd.Index(stems).get_indexer(pd.Index(_digests(found.words)))
    is_ignored = pd.Index(found.words, dtype="str").isin(ignored)
    return merged(found.counts, np.where(is_ignored, -1, places), len(stems))


def _digests(words: Iterable[str]) -> np.ndarray:
    """Of their stems."""
    each = (blake2b(stem(word).encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(each), "<i8")


def _weighting(idf: np.ndarray | None) -> Any:
    from sklearn.feature_extraction.text import TfidfTransformer

    weighting = TfidfTransformer(sublinear_tf=True)
    if idf is not None:
        weighting.idf_ = idf
    return weighting

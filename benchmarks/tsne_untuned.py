"""t-SNE beside the fastest peers, on kinds of table that its settings were not chosen on."""

from collections.abc import Iterator

import numpy as np
from sklearn.decomposition import TruncatedSVD

from benchmarks.harness import Measurement
from benchmarks.map_tables import curved, repeated, skewed, word_counts
from benchmarks.tsne import QUICK_PEERS, race


def measure(quick: bool) -> Iterator[Measurement]:
    rows = 3_000 if quick else 6_000
    yield from race(f"t-SNE, skewed, {rows:,} x 24", skewed(rows), QUICK_PEERS, 5)
    yield from race("t-SNE, wide, 3,000 x 1,000", curved(3_000, 1_000), QUICK_PEERS, 5)
    values = repeated(rows)
    distinct = np.unique(values, axis=0, return_index=True)[1]
    yield from race(f"t-SNE, many repeats, {rows:,} x 50", values, QUICK_PEERS, 5, scored=distinct)
    # The peers take no sparse input, so they are handed the reduced rows, untimed.
    words = word_counts(rows)
    reduced = TruncatedSVD(100, random_state=0).fit_transform(words)
    yield from race(f"t-SNE, sparse, {rows:,} x 3,000", words, QUICK_PEERS, 5, reduced)

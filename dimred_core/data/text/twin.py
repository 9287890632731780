"""Texts that have no topics, to set beside the real ones."""

from typing import cast

import numpy as np

from dimred_core.data.prepared import Prepared
from dimred_core.data.text.counting import tidy_texts
from dimred_core.data.text.encoder import as_directions
from dimred_core.data.text.preparer import TextPreparer
from dimred_core.data.text.tfidf import Vocabulary


def text_twin(prepared: Prepared, rng: np.random.Generator) -> np.ndarray:
    """The same words dealt out at random or, under a sentence model, one cloud of that spread."""
    from scipy.sparse import csr_array

    preparer = cast(TextPreparer, prepared.preparer)
    if not isinstance(vocabulary := preparer.encoder, Vocabulary):
        spread = prepared.values.std(axis=0)
        return as_directions(rng.normal(size=prepared.values.shape) * spread)
    counts = vocabulary.counts(tidy_texts(prepared.frame[preparer.column]))
    order = rng.permutation(counts.nnz)
    dealt = csr_array((counts.data[order], counts.indices[order], counts.indptr), counts.shape)
    dealt.sum_duplicates()
    return vocabulary.refitted(dealt).directions(dealt)


def twin_caption(prepared: Prepared) -> str:
    if prepared.preparation.text_model:
        return (
            "Random vectors with the same spread as the texts' own, but no topics. Any islands in "
            "it were made by the method."
        )
    return (
        "The same words, dealt out among the texts at random, so that there are no topics. Any "
        "islands in it gather around single words."
    )

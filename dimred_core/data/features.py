"""The words or genes behind the rows, which describe them where the inputs themselves cannot."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.cells.expression import Expression
from dimred_core.data.prepared import Prepared
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.text.columns import readable_column
from dimred_core.data.text.counting import count_words, tidy_texts, users_of
from dimred_core.data.text.function_words import function_words

_NUMBERED = re.compile(r"(.*?)[\W_]*\d+\W?")
_OF_VECTORS = re.compile(r".*(emb|vec|latent).*|dim\w*|pc|umap|t-?sne|svd|feat\w*|col\w*|[edfvxz]?")
_LONG_RUN = 32  # So many numbered measurements are a vector, whatever they are called.


@dataclass(frozen=True, eq=False)
class Features:
    """All of their names may be handed over: none is that of something that few rows have."""

    values: Any  # CSR, prepared rows by features; above 0 where the row has the feature
    names: tuple[str, ...]
    noun: str  # "word"
    unit: str  # what a row is: "text"
    names_groups: bool = True  # whether the inputs mean nothing, so that these stand in for them
    is_evidence: np.ndarray | None = None  # marks all rows but copies and blanks, if there are any
    lengths: np.ndarray | None = None  # of texts, in words of any kind
    weights: np.ndarray | None = None  # of the rows, if they have any

    def commonest(self, positions: np.ndarray, most: int) -> pd.DataFrame:
        cells = self.values[positions]
        kept = np.sort(np.argsort(-users_of(cells), kind="stable")[:most])
        return pd.DataFrame(
            cells[:, kept].toarray(), columns=pd.Index(self.names)[kept], dtype=float
        )


def features_behind(prepared: Prepared) -> Features | None:
    if expression := prepared.table.expression:
        features = _genes_of(prepared, expression)
    elif column := readable_column(prepared):
        features = _words_of(prepared, column)
    else:
        return None
    return replace(features, weights=prepared.weights.given) if prepared.weights else features


def naming_features(prepared: Prepared) -> Features | None:
    """Those that take the place of the inputs wherever rows are described."""
    stand_in = prepared.table.expression or is_about_text(prepared)
    return features_behind(prepared) if stand_in else None


def is_about_text(prepared: Prepared) -> bool:
    """Whether the rows are texts: the input is, or vectors that were made elsewhere have one."""
    return bool(prepared.text or (readable_column(prepared) and _are_vectors(prepared)))


def _are_vectors(prepared: Prepared) -> bool:
    numbers = [column for column in prepared.preparer.numbers if not column.is_item]
    numbered = (_NUMBERED.fullmatch(column.name.lower()) for column in numbers)
    runs = Counter(match[1] for match in numbered if match).most_common(1)
    return any(
        length >= max(2, len(prepared.columns) / 2)
        and (length >= _LONG_RUN or _OF_VECTORS.fullmatch(name))
        for name, length in runs
    )


@stage
def _genes_of(prepared: Prepared, expression: Expression) -> Features:
    found = expression.take(prepared.rows).as_markers()
    kept = np.flatnonzero(users_of(found.values) >= FEWEST_ROWS)
    return Features(found.values[:, kept], tuple(found.genes[at] for at in kept), "gene", "cell")


@stage
def _words_of(prepared: Prepared, column: str) -> Features:
    texts = tidy_texts(prepared.frame[column])
    found = count_words(texts)
    ignored = function_words(found.words, found.uses)
    words = np.array(found.words, object)
    kept = np.flatnonzero(users_of(found.counts) >= FEWEST_ROWS)
    kept = np.array(sorted((at for at in kept if words[at] not in ignored), key=words.item), int)
    has_word = found.counts[:, kept].sign()[found.positions]
    is_evidence = ~pd.Index(found.positions).duplicated() & (texts != "").to_numpy()
    lengths, names = found.counts.sum(axis=1)[found.positions], tuple(words[kept])
    return Features(has_word, names, "word", "text", is_about_text(prepared), is_evidence, lengths)

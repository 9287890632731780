"""What every way of turning texts into vectors has in common."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

# A text that the leading axes hardly see stays near the centre, and is not blown up into a topic.
_SHORTEST = 0.02


@dataclass(frozen=True, eq=False)
class Encoded:
    vectors: np.ndarray
    unknown: np.ndarray  # the share of each text that could not be used; at 1 it has no vector
    is_cut: np.ndarray  # whether only its beginning was read


@dataclass(frozen=True, eq=False)
class Encoder:
    """Fitted to some texts, and saved with a project. No text's vector depends on the others."""

    axes: np.ndarray  # by the dimensions that are analysed

    @property
    def description(self) -> str:
        """To follow "Texts are compared by"."""
        raise NotImplementedError

    @property
    def limit(self) -> str:
        """How much of a text is read."""
        raise NotImplementedError

    def encode(self, texts: pd.Series) -> Encoded:
        """`texts` are from `tidy_texts`."""
        raise NotImplementedError

    def without_rows(self) -> Self:
        """With nothing that only a few texts hold."""
        return self


def as_directions(scores: np.ndarray) -> np.ndarray:
    """Of length 1, so that distance measures what a text is about, and not how much it says."""
    scores = scores.astype(float)
    return scores / np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), _SHORTEST)

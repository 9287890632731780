"""From the user's question to the method that answers it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dimred_core.methods.registry import find_method


@dataclass(frozen=True)
class Advice:
    question: str
    method: str
    reason: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the method


GUIDE = (
    Advice(
        "Do my rows fall into groups?",
        "tsne",
        "It keeps each row beside its nearest neighbours, and is quick enough to check under "
        "several seeds. The gaps between groups and their sizes mean little.",
    ),
    Advice(
        "Do the groups show under a second method?",
        "umap",
        "It also keeps neighbours together, by other means, and draws groups tighter.",
    ),
    Advice(
        "How many dimensions are there, and what does each mean?",
        "pca",
        "It is exact, has nothing to tune, and each axis is a weighted sum of your columns.",
    ),
    Advice(
        "Which traits lie behind my survey items?",
        "efa",
        "It separates what the items share from the noise in each one.",
    ),
    Advice(
        "Which items are alike, and by how much?",
        "mds",
        "Distance on the map stands for distance in the data, near and far alike.",
        {"variant": "metric"},
    ),
    Advice(
        "My numbers are ratings, and I only trust their order.",
        "mds",
        "Nonmetric MDS asks only that more similar pairs be drawn closer.",
        {"variant": "nonmetric"},
    ),
    Advice(
        "Which rows are outliers?",
        "robust-pca",
        "It fits the regular rows alone, so outliers cannot hide by pulling the axes their way.",
    ),
    Advice(
        "Which few columns make up each axis?",
        "sparse-pca",
        "It gives up a little variance to set most weights to exactly zero.",
    ),
    Advice(
        "Many of my cells are missing.",
        "ppca",
        "It fits the cells that you have, where filling the gaps would weaken every correlation.",
    ),
    Advice(
        "My table is huge and mostly zeros.",
        "svd",
        "It works on the cells that are not zero, and never builds the full table.",
    ),
    Advice(
        "Is there a curved pattern, such as rings?",
        "kernel-pca",
        "It finds axes along which nearby rows vary together, however they bend.",
    ),
    Advice(
        "Can my rows be compressed further than PCA manages?",
        "autoencoder",
        "It learns a curved code, and is scored beside PCA on rows that neither saw.",
    ),
)


def guide_for(kind: str) -> tuple[Advice, ...]:
    """The advice whose method can take this kind of input (see `fitting.input_kind`)."""
    return tuple(advice for advice in GUIDE if kind in find_method(advice.method).takes)
